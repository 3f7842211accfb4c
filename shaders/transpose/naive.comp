// A thread moves one word. Neighbouring threads can be neighbours in the source or in the target, but not in both: on
// the other side they are a whole row apart, and each touches its own piece of memory.
#version 450
#include "transpose.glsl"

layout(local_size_x = TILE, local_size_y = WORKGROUP / TILE) in;

void main() {
    uint tiles_across = ceil_div(columns, TILE);
    uvec2 corner = TILE * uvec2(group_index() % tiles_across, group_index() / tiles_across);
    for (uint step = 0; step < TILE; step += gl_WorkGroupSize.y) {
        uvec2 place = gl_LocalInvocationID.xy + uvec2(0, step);
        uvec2 at = corner + (STRIDED_READS == 1 ? place.yx : place);
        if (at.x < columns && at.y < rows) target[at.x * rows + at.y] = source[at.y * columns + at.x];
    }
}
