// A thread loads one word and counts its four bytes straight into the result. Atomics on one bin queue up, so the
// time follows the fullest bin.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) buffer Out { uint bins[256]; };

void main() {
    if (thread_index() >= count) return;
    uint word = words[thread_index()];
    for (uint shift = 0; shift < 32; shift += 8) atomicAdd(bins[word >> shift & 255], 1);
}
