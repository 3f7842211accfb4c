// Transposes through a shared tile, whose columns lie in one bank if PITCH is 32. A workgroup is 32 by 8.
#version 450
#include "../glsl.h"

shared uint tile[32 * PITCH];

KERNEL(uint, uint) {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint left = gl_WorkGroupID.x * 32, top = gl_WorkGroupID.y * 32;
    for (uint j = 0; j < 32; j += 8) tile[(y + j) * PITCH + x] = source[(top + y + j) * SIDE + left + x];
    barrier();
    ONE_TURN_AT_A_TIME
    for (uint j = 0; j < 32; j += 8) target[(left + y + j) * SIDE + top + x] = tile[x * PITCH + y + j];
}
