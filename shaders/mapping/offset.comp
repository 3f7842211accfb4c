// Thread i copies word i + offset, and the last threads wrap round to the start. Neighbours stay neighbours, so only
// the alignment of a subgroup's words can change.
#version 450
#include "copy.glsl"

void main() {
    uint i = thread_index();
    if (i >= count) return;
    i += offset;
    if (i >= count) i -= count;
    target[i] = source[i];
}
