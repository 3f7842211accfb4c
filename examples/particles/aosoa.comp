// Moves each particle. A block holds an array of each field, for BLOCK particles.
#version 450

layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint count; float dt; };
struct Block { float position[3][BLOCK], velocity[3][BLOCK], mass[BLOCK]; uint id[BLOCK]; };
layout(binding = 0) buffer Particles { Block blocks[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    for (uint axis = 0; axis < 3; axis++)
        blocks[i / BLOCK].position[axis][i % BLOCK] += dt * blocks[i / BLOCK].velocity[axis][i % BLOCK];
}
