// A grid of fixed size walks the buffer: thread i copies word i, then moves on by the number of threads. Each step is
// coalesced, and a workgroup is started once for many words.
#version 450
#include "copy.glsl"

void main() {
    for (uint i = thread_index(); i < count; i += group_count() * WORKGROUP) target[i] = source[i];
}
