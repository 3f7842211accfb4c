// The shortest fused pass: a thread culls one object and takes its place in its mesh's draw with a global atomic.
// Every visible object of a mesh hits the same counter, so the time depends on how few meshes there are.
#version 450
#include "draws.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Objects { uvec4 objects[]; };
layout(binding = 1) buffer Draws { Draw draws[]; };
layout(binding = 2) writeonly buffer Instances { uint instances[]; };

void main() {
    uint index = thread_index();
    if (index >= count || !is_visible(objects[index], planes)) return;
    uint mesh = mesh_of(objects[index]);
    instances[draws[mesh].first_instance + atomicAdd(draws[mesh].instance_count, 1)] = index;
}
