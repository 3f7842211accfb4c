// What the passes of the binning share. A particle is a uvec4: a position, and random bits that are its identity.
#include "common.glsl"
#include "random.h"
#include "particles.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, side, moving_percent, speed, query_step, capacity, frame; };
layout(binding = 0) restrict buffer Particles { uvec4 particles[]; };

uint cell_count() { return side * side * side; }
uint cell_at(uvec3 place) { return (place.z * side + place.y) * side + place.x; }
uint cell_of(uvec4 particle) { return cell_at(particle.xyz / GML_CELL); }

// The buffer of lists holds a chain's head for each cell, a link for each particle, then the cells' buckets.
// Heads and links hold an index plus one, so a cleared head is an empty chain.
uint link_of(uint index) { return cell_count() + index; }
uint bucket_of(uint cell) { return link_of(count) + cell * capacity; }

// Loads a particle for the first time in a frame, and moves it if it is one that moves.
uvec4 advance(uint index) {
    uvec4 particle = particles[index];
    if (frame == 0 || !gml_particle_moves(particle.w, moving_percent)) return particle;
    uint extent = side * GML_CELL;
    for (uint axis = 0; axis < 3; axis++)
        particle[axis] = (particle[axis] + gml_particle_step(particle.w, axis, speed, extent)) % extent;
    particles[index] = particle;
    return particle;
}
