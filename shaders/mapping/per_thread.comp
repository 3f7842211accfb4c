// A thread copies PER_THREAD words. Contiguous, it owns a run of them, so in any one load neighbouring threads are
// PER_THREAD words apart. INTERLEAVED, the workgroup owns the run, and neighbouring threads take neighbouring words.
// Reversed, the same walk starts from the buffer's end.
#version 450
#include "copy.glsl"

uint position(uint k) {
    if (INTERLEAVED == 1) return (group_index() * PER_THREAD + k) * WORKGROUP + gl_LocalInvocationIndex;
    return thread_index() * PER_THREAD + k;
}

uint address(uint k) {
#ifdef DIRECTION_reversed
    return count - 1 - position(k);
#else
    return position(k);
#endif
}

void main() {
    // All loads come before the first store, so that they are in flight together.
    uint words[PER_THREAD];
    for (uint k = 0; k < PER_THREAD; k++) words[k] = position(k) < count ? source[address(k)] : 0;
    for (uint k = 0; k < PER_THREAD; k++)
        if (position(k) < count) target[address(k)] = words[k];
}
