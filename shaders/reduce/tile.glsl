// Sums one tile of PER_THREAD coalesced rows. The host repeats that on the tiles' sums until one is left.
#include "value.glsl"

// Stores the sum of one value from each thread.
void store_workgroup_sum(Value own);

void main() {
    uint tile = group_index();
    if (tile >= groups) return;
    Value sum = 0;
    for (uint row = 0; row < PER_THREAD; row++) {
        uint i = (tile * PER_THREAD + row) * WORKGROUP + gl_LocalInvocationIndex;
        sum += i < count ? values[i] : 0;
    }
    store_workgroup_sum(sum);
}
