// Each thread that keeps its word takes the next free place from one global counter. The order is whatever the
// hardware makes it, and all the atomics queue at one address.
//
// A compiler or the hardware may merge the atomics that a subgroup's lanes issue together. With TAKES_TURNS they
// cannot: each lane issues its own, alone.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, below, lanes; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint kept[]; };
layout(binding = 2) buffer Count { uint kept_count; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
    uint word = words[i];
#if TAKES_TURNS
    for (uint turn = 0; turn < lanes; turn++)
        if (i % lanes == turn)
#endif
            if (word < below) kept[atomicAdd(kept_count, 1)] = word;
}
