// A team is LANES neighbouring threads, which talk through shared memory: store, barrier, load. Each exchange uses
// other words than the one before, so it needs one barrier and not two.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "rounds.glsl"

shared uint words[2][WORKGROUP];
shared uint tallies[4][WORKGROUP / LANES];
uint lane, team, side = 0;

uint exchange(uint value, uint from_lane) {
    side ^= 1;
    words[side][gl_LocalInvocationIndex] = value;
    barrier();
    return words[side][team * LANES + from_lane];
}

// The sum of what a team's lanes put in. The next round's tally is cleared on the way.
uint tally(bool takes_part, uint amount, uint round) {
    if (lane == 0) tallies[(round + 1) % 4][team] = 0;
    if (takes_part) atomicAdd(tallies[round % 4][team], amount);
    barrier();
    return tallies[round % 4][team];
}

uint operate(uint value, uint round) {
#if OPERATION_ballot
    return tally(int(value) < 0, 1u << (lane % 32), round);
#elif OPERATION_vote
    return min(tally(value < GML_RARE(LANES), 1, round), 1);
#elif OPERATION_broadcast
    return exchange(value, LANES - 1);
#elif OPERATION_shuffle
    return exchange(value, (value >> 24) % LANES);
#elif OPERATION_add
    [[unroll]] for (uint distance = 1; distance < LANES; distance *= 2) value += exchange(value, lane ^ distance);
    return value;
#elif OPERATION_scan
    [[unroll]] for (uint distance = 1; distance < LANES; distance *= 2) {
        uint earlier = exchange(value, (lane - distance) % LANES);
        if (lane >= distance) value += earlier;
    }
    return value;
#else
    return 0; // the control: a round's own arithmetic
#endif
}

void main() {
    lane = gl_LocalInvocationIndex % LANES;
    team = gl_LocalInvocationIndex / LANES;
    if (lane == 0) tallies[0][team] = 0;
    barrier();
    play_rounds(gl_LocalInvocationIndex);
}
