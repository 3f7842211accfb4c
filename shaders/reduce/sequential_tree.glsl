// A tree in shared memory that folds its upper half onto its lower half. The threads that still work are the first
// ones, on neighbouring words, so whole subgroups fall idle and no banks conflict.
shared Value tree[WORKGROUP];

void store_workgroup_sum(Value own) {
    uint thread = gl_LocalInvocationIndex;
    tree[thread] = own;
    for (uint distance = WORKGROUP / 2; distance > 0; distance /= 2) {
        barrier();
        if (thread < distance) tree[thread] += tree[thread + distance];
    }
    if (thread == 0) sums[group_index()] = tree[0];
}
