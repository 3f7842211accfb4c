// Thread i loads the word that index i names. The indices and the stores are coalesced; the load is as coalesced as
// the indices happen to be, and pays for a whole sector wherever they jump.
#version 450
#include "buffers.glsl"

void main() {
    uint i = thread_index();
    if (i < count) target[i] = source[indices[i]];
}
