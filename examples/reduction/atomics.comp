// Every thread adds its value to the total.
#version 450

layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Total { uint total; };

void main() {
    if (gl_GlobalInvocationID.x < count) atomicAdd(total, values[gl_GlobalInvocationID.x]);
}
