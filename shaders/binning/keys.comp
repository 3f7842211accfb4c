// A thread writes its particle's cell and index, as a key and a value to sort. All three accesses stream.
#version 450
#include "grid.glsl"

layout(binding = 1) writeonly buffer Keys { uint keys[]; };
layout(binding = 2) writeonly buffer Indices { uint indices[]; };

void main() {
    uint index = thread_index();
    if (index >= count) return;
    keys[index] = cell_of(advance(index));
    indices[index] = index;
}
