// Nobody reads or writes anything. What remains is the price of a dispatch and of starting its workgroups.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;

void main() {}
