#include "workloads/lights/reference.h"

#include <math.h>
#include <string.h>

#define RUN 512 /* pixels whose surfaces are held at a time */

/* The fixed-point lighting of shaders/lights/material.glsl. */
typedef struct vector {
    int32_t x, y, z;
} vector;

typedef struct surface {
    vector position, normal, to_eye;
} surface;

static int32_t dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static uint32_t cosine(vector a, vector b) { return (uint32_t)GML_MIN(GML_MAX(dot(a, b) >> 8, 0), 256); }

static vector normalised(vector v) {
    union {
        float real;
        uint32_t bits;
    } root = {(float)(dot(v, v) + 1)};
    root.bits = GML_INVERSE_ROOT - (root.bits >> 1);
    int32_t scale = (int32_t)root.real;
    return (vector){v.x * scale >> 12, v.y * scale >> 12, v.z * scale >> 12};
}

static surface surface_at(const gml_ingredients *in, size_t pixel) {
    const gml_lit_view *view = in->args;
    float z = ((const float *)in->from[0])[pixel];
    float right = gml_lit_slope(view, (uint32_t)(pixel % view->width), view->width);
    float down = gml_lit_slope(view, (uint32_t)(pixel / view->width), view->height);
    vector at = {(int32_t)floorf(right * z), (int32_t)floorf(down * z), (int32_t)z};
    return (surface){at, normalised((vector){(at.x & 63) - 32, (at.y & 63) - 96, -64}),
                     normalised((vector){-at.x >> 3, -at.y >> 3, -at.z >> 3})};
}

static uint32_t reflected(const surface *s, vector offset) {
    vector to_light = normalised(offset);
    vector halfway = {to_light.x + s->to_eye.x, to_light.y + s->to_eye.y, to_light.z + s->to_eye.z};
    uint32_t highlight = cosine(s->normal, normalised(halfway));
    for (int i = 0; i < GML_SQUARINGS; i++)
        highlight = highlight * highlight >> 8;
    return GML_AMBIENT + cosine(s->normal, to_light) + highlight;
}

static inline uint32_t light_on(const surface *s, const gml_light *light) {
    vector offset = {(int32_t)light->centre[0] - s->position.x, (int32_t)light->centre[1] - s->position.y,
                     (int32_t)light->centre[2] - s->position.z};
    int32_t radius = (int32_t)(light->shape & 0xffff);
    int32_t falloff = radius * radius - dot(offset, offset);
    return falloff > 0 ? ((uint32_t)falloff * reflected(s, offset) >> 12) * (light->shape >> 16) : 0;
}

void gml_take_every_light(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t pixel = 0; pixel < count; pixel++) {
        surface s = surface_at(in, first + pixel);
        uint32_t sum = 0;
        for (size_t i = 0; i < in->from_count[1]; i++)
            sum += light_on(&s, (const gml_light *)in->from[1] + i);
        ((uint32_t *)out)[pixel] = sum;
    }
}

/* Adds a light to the columns [first, end) of a row that its bounding box can cover. */
static void splat(const gml_lit_view *view, const gml_light *light, float down, const surface *surfaces, uint32_t first,
                  uint32_t end, uint32_t *sums) {
    const float *at = light->centre;
    float reach = (float)(light->shape & 0xffff) + 2;
    if (fabsf(at[1] - down * at[2]) > reach * (1 + fabsf(down)))
        return;
    float nearest = fmaxf(at[2] - reach, 1);
    float left = fminf((at[0] - reach) / nearest, (at[0] - reach) / (at[2] + reach)) - 2.0F / GML_FOCAL;
    float right = fmaxf((at[0] + reach) / nearest, (at[0] + reach) / (at[2] + reach)) + 2.0F / GML_FOCAL;
    uint32_t from = (uint32_t)fmax(first, (left + 1.0) * view->width / 2 - 1);
    uint32_t to = (uint32_t)fmax(0, fmin(end, (right + 1.0) * view->width / 2 + 1));
    for (uint32_t x = from; x < to; x++)
        if (fabsf((float)surfaces[x - first].position.z - at[2]) < reach)
            sums[x - first] += light_on(&surfaces[x - first], light);
}

void gml_splat_lights(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_lit_view *view = in->args;
    memset(out, 0, count * sizeof(uint32_t));
    for (size_t done = 0; done < count;) {
        uint32_t column = (uint32_t)((first + done) % view->width);
        uint32_t length = GML_MIN(view->width - column, (uint32_t)GML_MIN(count - done, RUN));
        float down = gml_lit_slope(view, (uint32_t)((first + done) / view->width), view->height);
        surface surfaces[RUN];
        for (uint32_t i = 0; i < length; i++)
            surfaces[i] = surface_at(in, first + done + i);
        for (size_t i = 0; i < in->from_count[1]; i++)
            splat(view, (const gml_light *)in->from[1] + i, down, surfaces, column, column + length,
                  (uint32_t *)out + done);
        done += length;
    }
}
