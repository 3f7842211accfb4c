/* The indirect draws of a view of the world, one for each mesh, and the list of instances that they point into. */
#pragma once

#include "workloads/pieces/world.h"

typedef struct gml_draw_scene {
    gml_frustum frustum;
    gml_world world; /* its count follows the planes, as the shaders expect */
    uint32_t meshes;
} gml_draw_scene;

/* Draws without instances, each of which starts where there is room for every object of its mesh. */
const gml_array *gml_draw_templates(gml_case *c, const gml_draw_scene *scene);

/* Checks that each draw holds exactly the visible objects of its mesh, in any order, and that nothing else was
   written. The draws follow each other without gaps if `packed`, else they start where their templates do. */
void gml_check_draws(gml_case *c, const gml_draw_scene *scene, gml_slot draws, gml_slot instances, bool packed);
