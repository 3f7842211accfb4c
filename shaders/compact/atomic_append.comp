// Each thread that keeps its word takes the next free place from one global counter. The order is whatever the
// hardware makes it, and all the atomics queue at one address.
//
// A compiler may merge a subgroup's atomics into one when it sees that they share an address. HIDE_ADDRESS keeps
// that from it: `zero` is known only at run time.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, below, zero; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint kept[]; };
layout(binding = 2) buffer Count { uint kept_count[]; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
    uint word = words[i];
    if (word < below) kept[atomicAdd(kept_count[HIDE_ADDRESS != 0 ? word & zero : 0], 1)] = word;
}
