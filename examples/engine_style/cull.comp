// Lists the spheres that reach into the view's depth range, in no particular order.
#version 450
#include "scene.glsl"

layout(local_size_x_id = 0) in;
layout(set = 1, binding = 2) buffer Count { uint visible_count; };
layout(set = 1, binding = 4) writeonly buffer Visible { uint visible[]; };

shared uint group_count, group_start;

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 sphere = frame.scene.spheres[min(i, frame.sphere_count - 1)];
    precise float depth = (frame.view * vec4(sphere.xyz + frame.offset, 1)).z, radius = abs(sphere.w) / 16;
    bool keep = i < frame.sphere_count && depth + radius > frame.range.near && depth - radius < frame.range.far;
#if PER_GROUP
    if (gl_LocalInvocationIndex == 0) group_count = 0;
    barrier();
    uint rank = keep ? atomicAdd(group_count, 1) : 0;
    barrier();
    if (gl_LocalInvocationIndex == 0) group_start = atomicAdd(visible_count, group_count);
    barrier();
    if (keep) visible[group_start + rank] = i;
#else
    if (keep) visible[atomicAdd(visible_count, 1)] = i;
#endif
}
