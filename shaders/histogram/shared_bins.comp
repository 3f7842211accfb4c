// A workgroup counts a tile of PER_THREAD coalesced rows into its own bins in shared memory, and then adds those to
// the result. Lanes still collide there, when their bins share a bank.
#version 450
#extension GL_EXT_control_flow_attributes : require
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
    uint first = group_index() * PER_THREAD * WORKGROUP + thread, rows[PER_THREAD];
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++)
        rows[r] = first + r * WORKGROUP < count ? words[first + r * WORKGROUP] : 0;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++)
        if (first + r * WORKGROUP < count)
            for (uint shift = 0; shift < 32; shift += 8) atomicAdd(own_bins[rows[r] >> shift & 255], 1);
    barrier();
    for (uint bin = thread; bin < 256; bin += WORKGROUP)
        if (own_bins[bin] > 0) atomicAdd(bins[bin], own_bins[bin]);
}
