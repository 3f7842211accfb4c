// A thread reads its particle and adds one to its cell. If the particles are nearly in cell order, a subgroup's
// atomics fall on a few cache lines; if not, each falls on its own.
#version 450
#include "grid.glsl"

layout(binding = 1) buffer Counts { uint counts[]; };

void main() {
    if (thread_index() < count) atomicAdd(counts[cell_of(advance(thread_index()))], 1);
}
