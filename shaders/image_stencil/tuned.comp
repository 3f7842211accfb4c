// Both passes of the separable filter in one dispatch, with each loaded value used many times from a register.
//
// A thread loads one column of the tile, all of it in flight at once, and filters it in registers. The column sums meet
// in shared memory. Then a thread filters four neighbours along a row, whose windows overlap, and stores them as one
// vector. The border costs one fold a column and one a row.
#version 450
#include "grid.glsl"
#include "filter.glsl"

layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 2) writeonly buffer OutputVectors { uvec4 output_vectors[]; };

// The first and the last APRON threads only supply their neighbours' windows.
const int TILE_WIDTH = WORKGROUP - 2 * APRON, PITCH = WORKGROUP + (ROWS_ALIGNED == 1 ? 0 : 4);
shared Sums column_sums[ROWS * PITCH];

// A row that starts inside a vector has its tiles moved left by this much, so that their stores are aligned.
int shift_of(int y) { return ROWS_ALIGNED == 1 ? 0 : y * extent.x & 3; }

void filter_column(ivec2 corner, int thread) {
    ivec3 top = ivec3(corner.x - APRON + thread, corner.y - RADIUS, 0);
    uint column[ROWS + 2 * RADIUS];
    [[unroll]] for (int i = 0; i < ROWS + 2 * RADIUS; i++) column[i] = LOAD(inputs, top + ivec3(0, i, 0));
    [[unroll]] for (int row = 0; row < ROWS; row++) {
        Sums sums = Sums(0);
        FOR_EACH_TAP(dy) sums += weights_along_y(dy) * column[row + RADIUS + dy];
        column_sums[row * PITCH + thread + shift_of(corner.y + row)] = sums;
    }
}

// The window is whole, aligned vectors, which the compiler loads as such.
uvec4 filter_four(uint vector) {
    const int REACH = (RADIUS + 3) / 4 * 4;
    Sums window[4 + 2 * REACH];
    [[unroll]] for (int i = 0; i < 4 + 2 * REACH; i++) window[i] = column_sums[4 * vector + (APRON - REACH) + i];
    uvec4 results;
    [[unroll]] for (int k = 0; k < 4; k++) {
        Sums sums = Sums(0);
        FOR_EACH_TAP(dx) sums += weights_along_x(dx) * window[REACH + k + dx];
        results[k] = finish(sums);
    }
    return results;
}

void store_four(ivec3 p, uvec4 results) {
    if (inside(p) && inside(p + ivec3(3, 0, 0))) {
        output_vectors[index_of(p) / 4] = results;
    } else if (ROWS_ALIGNED == 0) {
        [[unroll]] for (int k = 0; k < 4; k++)
            if (inside(p + ivec3(k, 0, 0))) outputs[index_of(p) + k] = results[k];
    }
}

void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(TILE_WIDTH, ROWS);
    uint thread = gl_LocalInvocationIndex, vector = thread % (WORKGROUP / 4);
    filter_column(corner, int(thread));
    barrier();
    if (vector >= TILE_WIDTH / 4) return;
    [[unroll]] for (uint above = 0; above < ROWS; above += 4) {
        uint row = above + thread / (WORKGROUP / 4);
        int y = corner.y + int(row);
        store_four(ivec3(corner.x + 4 * int(vector) - shift_of(y), y, 0), filter_four(row * (PITCH / 4) + vector));
    }
}
