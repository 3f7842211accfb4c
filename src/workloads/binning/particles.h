/* Particles in a cube of cells, spread evenly or mostly in clumps. Some of them drift from frame to frame, and the
   cube wraps. All of it is integer arithmetic. */
#pragma once

#include "case/case.h"

#include "../../../shaders/binning/particles.h"
#include "../../../shaders/include/shuffle.h"

/* As shaders/binning/grid.glsl reads it. */
typedef struct gml_particle {
    uint32_t at[3], id;
} gml_particle;

typedef struct gml_particles {
    uint32_t count, side;
    uint32_t moving_percent, speed;
    uint32_t frames, clumped, seed;
    uint32_t query_step; /* every so many corners of the grid are queried */
} gml_particles;

/* The size holds the particles, `per_cell` to a cell on average. `scene` is even or clumped. */
gml_particles gml_particles_for(gml_case *c);
/* These give the first frame. */
gml_particle gml_particle_at(const gml_particles *scene, uint32_t index);
const gml_array *gml_particle_order(gml_case *c, gml_particles scene); /* their indices, by cell */
const gml_array *gml_particle_array(gml_case *c, gml_particles scene, bool by_cell);
/* A checked output. For each corner that is queried, summed over the frames: how many particles are within a cell's
   width of it, and their weighted mass. Every particle is that near to some corner. */
gml_slot gml_particle_totals(gml_case *c, gml_particles scene);

static inline uint32_t gml_cube(uint32_t side) { return side * side * side; }

static inline uint32_t gml_cell_bits(uint32_t side) { return GML_MAX(1, gml_bits_for(gml_cube(side))); }

static inline uint32_t gml_query_count(const gml_particles *scene) {
    return (uint32_t)gml_ceil_div(gml_cube(scene->side + 1), scene->query_step);
}
