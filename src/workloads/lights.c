/* Assigns point lights to screen tiles, then lights each pixel from its list. The variant's shader assigns; SLICES is
   the number of lists a tile, and 0 for none. With MASKS a tile has a bit for each light instead. */
#include "primitives/primitives.h"
#include "workloads/lights/reference.h"
#include "workloads/pieces/audit.h"
#include "workloads/workloads.h"

#include <math.h>

#define MAX_CAPACITY 2048 /* words of a list or a mask in shared memory */

/* The shaders' push constants, and one more word. */
typedef struct tiling {
    uint32_t width, height, lights, tile_size, tiles_across, tiles, capacity, slices;
} tiling;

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

/* Cuts the screen into tiles, and gives the depths of each. */
static gml_slot append_depth_ranges(gml_case *c, tiling *t, gml_slot depths) {
    t->tile_size = gml_param_in(c, "tile", 4, 256);
    t->tiles_across = (uint32_t)gml_ceil_div(t->width, t->tile_size);
    t->tiles = t->tiles_across * (uint32_t)gml_ceil_div(t->height, t->tile_size);
    gml_dispatch_desc bound = pass("lights/depths.comp", t);
    bound.slots[0] = depths;
    bound.slots[1] = gml_scratch(c, 12ULL * t->tiles);
    bound.groups[0] = t->tiles;
    gml_define(c, &bound, "SLICES", 1); /* the same pipeline for every variant */
    gml_stage(c, "depth range");
    gml_dispatch(c, &bound);
    return bound.slots[1];
}

static gml_slot append_assignment(gml_case *c, const tiling *t, gml_slot ranges, gml_slot lights, gml_slot result) {
    gml_dispatch_desc assign = pass(NULL, t);
    assign.slots[0] = ranges;
    assign.slots[1] = lights;
    assign.slots[2] = result;
    (GML_CHOICE(c, "tile_owner", "thread", "workgroup") ? assign.groups : assign.threads)[0] = t->tiles;
    gml_stage(c, "assign");
    gml_dispatch(c, &assign);
    return result;
}

static gml_slot append_lists(gml_case *c, tiling *t, gml_slot ranges, gml_slot lights) {
    if (t->slices != 1 && t->slices != GML_SLICES)
        gml_reject(c, "SLICES is %u, but must be 0, 1 or %d", t->slices, GML_SLICES);
    t->capacity = gml_param_in(c, "capacity", 1, MAX_CAPACITY);
    gml_slot lists = gml_scratch(c, 4ULL * t->tiles * (2 * t->slices + t->capacity));
    gml_slot headers = gml_slice(lists, 0, 8ULL * t->tiles * t->slices);
    gml_inspect(c, &(gml_inspect_desc){report_lists, GML_CHECK_NONE, {headers}, GML_BYTES(*t)});
    return append_assignment(c, t, ranges, lights, lists);
}

/* Replaces `lights` with a copy that is sorted by depth, which the masks' bits refer to. */
static gml_slot append_masks(gml_case *c, const tiling *t, gml_slot ranges, gml_slot *lights) {
    if (t->lights > 32 * MAX_CAPACITY)
        gml_skip(c, "a mask in shared memory holds %d lights", 32 * MAX_CAPACITY);
    gml_dispatch_desc sort = pass("lights/sort_by_depth.comp", t);
    sort.slots[0] = *lights;
    sort.slots[1] = *lights = gml_scratch(c, sizeof(gml_light) * t->lights);
    sort.slots[2] = gml_scratch(c, 8ULL * GML_BINS + 4 * gml_ceil_div(t->lights, 32) * t->tiles);
    sort.groups[0] = 1;
    gml_define(c, &sort, "WORKGROUP", gml_workgroup_up_to(c->device, 1024));
    gml_stage(c, "sort");
    gml_dispatch(c, &sort);
    return append_assignment(c, t, ranges, *lights, sort.slots[2]);
}

void gml_workload_lights(gml_case *c) {
    const gml_lit_view view = gml_lit_view_for(c);
    tiling t = {view.width, view.height, gml_param_in(c, "lights", 1, 1U << 20),
                .slices = gml_param_in(c, "SLICES", 0, GML_SLICES)};
    gml_array_desc image = {(size_t)view.width * view.height, .make = gml_splat_lights, .args = GML_BYTES(view),
                            .from = {gml_lit_depths(c, view), gml_lit_lights(c, t.lights)}};
    gml_dispatch_desc shade = pass("lights/shade.comp", &t);
    shade.slots[0] = gml_input(c, image.from[0]);
    shade.slots[1] = gml_input(c, image.from[1]);
    shade.slots[2] = gml_output(c, gml_recipe(c, &image));
    bool masks = gml_param_or(c, "MASKS", 0, 0, 1);
    gml_define(c, &shade, "MASKS", masks);
    if (masks || t.slices) {
        gml_slot ranges = append_depth_ranges(c, &t, shade.slots[0]);
        shade.slots[3] =
            masks ? append_masks(c, &t, ranges, &shade.slots[1]) : append_lists(c, &t, ranges, shade.slots[1]);
    }
    shade.threads[0] = view.width;
    shade.threads[1] = view.height;
    gml_stage(c, "shade");
    gml_dispatch(c, &shade);
    image.make = gml_take_every_light;
    gml_audit(c, shade.slots[2], &image, t.lights);
    gml_work(c, &(gml_work_desc){.items = image.count, .ceiling = GML_CEILING_NONE});
}
