// A workgroup counts a tile of PER_THREAD coalesced rows into its own bins in shared memory, and then adds those to
// the result. Lanes still collide there, when their bins share a bank.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) buffer Out { uint bins[256]; };

shared uint own_bins[256];

void main() {
    uint thread = gl_LocalInvocationIndex;
    for (uint bin = thread; bin < 256; bin += WORKGROUP) own_bins[bin] = 0;
    barrier();
    for (uint row = 0; row < PER_THREAD; row++) {
        uint i = (group_index() * PER_THREAD + row) * WORKGROUP + thread;
        if (i >= count) break;
        uint word = words[i];
        for (uint shift = 0; shift < 32; shift += 8) atomicAdd(own_bins[word >> shift & 255], 1);
    }
    barrier();
    for (uint bin = thread; bin < 256; bin += WORKGROUP)
        if (own_bins[bin] > 0) atomicAdd(bins[bin], own_bins[bin]);
}
