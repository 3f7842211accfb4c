// The copy that one writes first: thread i moves word i. It is perfectly coalesced, but a thread has only 4 bytes in
// flight, which is too few to cover the latency of a wide memory.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    uint i = thread_index();
    if (i < count) target[i] = source[i];
}
