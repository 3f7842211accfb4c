// Updates three fields of records of 48 bytes in place, from three others.
#version 450
#include "../glsl.h"

struct Particle {
    uint x, y, z, mass, vx, vy, vz, age, r, g, b, a;
};

KERNEL(uint, Particle) {
    uint i = gl_GlobalInvocationID.x;
    uint x = target[i].x + target[i].vx, y = target[i].y + target[i].vy, z = target[i].z + target[i].vz;
    target[i].x = x + 1;
    target[i].y = y;
    target[i].z = z;
}
