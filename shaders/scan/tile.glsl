// Scans one tile of PER_THREAD coalesced rows, given a scan of one word a thread. All rows are loaded at once, so with
// more of them the memory is busy while the workgroup scans.
#include "buffers.glsl"

shared uint row_total;

void scan_tile(uint thread) {
    uint tile = group_index(), first = tile * PER_THREAD * WORKGROUP + thread;
    if (tile >= ceil_div(count, WORKGROUP * PER_THREAD)) return;

    uint rows[PER_THREAD], carry = OFFSETS_KNOWN != 0 ? tiles[tile] : 0;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++)
        rows[r] = first + r * WORKGROUP < count ? words[first + r * WORKGROUP] : 0;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++) {
        uint before = sum_of_earlier_threads(rows[r]);
        if (first + r * WORKGROUP < count) sums[first + r * WORKGROUP] = carry + before;
        if (thread == WORKGROUP - 1) row_total = before + rows[r];
        barrier();
        carry += row_total;
    }
    if (OFFSETS_KNOWN == 0 && thread == 0) tiles[tile] = carry;
}
