// Every thread takes PER_THREAD adjacent entries, stored so that a subgroup loads them as adjacent vectors. A bit for
// each entry says whether it ends a row, so no load waits for a row's start, and all of a thread's reads of x are in
// flight together. Where a tile's columns lie close, they take 16 bits each.
//
// With BLOCKS, x is what spread.comp wrote: a copy for each entry, in which the tile has one run for each block of
// columns. The tile reads its runs whole, and `columns` says where in the tile each copy belongs.
#version 450
#extension GL_EXT_control_flow_attributes : require
#define COLUMN uvec4
#define VALUE vec4
#include "sparse.glsl"
#include "tiles.glsl"

// The low 16 bits mark the entries that end a row. The rest count the rows that end earlier in the tile.
layout(binding = 4) restrict readonly buffer RowEnds { uint row_ends[]; };

#define EACH(i, count) [[unroll]] for (uint i = 0; i < (count); i++)
const uint COLUMN_LOADS = PER_THREAD / (SHORT_COLUMNS == 1 ? 8 : 4), VALUE_LOADS = PER_THREAD / 4;

#if BLOCKS
layout(binding = 7) restrict readonly buffer Offsets { uint offsets[]; };
shared float in_row_order[WORKGROUP * PER_THREAD];
#endif

// A piece is what some threads have of the row that is open after them, and whether that row starts among them.
const uint TEAM = WORKGROUP < 16 ? WORKGROUP : 16;
shared vec2 thread_pieces[WORKGROUP], team_pieces[WORKGROUP / TEAM];
#define EXTEND_BACK(piece, pieces, from, to) for (uint i = from; i > (to) && piece.y == 0; i--) piece += pieces[i - 1]

void main() {
    uint tile = group_index(), thread = gl_LocalInvocationIndex;
    if (tile >= tile_count) return;
    uvec4 own_columns[COLUMN_LOADS];
    vec4 own_values[VALUE_LOADS];
    EACH(i, COLUMN_LOADS) own_columns[i] = columns[(tile * COLUMN_LOADS + i) * WORKGROUP + thread];
    EACH(i, VALUE_LOADS) own_values[i] = values[(tile * VALUE_LOADS + i) * WORKGROUP + thread];
    uint ends = row_ends[thread_index()];
    Tile about = tiles[tile];

    float sums[PER_THREAD], sum = 0;
#if BLOCKS
    EACH(i, PER_THREAD) {
        uint block = own_columns[i / 4][i % 4] >> PLACE_BITS;
        sums[i] = x[offsets[tile * BLOCKS + block] + i * WORKGROUP + thread];
    }
    EACH(i, PER_THREAD) in_row_order[own_columns[i / 4][i % 4] % (1 << PLACE_BITS)] = sums[i];
    barrier();
    EACH(i, PER_THREAD) sums[i] = in_row_order[i * WORKGROUP + thread];
#elif SHORT_COLUMNS
    EACH(i, PER_THREAD) sums[i] = x[about.lowest_column + (own_columns[i / 8][i / 2 % 4] >> i % 2 * 16 & 0xffff)];
#else
    EACH(i, PER_THREAD) sums[i] = x[own_columns[i / 4][i % 4]];
#endif
    EACH(i, PER_THREAD) {
        sums[i] = sum + own_values[i / 4][i % 4] * sums[i];
        sum = (ends & 1u << i) != 0 ? 0 : sums[i];
    }
    bool has_end = (ends & 0xffff) != 0;
    thread_pieces[thread] = vec2(sum, has_end);
    barrier();

    // Going back by threads within a team, and then by teams, keeps the walk short in a long row.
    vec2 before = vec2(0);
    bool ends_team = thread % TEAM == TEAM - 1;
    if (has_end || ends_team) EXTEND_BACK(before, thread_pieces, thread, thread / TEAM * TEAM);
    if (ends_team) team_pieces[thread / TEAM] = has_end ? vec2(sum, 1) : before + vec2(sum, 0);
    barrier();
    if (has_end || thread == WORKGROUP - 1) EXTEND_BACK(before, team_pieces, thread / TEAM, 0);
    if (thread == WORKGROUP - 1) carries[tile] = has_end ? sum : before.x + sum;

    float earlier = before.x;
    uint row = about.first_row + (ends >> 16);
    EACH(i, PER_THREAD) if ((ends & 1u << i) != 0) {
        y[row++] = earlier + sums[i];
        earlier = 0;
    }
}
