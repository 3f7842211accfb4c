// The sum and the maximum over the ROW_THREADS threads that share a row, a power of two that divides WORKGROUP.
// Every thread of the workgroup calls each at most once, and gets its row's result.
#ifndef ROW_REDUCE_GLSL
#define ROW_REDUCE_GLSL
#extension GL_EXT_control_flow_attributes : require
#if USES_SHUFFLES
#extension GL_KHR_shader_subgroup_shuffle : require
#endif
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;

float combine(float a, float b, bool is_max) { return is_max ? max(a, b) : a + b; }

#if USES_SHUFFLES
uint thread_in_group() { return gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID; }

shared float subgroup_results[2][WORKGROUP / SUBGROUP_SIZE];

float row_reduce(float value, bool is_max) {
    const uint SUBGROUPS = ROW_THREADS / SUBGROUP_SIZE; // of a row
    [[unroll]] for (uint mask = 1; mask < min(ROW_THREADS, SUBGROUP_SIZE); mask *= 2)
        value = combine(value, subgroupShuffleXor(value, mask), is_max);
    if (SUBGROUPS <= 1) return value;
    if (subgroupElect()) subgroup_results[uint(is_max)][gl_SubgroupID] = value;
    barrier();
    uint first = gl_SubgroupID & ~(SUBGROUPS - 1);
    value = subgroup_results[uint(is_max)][first];
    for (uint i = 1; i < SUBGROUPS; i++) value = combine(value, subgroup_results[uint(is_max)][first + i], is_max);
    return value;
}
#else
uint thread_in_group() { return gl_LocalInvocationIndex; }

shared float thread_results[2][WORKGROUP];

float row_reduce(float value, bool is_max) {
    uint thread = thread_in_group(), which = uint(is_max);
    thread_results[which][thread] = value;
    barrier();
    for (uint step = ROW_THREADS / 2; step > 0; step /= 2) {
        if (thread % ROW_THREADS < step)
            thread_results[which][thread] = value = combine(value, thread_results[which][thread + step], is_max);
        barrier();
    }
    return thread_results[which][thread & ~(ROW_THREADS - 1)];
}
#endif

uint thread_in_row() { return thread_in_group() % ROW_THREADS; }
float row_sum(float value) { return row_reduce(value, false); }
float row_max(float value) { return row_reduce(value, true); }

#endif
