// The tree's steps, between the registers of a subgroup's lanes: no shared memory and no barrier within a subgroup.
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#include "tile.glsl"

Value sum_over_subgroup(Value sum) {
    for (uint distance = SUBGROUP_SIZE / 2; distance > 0; distance /= 2) sum += subgroupShuffleXor(sum, distance);
    return sum;
}

#include "across_subgroups.glsl"
