// A thread writes one mesh's draw: no instances yet, and room for them where the scan of the counts put it.
// FUSED has no counts to scan, and keeps the room that the template reserves for all of the mesh's objects.
#version 450
#include "draws.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Templates { Draw templates[]; };
layout(binding = 1) writeonly buffer Draws { Draw draws[]; };
#if !FUSED
layout(binding = 2) readonly buffer Firsts { uint firsts[]; };
#endif

void main() {
    uint mesh = thread_index();
    if (mesh >= MESHES) return;
    Draw draw = templates[mesh];
#if !FUSED
    draw.first_instance = firsts[mesh];
#endif
    draws[mesh] = draw;
}
