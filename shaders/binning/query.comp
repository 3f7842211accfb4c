// A thread owns a corner of the grid, and weighs the particles within one cell's width of it, which lie in the eight
// cells that meet there. What a cell holds is found in one or two of these ways:
//   RANGES   a run of the array, so neighbouring threads read neighbouring memory; with INDICES, a run of indices
//   BUCKETS  a run of indices of fixed room, and so a random 16-byte read for each particle
//   CHAINS   a linked list, in which each read must wait for the one before
#version 450
#include "grid.glsl"

#if RANGES || BUCKETS
layout(binding = 1) readonly buffer Cells { uint cells[]; }; // their ends, or their buckets' counts
#endif
#if INDICES || CHAINS
layout(binding = 2) readonly buffer Lists { uint lists[]; };
#endif
layout(binding = 3) restrict buffer Totals { uvec2 totals[]; };

// One more neighbour and its weighted mass, or nothing.
uvec2 weigh(uvec4 particle, uvec3 corner) {
    ivec3 offset = ivec3(particle.xyz - corner * GML_CELL);
    int weight = GML_CELL * GML_CELL - offset.x * offset.x - offset.y * offset.y - offset.z * offset.z;
    return weight > 0 ? uvec2(1, uint(weight) * (particle.w | 1)) : uvec2(0);
}

uvec2 weigh_cell(uint cell, uvec3 corner) {
    uvec2 total = uvec2(0);
#if RANGES
    for (uint i = cell > 0 ? cells[cell - 1] : 0, end = cells[cell]; i < end; i++) {
#if INDICES
        total += weigh(particles[lists[i]], corner);
#else
        // A particle that has left the cell is on another cell's chain.
        if (CHAINS == 0 || cell_of(particles[i]) == cell) total += weigh(particles[i], corner);
#endif
    }
#endif
#if BUCKETS
    for (uint i = 0, end = min(cells[cell], capacity); i < end; i++)
        total += weigh(particles[lists[bucket_of(cell) + i]], corner);
#endif
#if CHAINS
    for (uint link = lists[cell], left = count; link != 0 && left > 0; link = lists[link_of(link - 1)], left--)
        total += weigh(particles[link - 1], corner);
#endif
    return total;
}

void main() {
    uint index = thread_index(), row = side + 1, number = index * query_step;
    if (index >= ceil_div(row * row * row, query_step)) return;
    uvec3 corner = uvec3(number % row, number / row % row, number / (row * row));
    uvec2 total = frame > 0 ? totals[index] : uvec2(0);
    for (uint octant = 0; octant < 8; octant++) {
        uvec3 place = corner + (uvec3(octant, octant >> 1, octant >> 2) & 1) - 1;
        if (all(lessThan(place, uvec3(side)))) total += weigh_cell(cell_at(place), corner);
    }
    totals[index] = total;
}
