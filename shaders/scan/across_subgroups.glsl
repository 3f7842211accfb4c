// Joins the subgroups of a workgroup with one barrier: only their totals go through shared memory.
const uint SUBGROUPS = WORKGROUP / SUBGROUP_SIZE;

shared uint totals[SUBGROUPS];

// Only the last lane's `total` counts.
uint sum_of_earlier_subgroups(uint total) {
    if (gl_SubgroupInvocationID == SUBGROUP_SIZE - 1) totals[gl_SubgroupID] = total;
    barrier();
    uint sum = 0;
    for (uint i = 0; i < SUBGROUPS; i++) sum += i < gl_SubgroupID ? totals[i] : 0;
    return sum;
}
