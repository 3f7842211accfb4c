// A workgroup reads a tile row by row and writes it column by column, so both sides of global memory are contiguous.
// The stride moves into shared memory, where a column of a 32-word-wide tile lies in one bank. A word of PADDING a row
// spreads it over all of them.
#version 450
#include "transpose.glsl"

layout(local_size_x = TILE, local_size_y = WORKGROUP / TILE) in;

shared uint tile[TILE][TILE + PADDING];

void main() {
    uint tiles_across = ceil_div(columns, TILE);
    uvec2 corner = TILE * uvec2(group_index() % tiles_across, group_index() / tiles_across);
    for (uint step = 0; step < TILE; step += gl_WorkGroupSize.y) {
        uvec2 place = gl_LocalInvocationID.xy + uvec2(0, step), at = corner + place;
        if (at.x < columns && at.y < rows) tile[place.y][place.x] = source[at.y * columns + at.x];
    }
    barrier();
    for (uint step = 0; step < TILE; step += gl_WorkGroupSize.y) {
        uvec2 place = gl_LocalInvocationID.yx + uvec2(step, 0), at = corner + place;
        if (at.x < columns && at.y < rows) target[at.x * rows + at.y] = tile[place.y][place.x];
    }
}
