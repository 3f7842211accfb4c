// An exclusive scan of one word from each thread of a workgroup.
#include "../scan/across_subgroups.glsl"

// The thread's place in the scan.
uint scan_index() { return gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID; }

// Holds a barrier, and needs another before the next call.
uint sum_of_earlier_threads(uint value) {
    uint through_own = subgroupInclusiveAdd(value);
    return sum_of_earlier_subgroups(through_own) + through_own - value;
}
