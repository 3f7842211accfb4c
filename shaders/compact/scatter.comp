// The last pass of flag-scan-scatter. Places grow with the index, so the stores stay in order and nearly coalesced.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, below; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) readonly buffer Places { uint places[]; };
layout(binding = 2) writeonly buffer Out { uint kept[]; };
layout(binding = 3) writeonly buffer Count { uint kept_count; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
    uint word = words[i], place = places[i];
    if (word < below) kept[place] = word;
    if (i == count - 1) kept_count = place + uint(word < below);
}
