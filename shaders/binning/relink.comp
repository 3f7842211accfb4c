// The particles keep the places that the first frame's sort gave them. A thread moves its particle, and only if that
// is now outside the cell whose range holds it does it touch the grid: it goes on its new cell's chain.
#version 450
#include "grid.glsl"

layout(binding = 1) readonly buffer Ends { uint ends[]; };
layout(binding = 2) buffer Lists { uint lists[]; };

void main() {
    uint index = thread_index();
    if (index >= count) return;
    uvec4 particle = advance(index);
    if (!gml_particle_moves(particle.w, moving_percent)) return;
    uint cell = cell_of(particle);
    if (index >= ends[cell] || (cell > 0 && index < ends[cell - 1]))
        lists[link_of(index)] = atomicExchange(lists[cell], index + 1);
}
