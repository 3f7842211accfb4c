// A thread takes the next place in its cell's range, and writes its particle there, or with INDICES only its index.
// The scan left each cell's start in `cursors`, so they finish as the cells' ends.
#version 450
#include "grid.glsl"

layout(binding = 1) buffer Cursors { uint cursors[]; };
#if INDICES
layout(binding = 2) writeonly buffer Indices { uint indices[]; };
#else
layout(binding = 2) writeonly buffer Sorted { uvec4 sorted[]; };
#endif

void main() {
    uint index = thread_index();
    if (index >= count) return;
    uvec4 particle = particles[index];
    uint place = atomicAdd(cursors[cell_of(particle)], 1);
#if INDICES
    indices[place] = index;
#else
    sorted[place] = particle;
#endif
}
