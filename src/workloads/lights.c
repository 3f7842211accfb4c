/* Assigns point lights to screen tiles, then lights each pixel from its list. The variant's shader assigns; SLICES is
   the number of lists a tile, and 0 for no assignment at all. */
#include "primitives/primitives.h"
#include "workloads/lights/scene.h"
#include "workloads/pieces/audit.h"
#include "workloads/workloads.h"

#include <math.h>
#include <string.h>

#define MAX_CAPACITY 2048 /* of a list in shared memory */

/* The shaders' push constants, and one more word. */
typedef struct tiling {
    uint32_t width, height, lights, tile_size, tiles_across, tiles, capacity, slices;
} tiling;

static uint32_t light_on_pixel(const gml_light *light, float right, float down, float z) {
    double dx = light->centre[0] - floorf(right * z);
    double dy = light->centre[1] - floorf(down * z);
    double dz = light->centre[2] - z;
    double radius = light->shape & 0xffff;
    double margin = radius * radius - (dx * dx + dy * dy + dz * dz);
    return margin > 0 ? (uint32_t)margin * (light->shape >> 16) : 0;
}

static void take_every_light(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_lit_view *view = in->args;
    const gml_light *lights = in->from[1];
    for (size_t pixel = first; pixel < first + count; pixel++) {
        float right = gml_lit_slope(view, (uint32_t)(pixel % view->width), view->width);
        float down = gml_lit_slope(view, (uint32_t)(pixel / view->width), view->height);
        uint32_t sum = 0;
        for (size_t i = 0; i < in->from_count[1]; i++)
            sum += light_on_pixel(&lights[i], right, down, ((const float *)in->from[0])[pixel]);
        ((uint32_t *)out)[pixel - first] = sum;
    }
}

/* Adds a light to the columns [first, end) of a row that its bounding box can cover. */
static void splat(const gml_lit_view *view, const gml_light *light, float down, const float *depths, uint32_t first,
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
        if (fabsf(depths[x] - at[2]) < reach)
            sums[x - first] += light_on_pixel(light, gml_lit_slope(view, x, view->width), down, depths[x]);
}

static void splat_lights(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_lit_view *view = in->args;
    memset(out, 0, count * sizeof(uint32_t));
    for (size_t pixel = first; pixel < first + count;) {
        uint32_t column = (uint32_t)(pixel % view->width);
        uint32_t end = (uint32_t)GML_MIN(view->width, column + first + count - pixel);
        float down = gml_lit_slope(view, (uint32_t)(pixel / view->width), view->height);
        for (size_t i = 0; i < in->from_count[1]; i++)
            splat(view, (const gml_light *)in->from[1] + i, down, (const float *)in->from[0] + pixel - column, column,
                  end, (uint32_t *)out + (pixel - first));
        pixel += end - column;
    }
}

/* Tells how long the lists are, and how many tiles fell back to every light. */
static bool report_lists(const gml_inspection *inspection) {
    const tiling *t = inspection->in.args;
    const uint32_t *headers = inspection->slots[0];
    double lists = 0;
    double listed = 0;
    double overflowed = 0;
    for (size_t i = 0; i < (size_t)t->tiles * t->slices; i++) {
        uint32_t length = headers[2 * i + 1];
        overflowed += length == GML_OVERFLOWED;
        lists += length != GML_OVERFLOWED && length > 0;
        listed += length != GML_OVERFLOWED ? length : 0;
    }
    gml_metric(inspection->c, "overflowed_tiles", overflowed / t->slices);
    gml_metric(inspection->c, "lights_per_list", listed / fmax(lists, 1));
    return true;
}

static gml_dispatch_desc pass(const char *shader, const tiling *t) {
    return (gml_dispatch_desc){shader, .push = {t, sizeof *t - sizeof t->slices},
                               .macros = {{"SLICES", t->slices}, {"MAX_CAPACITY", MAX_CAPACITY}},
                               .only_these_macros = true};
}

static gml_slot append_assignment(gml_case *c, tiling *t, gml_slot depths, gml_slot lights) {
    if (t->slices != 1 && t->slices != GML_SLICES)
        gml_reject(c, "SLICES is %u, but must be 0, 1 or %d", t->slices, GML_SLICES);
    t->tile_size = gml_param_in(c, "tile", 4, 256);
    t->tiles_across = (uint32_t)gml_ceil_div(t->width, t->tile_size);
    t->tiles = t->tiles_across * (uint32_t)gml_ceil_div(t->height, t->tile_size);
    t->capacity = gml_param_in(c, "capacity", 1, MAX_CAPACITY);
    gml_slot ranges = gml_scratch(c, 12ULL * t->tiles);
    gml_slot lists = gml_scratch(c, 4ULL * t->tiles * (2 * t->slices + t->capacity));

    gml_dispatch_desc bound = pass("lights/depths.comp", t);
    bound.slots[0] = depths;
    bound.slots[1] = ranges;
    bound.groups[0] = t->tiles;
    gml_define(c, &bound, "SLICES", 1); /* the same pipeline for every variant */
    gml_stage(c, "depth range");
    gml_dispatch(c, &bound);

    gml_dispatch_desc assign = pass(NULL, t);
    assign.slots[0] = ranges;
    assign.slots[1] = lights;
    assign.slots[2] = lists;
    (GML_CHOICE(c, "tile_owner", "thread", "workgroup") ? assign.groups : assign.threads)[0] = t->tiles;
    gml_stage(c, "assign");
    gml_dispatch(c, &assign);
    gml_slot headers = gml_slice(lists, 0, 8ULL * t->tiles * t->slices);
    gml_inspect(c, &(gml_inspect_desc){report_lists, GML_CHECK_NONE, {headers}, GML_BYTES(*t)});
    return lists;
}

void gml_workload_lights(gml_case *c) {
    const gml_lit_view view = gml_lit_view_for(c);
    tiling t = {view.width, view.height, gml_param_in(c, "lights", 1, 1U << 20),
                .slices = gml_param_in(c, "SLICES", 0, GML_SLICES)};
    gml_array_desc image = {(size_t)view.width * view.height, .make = splat_lights, .args = GML_BYTES(view),
                            .from = {gml_lit_depths(c, view), gml_lit_lights(c, t.lights)}};
    gml_dispatch_desc shade = pass("lights/shade.comp", &t);
    shade.slots[0] = gml_input(c, image.from[0]);
    shade.slots[1] = gml_input(c, image.from[1]);
    shade.slots[2] = gml_output(c, gml_recipe(c, &image));
    if (t.slices)
        shade.slots[3] = append_assignment(c, &t, shade.slots[0], shade.slots[1]);
    shade.threads[0] = view.width;
    shade.threads[1] = view.height;
    gml_stage(c, "shade");
    gml_dispatch(c, &shade);
    image.make = take_every_light;
    gml_audit(c, shade.slots[2], &image, t.lights);
    gml_work(c, &(gml_work_desc){.items = image.count, .ceiling = GML_CEILING_NONE});
}
