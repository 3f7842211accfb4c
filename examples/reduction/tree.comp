// One level of a tree: each workgroup turns 128 values into their sum.
#version 450

layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

shared uint partial[128];

void main() {
    uint thread = gl_LocalInvocationIndex;
    partial[thread] = gl_GlobalInvocationID.x < count ? values[gl_GlobalInvocationID.x] : 0;
    for (uint width = 64; width > 0; width /= 2) {
        barrier();
        if (thread < width) partial[thread] += partial[thread + width];
    }
    if (thread == 0) sums[gl_WorkGroupID.x] = partial[0];
}
