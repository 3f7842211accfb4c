// A thread reads one box, 32 bytes that stand for CLUSTER objects. A box outside any plane clears their bits, and
// with ACCEPT a box inside all six sets them, without a look at the objects. The rest are listed for objects.comp.
#version 450
#include "common.glsl"
#include "frustum.glsl"

struct Box { vec4 centre, half_size; };

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { vec4 planes[6]; uint count; };
layout(binding = 0) readonly buffer Boxes { Box boxes[]; };
layout(binding = 1) writeonly buffer Visible { uint visible[]; };
layout(binding = 2) buffer Undecided { uint undecided_count, undecided[]; };

void main() {
    uint cluster = thread_index();
    if (cluster >= ceil_div(count, CLUSTER)) return;
    Box box = boxes[cluster];
    bool outside = false, inside = ACCEPT != 0;
    for (uint i = 0; i < 6; i++) {
        float middle = distance_to(planes[i], box.centre.xyz), reach = dot(abs(planes[i].xyz), box.half_size.xyz);
        outside = outside || middle < -reach;
        inside = inside && middle >= reach;
    }
    if (!outside && !inside) {
        undecided[atomicAdd(undecided_count, 1)] = cluster;
        return;
    }
    for (uint first = cluster * CLUSTER; first < min(count, (cluster + 1) * CLUSTER); first += 32)
        visible[first / 32] = outside ? 0 : ~0u >> (32 - min(32, count - first));
}
