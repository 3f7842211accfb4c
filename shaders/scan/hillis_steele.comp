// Hillis and Steele's scan in shared memory. In each step every thread adds the sum that ends `distance` places to
// its left, and the distance doubles: log n steps and n log n additions, all on neighbouring words.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

shared uint partial[2][WORKGROUP]; // a step reads one half and writes the other, which saves a barrier

uint sum_of_earlier_threads(uint own) {
    uint thread = gl_LocalInvocationIndex, sum = own, side = 0;
    for (uint distance = 1; distance < WORKGROUP; distance *= 2, side ^= 1) {
        partial[side][thread] = sum;
        barrier();
        if (thread >= distance) sum += partial[side][thread - distance];
    }
    return sum - own;
}

#include "tile.glsl"

void main() { scan_tile(gl_LocalInvocationIndex); }
