/* A depth buffer and the point lights in front of it, in view space with y pointing down. The camera stands on flat
   ground and faces a cliff, with or without trees in between. Every coordinate is a whole number. */
#pragma once

#include "case/case.h"

#include "../../../shaders/lights/lights.h"

typedef struct gml_lit_view {
    uint32_t width, height, seed, forest;
} gml_lit_view;

/* As shaders/include/sphere.glsl reads it. */
typedef struct gml_light {
    float centre[3];
    uint32_t shape; /* the radius in the low half, the intensity in the high one */
} gml_light;

/* The size holds the depth buffer, at 16:9. `scene` is clearing or forest. */
gml_lit_view gml_lit_view_for(gml_case *c);
const gml_array *gml_lit_depths(gml_case *c, gml_lit_view view);
const gml_array *gml_lit_lights(gml_case *c, uint32_t count);

/* The slope of the ray through a column (of `width` pixels) or a row (of `height`). */
static inline float gml_lit_slope(const gml_lit_view *view, uint32_t pixel, uint32_t pixels) {
    int32_t slope = GML_SLOPE((int32_t)pixel, (int32_t)pixels, (int32_t)view->width);
    return (float)slope / GML_FOCAL;
}
