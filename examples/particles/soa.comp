// Moves each particle. Each field is an array of `count` values, and the arrays follow each other.
#version 450

layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint count; float dt; };
layout(binding = 0) buffer Particles { float fields[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    for (uint axis = 0; axis < 3; axis++) fields[axis * count + i] += dt * fields[(3 + axis) * count + i];
}
