// Copy at the memory's limit. Neighbouring threads move neighbouring 16-byte vectors, so a subgroup of 32 asks for
// 512 contiguous bytes at once: four times the bytes in flight of a word a thread.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer SourceVectors { uvec4 source_vectors[]; };
layout(binding = 0) readonly buffer SourceWords { uint source_words[]; };
layout(binding = 1) writeonly buffer TargetVectors { uvec4 target_vectors[]; };
layout(binding = 1) writeonly buffer TargetWords { uint target_words[]; };

void main() {
    uint first = group_index() * WORKGROUP * VECTORS + gl_LocalInvocationIndex;
    for (uint v = 0; v < VECTORS; v++) {
        uint i = first + v * WORKGROUP;
        if (i < count / 4) target_vectors[i] = source_vectors[i];
    }
    if (first == 0)
        for (uint i = count & ~3u; i < count; i++) target_words[i] = source_words[i];
}
