// The grid goes round and round a span of 16-byte vectors, in one of the orders of order.h. Addresses are computed, not
// loaded, so the span has the caches to itself. A workgroup stores the sum of its loads, which keeps them alive.
#version 450
#include "workgroup_sum.glsl"
#include "common.glsl"
#include "random.h"
#include "shuffle.h"
#include "order.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint tiles, bits, row_bits, seed; };
layout(binding = 0) readonly buffer Span { uvec4 vectors[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

void main() {
    uint tile = group_index();
    if (tile >= tiles) return;
    uvec4 sum = uvec4(0);
    for (uint k = 0; k < GML_ORDER_LOADS; k++) {
        uint load = (tile * GML_ORDER_LOADS + k) * WORKGROUP + gl_LocalInvocationIndex;
        sum += vectors[gml_order_address(ORDER, load, bits, row_bits, seed)];
    }
    uint total = workgroup_sum(sum.x + sum.y + sum.z + sum.w);
    if (gl_LocalInvocationIndex == 0) sums[tile] = total;
}
