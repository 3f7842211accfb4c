// Two dispatches: the first filters along rows into a buffer, the second along that buffer's columns. Taps grow with
// the radius, not with its square, but the image goes through memory twice.
#version 450
#include "grid.glsl"
#include "filter.glsl"

layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 2) buffer Rows { Sums rows[]; };

uint pixel(int dx, int dy) { return LOAD(inputs, own_pixel() + ivec3(dx, dy, 0)); }

void main() {
    ivec3 p = own_pixel();
    if (!inside(p)) return;
#if PASS == 0
    rows[index_of(p)] = filter_row(0);
#else
    Sums sums = Sums(0);
    FOR_EACH_TAP(dy) sums += weights_along_y(dy) * LOAD(rows, p + ivec3(0, dy, 0));
    outputs[index_of(p)] = finish(sums);
#endif
}
