// Thread i adds its word to the target that index i names. Indices may be equal, so the addition is atomic, and those
// that meet at one address take turns.
#version 450
#include "buffers.glsl"

void main() {
    uint i = thread_index();
    if (i < count) atomicAdd(target[indices[i]], source[i]);
}
