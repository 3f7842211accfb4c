// The particles are in cell order. A thread compares its particle with the next, and where the cell changes it writes
// the end of that cell and of any empty ones that follow. No atomics, and every access streams.
#version 450
#include "grid.glsl"

layout(binding = 1) writeonly buffer Ends { uint ends[]; };

void main() {
    uint end = thread_index();
    if (end > count) return;
    uint next = end < count ? cell_of(particles[end]) : cell_count();
    for (uint cell = end > 0 ? cell_of(particles[end - 1]) : 0; cell < next; cell++) ends[cell] = end;
}
