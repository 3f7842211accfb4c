// The first pass of flag-scan-scatter: a 1 for each word that is kept. The scan of these is each word's place.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, below; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Flags { uint flags[]; };

void main() {
    uint i = thread_index();
    if (i < count) flags[i] = uint(words[i] < below);
}
