/* The lit image, made on the CPU in two ways. Both are range recipes over a gml_lit_view, from its depths and lights.
 */
#pragma once

#include "workloads/lights/scene.h"

/* Each light is added to the pixels that its bounding box covers. */
void gml_splat_lights(const gml_ingredients *in, size_t first, size_t count, void *out);
void gml_take_every_light(const gml_ingredients *in, size_t first, size_t count, void *out);
