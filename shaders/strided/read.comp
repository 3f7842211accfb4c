// Neighbouring threads load words that are `stride` apart. At stride 1 a subgroup's loads share a few sectors;
// as the stride grows, each sector carries fewer words that anyone asked for.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
#include "walk.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

void main() {
    uint first = group_index() * WORKGROUP * LOADS;
    if (first >= count) return;
    uint sum = 0;
    for (uint k = 0; k < LOADS; k++) {
        uint i = first + k * WORKGROUP + gl_LocalInvocationIndex;
        if (i < count) sum += words[address(i)];
    }
    // One word a subgroup keeps the loads alive and adds next to no traffic.
    sum = subgroupAdd(sum);
    uint slots = group_index() * group_sums;
    if (subgroupElect()) sums[slots + gl_SubgroupID] = sum;
    // Slots are spare where the subgroup size was not known beforehand.
    if (gl_LocalInvocationIndex >= gl_NumSubgroups && gl_LocalInvocationIndex < group_sums)
        sums[slots + gl_LocalInvocationIndex] = 0;
}
