// Deals visible objects out to their meshes' draws. A workgroup ranks its tile in shared memory, then claims room
// with one global atomic for each mesh that it saw.
//   FUSED       culls as it goes, instead of reading a compacted list
//   COUNT_ONLY  stops at the counts, from which a scan packs the draws tightly
#version 450
#include "draws.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Objects { uvec4 objects[]; };
#if COUNT_ONLY
layout(binding = 1) buffer Counts { uint counts[]; };
#else
layout(binding = 1) buffer Draws { Draw draws[]; };
layout(binding = 2) writeonly buffer Instances { uint instances[]; };
#endif
#if !FUSED
layout(binding = 3) readonly buffer Visible { uint visible_count, padding[LIST_HEADER_WORDS - 1], visible[]; };
#endif

shared uint tallies[MESHES];

void main() {
#if FUSED
    uint length = count;
#else
    uint length = visible_count;
#endif
    uint first = group_index() * WORKGROUP * PER_THREAD, thread = gl_LocalInvocationIndex;
    if (first >= length) return;
    for (uint mesh = thread; mesh < MESHES; mesh += WORKGROUP) tallies[mesh] = 0;
    barrier();

    uint indices[PER_THREAD], meshes[PER_THREAD], ranks[PER_THREAD];
    for (uint k = 0; k < PER_THREAD; k++) {
        uint at = first + k * WORKGROUP + thread;
#if FUSED
        indices[k] = min(at, length - 1);
        uvec4 object = objects[indices[k]];
        meshes[k] = is_visible(object, planes) && at < length ? mesh_of(object) : MESHES;
#else
        indices[k] = visible[min(at, length - 1)];
        uint mesh = mesh_of(objects[indices[k]]);
        meshes[k] = at < length ? mesh : MESHES;
#endif
    }
    for (uint k = 0; k < PER_THREAD; k++)
        if (meshes[k] < MESHES) ranks[k] = atomicAdd(tallies[meshes[k]], 1);
    barrier();

    for (uint mesh = thread; mesh < MESHES; mesh += WORKGROUP) {
        if (tallies[mesh] == 0) continue;
#if COUNT_ONLY
        atomicAdd(counts[mesh], tallies[mesh]);
#else
        tallies[mesh] = draws[mesh].first_instance + atomicAdd(draws[mesh].instance_count, tallies[mesh]);
#endif
    }
#if !COUNT_ONLY
    barrier();
    for (uint k = 0; k < PER_THREAD; k++)
        if (meshes[k] < MESHES) instances[tallies[meshes[k]] + ranks[k]] = indices[k];
#endif
}
