// A workgroup reads one contiguous tile, sorts it by digit in shared memory, and writes each digit's run to where the
// scan put it. Sorting first is what lets neighbouring threads write neighbouring words. A wider digit means fewer
// passes, but shorter runs: a tile is cut into one for each value of the digit.
#version 450
#include "common.glsl"
#include "items.glsl"
#include "pass.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 4) readonly buffer Starts { uint starts[]; };

const uint PER_THREAD = TILE / WORKGROUP;

shared Item items[TILE];
shared uvec2 sums[2][WORKGROUP];
shared uint run_offsets[DIGITS];

// Four counters of 16 bits.
uvec2 one_in(uint counter) { return uvec2(counter < 2, counter >= 2) << (16 * (counter & 1)); }
uint read_counter(uvec2 counters, uint counter) { return (counters[counter >> 1] >> (16 * (counter & 1))) & 0xffff; }

// Sorts the tile by two bits of the digit. A thread takes consecutive items, so equal ones keep their order.
void split(uint bit) {
    uint thread = gl_LocalInvocationIndex;
    Item mine[PER_THREAD];
    uvec2 own = uvec2(0);
    for (uint i = 0; i < PER_THREAD; i++) {
        mine[i] = items[thread * PER_THREAD + i];
        own += one_in((digit_of(key_of(mine[i])) >> bit) & 3);
    }
    uvec2 sum = own;
    uint side = 0;
    sums[side][thread] = sum;
    barrier();
    for (uint distance = 1; distance < WORKGROUP; distance *= 2) {
        if (thread >= distance) sum += sums[side][thread - distance];
        side ^= 1;
        sums[side][thread] = sum;
        barrier();
    }
    uvec2 totals = sums[side][WORKGROUP - 1];
    uint lower_half = read_counter(totals, 0) + read_counter(totals, 1);
    uvec2 next = sum - own + (totals << 16) + uvec2(0, lower_half * 0x10001);
    for (uint i = 0; i < PER_THREAD; i++) {
        uint part = (digit_of(key_of(mine[i])) >> bit) & 3;
        items[read_counter(next, part)] = mine[i];
        next += one_in(part);
    }
    barrier();
}

void main() {
    uint tile = group_index(), tiles = ceil_div(count, TILE), thread = gl_LocalInvocationIndex;
    if (tile >= tiles) return;
    uint present = min(TILE, count - tile * TILE);
    // The padding has the last digit and comes last, so it stays at the end.
    for (uint i = thread; i < TILE; i += WORKGROUP) items[i] = i < present ? load_item(tile * TILE + i) : Item(~0u);
    barrier();
    for (uint bit = 0; (mask >> bit) != 0; bit += 2) split(bit);

    for (uint i = thread; i < present; i += WORKGROUP) {
        uint digit = digit_of(key_of(items[i]));
        if (i == 0 || digit != digit_of(key_of(items[i - 1]))) run_offsets[digit] = starts[digit * tiles + tile] - i;
    }
    barrier();
    for (uint i = thread; i < present; i += WORKGROUP)
        store_item(run_offsets[digit_of(key_of(items[i]))] + i, items[i]);
}
