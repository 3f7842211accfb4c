// Scans one tile, given a scan of one word a thread. A thread owns PER_THREAD neighbouring words, so the more it
// owns, the fewer steps of that scan each word pays for.
//
// With OFFSETS_KNOWN, `tiles` holds the sum of everything before each tile. Otherwise it receives each tile's total.
layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint sums[]; };
layout(binding = 2) buffer Tiles { uint tiles[]; };

void scan_tile(uint thread) {
    uint tile = group_index(), first = (tile * WORKGROUP + thread) * PER_THREAD;
    if (tile >= ceil_div(count, WORKGROUP * PER_THREAD)) return;

    uint before[PER_THREAD], own = 0;
    for (uint i = 0; i < PER_THREAD; i++) {
        before[i] = own;
        own += first + i < count ? words[first + i] : 0;
    }
    uint offset = sum_of_earlier_threads(own);
#if OFFSETS_KNOWN
    offset += tiles[tile];
#else
    if (thread == WORKGROUP - 1) tiles[tile] = offset + own;
#endif
    for (uint i = 0; i < PER_THREAD; i++)
        if (first + i < count) sums[first + i] = offset + before[i];
}
