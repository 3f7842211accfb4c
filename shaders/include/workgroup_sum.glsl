// The sum of one word from each thread, with subgroup arithmetic where the device has it.
#ifndef WORKGROUP_SUM_GLSL
#define WORKGROUP_SUM_GLSL
#if HAS_SUBGROUP_ARITHMETIC
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif

shared uint workgroup_total;

// Every thread calls it. Only thread 0 gets the sum.
uint workgroup_sum(uint value) {
    if (gl_LocalInvocationIndex == 0) workgroup_total = 0;
    barrier();
#if HAS_SUBGROUP_ARITHMETIC
    value = subgroupAdd(value);
    if (subgroupElect())
#endif
        atomicAdd(workgroup_total, value);
    barrier();
    return gl_LocalInvocationIndex == 0 ? workgroup_total : 0;
}

#endif
