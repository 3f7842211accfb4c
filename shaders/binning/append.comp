// Binning in one pass. A thread reads its particle and takes a place in its cell's bucket with an atomic. What a full
// bucket cannot hold goes on the cell's chain, so a clump loses nothing; without BUCKETS everything does.
#version 450
#include "grid.glsl"

#if BUCKETS
layout(binding = 1) buffer Counts { uint counts[]; };
#endif
layout(binding = 2) buffer Lists { uint lists[]; };

void main() {
    uint index = thread_index();
    if (index >= count) return;
    uint cell = cell_of(advance(index));
#if BUCKETS
    uint place = atomicAdd(counts[cell], 1);
    if (place < capacity) {
        lists[bucket_of(cell) + place] = index;
        return;
    }
#endif
    lists[link_of(index)] = atomicExchange(lists[cell], index + 1);
}
