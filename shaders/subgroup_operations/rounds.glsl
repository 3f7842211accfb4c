// The loop that both variants time. Each round needs the answer of the one before, so none can be left out or merged.
#include "common.glsl"
#include "rounds.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, rounds; };
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };

uint operate(uint value, uint round);

void play_rounds(uint place_in_group) {
    uint i = group_index() * WORKGROUP + place_in_group;
    uint value = i < count ? inputs[i] : 0;
    for (uint done = 0; done < rounds; done += GML_UNROLLED_ROUNDS)
        [[unroll]] for (uint k = 0; k < GML_UNROLLED_ROUNDS; k++) value = GML_NEXT_VALUE(value, operate(value, done + k));
    if (i < count) outputs[i] = value;
}
