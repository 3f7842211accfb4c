// Sums over the workgroup with one barrier, given sum_over_subgroup(): each subgroup leaves its sum in shared memory,
// and the first subgroup sums those.
shared Value subgroup_sums[WORKGROUP / SUBGROUP_SIZE];

void store_workgroup_sum(Value own) {
    Value sum = sum_over_subgroup(own);
    if (subgroupElect()) subgroup_sums[gl_SubgroupID] = sum;
    barrier();
    if (gl_SubgroupID != 0) return;
    sum = 0;
    for (uint i = gl_SubgroupInvocationID; i < WORKGROUP / SUBGROUP_SIZE; i += SUBGROUP_SIZE) sum += subgroup_sums[i];
    sum = sum_over_subgroup(sum);
    if (subgroupElect()) sums[group_index()] = sum;
}
