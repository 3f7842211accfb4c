// One workgroup sorts the lights by the depth bin of their centres, with a counting sort in shared memory. The lights
// that can reach a bin then lie in one short range, which it records for each bin.
#version 450
#include "lights.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly restrict buffer Lights { uvec4 lights[]; };
layout(binding = 1) writeonly restrict buffer Sorted { uvec4 sorted[]; };
layout(binding = 2) writeonly restrict buffer Bins { uvec2 bins[]; };

// Of the lights whose centres are in a bin: how many, their next place, and the bins that they reach.
shared uint counts[GML_BINS], places[GML_BINS], nearest[GML_BINS], farthest[GML_BINS];

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread < GML_BINS) counts[thread] = 0, nearest[thread] = GML_BINS, farthest[thread] = 0;
    barrier();
    for (uint i = thread; i < light_count; i += WORKGROUP) {
        float z = centre_of(lights[i]).z, radius = radius_of(lights[i]);
        atomicAdd(counts[bin_of(z)], 1);
        atomicMin(nearest[bin_of(z)], bin_of(z - radius));
        atomicMax(farthest[bin_of(z)], bin_of(z + radius));
    }
    barrier();
    if (thread < GML_BINS) {
        uint before = 0, first = light_count, end = 0;
        for (uint bin = 0; bin < GML_BINS; bin++) {
            if (bin == thread) places[bin] = before;
            if (farthest[bin] >= thread) first = min(first, before);
            if (nearest[bin] <= thread) end = before + counts[bin];
            before += counts[bin];
        }
        bins[thread] = uvec2(first, end); // both grow with the depth, so a tile's range holds its pixels' ranges
    }
    barrier();
    for (uint i = thread; i < light_count; i += WORKGROUP)
        sorted[atomicAdd(places[bin_of(centre_of(lights[i]).z)], 1)] = lights[i];
}
