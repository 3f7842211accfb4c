// A workgroup sums one contiguous tile, with exactly LOADS 16-byte loads in flight a thread. It needs one word of shared
// memory but declares SHARED_KIB, which limits how many workgroups a compute unit holds. It raises a counter when it
// starts and lowers it when it ends, so the counter's peak is the number that were resident together.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, tiles, zero; }; // the compiler cannot know that `zero` is
layout(binding = 0) readonly buffer Vectors { uvec4 vectors[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(binding = 2) buffer Census { uint running, seen[]; };

shared uint ballast[SHARED_KIB * 256];

uint sum_of(uvec4 vector) { return vector.x + vector.y + vector.z + vector.w; }

void main() {
    uint tile = group_index();
    if (tile >= tiles) return;
    uint total = SHARED_KIB * 256 - 1 - zero, arrival = 0;
    if (gl_LocalInvocationIndex == 0) {
        arrival = atomicAdd(running, 1) + 1;
        ballast[total] = 0;
    }
    barrier();

    uint sum = 0, i = tile * VECTORS * WORKGROUP + gl_LocalInvocationIndex;
    if ((tile + 1) * VECTORS * WORKGROUP <= count) {
        [[dont_unroll]] for (uint done = 0; done < VECTORS; done += LOADS) {
            uvec4 loaded[LOADS];
            [[unroll]] for (uint k = 0; k < LOADS; k++) loaded[k] = vectors[i + k * WORKGROUP];
            [[unroll]] for (uint k = 0; k < LOADS; k++) sum += sum_of(loaded[k]);
            i += LOADS * WORKGROUP + (sum & zero); // the next addresses wait for these loads
        }
    } else {
        for (; i < count; i += WORKGROUP) sum += sum_of(vectors[i]);
    }

    atomicAdd(ballast[total], sum);
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        sums[tile] = ballast[total];
        seen[tile] = arrival;
        atomicAdd(running, -1);
    }
}
