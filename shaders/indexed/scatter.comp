// Thread i stores its word where index i says. A store that fills only part of a sector has to be merged with
// the rest, so a jump costs more here than in a gather. No two indices are equal.
#version 450
#include "buffers.glsl"

void main() {
    uint i = thread_index();
    if (i < count) target[indices[i]] = source[i];
}
