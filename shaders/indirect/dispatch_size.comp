// One thread turns a count that the device made into a VkDispatchIndirectCommand, so the host never waits for it.
// A grid too wide for the device is folded into rows, as the engine does for direct dispatches.
#version 450
#include "common.glsl"

layout(local_size_x = 1) in;
layout(push_constant) uniform Push { uint per_group, widest_grid; };
layout(binding = 0) readonly buffer Count { uint count; };
layout(binding = 1) writeonly buffer Command { uvec3 grid; };

void main() {
    uint groups = ceil_div(count, per_group);
    uint rows = groups > widest_grid ? ceil_div(groups, widest_grid) : 1;
    grid = uvec3(ceil_div(groups, rows), rows, 1);
}
