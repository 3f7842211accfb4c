// Reads one field of records of 48 bytes.
#version 450
#include "../glsl.h"

struct Particle {
    uint x, y, z, mass, vx, vy, vz, age, r, g, b, a;
};

KERNEL(Particle, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[i] = source[i].mass;
}
