// The grid and the particles' motion, for both C and GLSL. Needs random.h.
#ifndef GML_PARTICLES_H
#define GML_PARTICLES_H

// Positions are in fixed point, with this many steps to a cell. It is also the radius of a query.
#define GML_CELL 64

GML_SHARED bool gml_particle_moves(GML_UINT id, GML_UINT moving_percent) {
    return gml_random_bits(id, 3U) % 100U < moving_percent;
}

// A frame's step along an axis, from -speed to speed. The world wraps, so its extent is added to keep it positive.
GML_SHARED GML_UINT gml_particle_step(GML_UINT id, GML_UINT axis, GML_UINT speed, GML_UINT extent) {
    return extent - speed + ((gml_random_bits(id, axis) >> 16) * (2U * speed + 1U) >> 16);
}

#endif
