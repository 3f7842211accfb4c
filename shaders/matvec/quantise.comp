// A thread turns 32 float activations into bytes and a scale, ahead of a plain kernel that takes integer dot products.
#version 450
#include "formats.glsl"
#include "quantised_block.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint blocks; };
layout(binding = 0) readonly buffer Floats { vec4 floats[]; };
layout(binding = 1) writeonly buffer Quantised { QuantisedBlock quantised[]; };

void main() {
    uint block = thread_index();
    if (block >= blocks) return;
    vec4 x[8];
    uint bytes[8];
    [[unroll]] for (uint i = 0; i < 8; i++) x[i] = floats[8 * block + i];
    quantised[block].scale = quantise(x, bytes);
    [[unroll]] for (uint i = 0; i < 8; i++) quantised[block].bytes[i] = bytes[i];
}
