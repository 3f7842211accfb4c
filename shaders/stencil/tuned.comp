// A thread makes four neighbouring outputs at a time. Their windows differ in one word at each end, so it loads the
// words once, as vectors, sums the first window, and slides it along in registers.
//
// With SHARES_SUMS, for a wide window, each vector is also summed only once: threads read those sums from shared
// memory, and load just the ends of their windows.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };
layout(binding = 2) readonly buffer InputVectors { uvec4 input_vectors[]; };
layout(binding = 3) writeonly buffer OutputVectors { uvec4 output_vectors[]; };

// In vectors. The first window is WHOLE of them and REST words, and the four windows end within two more.
const uint OWN = PER_THREAD / 4, TILE = WORKGROUP * OWN;
const uint WHOLE = (2 * RADIUS + 1) / 4, REST = (2 * RADIUS + 1) % 4;

uint sum_of(uvec4 four) { return four.x + four.y + four.z + four.w; }

#if SHARES_SUMS
shared uint vector_sums[TILE + WHOLE];
#endif

// The sums of the four windows that start in vector `at` of the tile.
uvec4 slide(uint first, uint at) {
    uvec4 leaving = input_vectors[first + at], end = input_vectors[first + at + WHOLE];
    uvec4 sums = uvec4(REST == 1 ? end.x : end.x + end.y + end.z);
    [[unroll]] for (uint i = 0; i < WHOLE; i++) {
#if SHARES_SUMS
        sums.x += vector_sums[at + i];
#else
        sums.x += sum_of(input_vectors[first + at + i]);
#endif
    }
    uvec3 entering = REST == 1 ? end.yzw : uvec3(end.w, input_vectors[first + at + WHOLE + 1].xy);
    [[unroll]] for (uint k = 0; k < 3; k++) sums[k + 1] = sums[k] + entering[k] - leaving[k];
    return sums;
}

// Vectors would reach past the buffers' ends here.
void finish_word_by_word(uint first_word) {
    for (uint i = first_word + gl_LocalInvocationIndex; i < min(count, first_word + 4 * TILE); i += WORKGROUP) {
        uint sum = 0;
        for (uint tap = 0; tap <= 2 * RADIUS; tap++) sum += inputs[i + tap];
        outputs[i] = sum;
    }
}

void main() {
    uint first = group_index() * TILE, thread = gl_LocalInvocationIndex;
    if (first + TILE + 1 > count / 4) {
        finish_word_by_word(4 * first);
        return;
    }
#if SHARES_SUMS
    [[unroll]] for (uint start = 0; start < TILE + WHOLE; start += WORKGROUP) {
        uint at = start + thread;
        if (start + WORKGROUP <= TILE || at < TILE + WHOLE) vector_sums[at] = sum_of(input_vectors[first + at]);
    }
    barrier();
#endif
    uvec4 sums[OWN];
    [[unroll]] for (uint k = 0; k < OWN; k++) sums[k] = slide(first, k * WORKGROUP + thread);
    [[unroll]] for (uint k = 0; k < OWN; k++) output_vectors[first + k * WORKGROUP + thread] = sums[k];
}
