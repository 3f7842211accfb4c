// Moves each particle. A particle's fields lie side by side.
#version 450

layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint count; float dt; };
struct Particle { float x, y, z, vx, vy, vz, mass; uint id; };
layout(binding = 0) buffer Particles { Particle particles[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    particles[i].x += dt * particles[i].vx;
    particles[i].y += dt * particles[i].vy;
    particles[i].z += dt * particles[i].vz;
}
