/* Frustum culling into a bit for each object. With CLUSTER, the box around each run of that many is tested first. */
#include "primitives/primitives.h"
#include "workloads/pieces/indirect.h"
#include "workloads/pieces/world.h"
#include "workloads/workloads.h"

#include <math.h>

#define GROUP_OBJECTS 1024

typedef struct view {
    gml_frustum frustum;
    gml_world world; /* its count follows the planes, as the shaders expect */
} view;

typedef struct clustering {
    gml_world world;
    uint32_t size;
} clustering;

static void test_every_object(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const view *v = in->args;
    for (size_t word = 0; word < count; word++) {
        uint32_t start = 32 * (uint32_t)(first + word);
        uint32_t bits = 0;
        for (uint32_t i = 0; i < GML_MIN(32, v->world.count - start); i++)
            bits |= (uint32_t)gml_frustum_sees(&v->frustum, gml_world_object(&v->world, start + i)) << i;
        ((uint32_t *)out)[word] = bits;
    }
}

/* A centre and a half size, both whole numbers so that the box test is exact too. */
static void make_boxes(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const clustering *clusters = in->args;
    for (size_t cluster = 0; cluster < count; cluster++) {
        float low[3] = {INFINITY, INFINITY, INFINITY};
        float high[3] = {-INFINITY, -INFINITY, -INFINITY};
        uint32_t start = (uint32_t)(first + cluster) * clusters->size;
        for (uint32_t i = start; i < GML_MIN(start + clusters->size, clusters->world.count); i++) {
            gml_object object = gml_world_object(&clusters->world, i);
            for (size_t axis = 0; axis < 3; axis++) {
                low[axis] = GML_MIN(low[axis], object.centre[axis] - gml_object_radius(object));
                high[axis] = GML_MAX(high[axis], object.centre[axis] + gml_object_radius(object));
            }
        }
        float *box = (float *)out + 8 * cluster;
        for (size_t axis = 0; axis < 3; axis++) {
            box[axis] = floorf((low[axis] + high[axis]) / 2);
            box[4 + axis] = high[axis] - box[axis];
        }
        box[3] = box[7] = 0;
    }
}

static bool report_share_tested(const gml_inspection *inspection) {
    const clustering *clusters = inspection->in.args;
    double tested = (double)*(const uint32_t *)inspection->slots[0] * clusters->size;
    gml_metric(inspection->c, "tested_percent", fmin(100, 100 * tested / clusters->world.count));
    return true;
}

/* Gives the list of undecided clusters, which starts with its length. */
static gml_slot append_box_tests(gml_case *c, const clustering *clusters, gml_slot visible, gml_bytes push) {
    uint64_t count = gml_ceil_div(clusters->world.count, clusters->size);
    gml_slot boxes = gml_input(
        c, gml_recipe(c, &(gml_array_desc){count, GML_F32, 8, .make = make_boxes, .args = GML_BYTES(*clusters)}));
    gml_slot undecided = gml_scratch(c, 4 + 4 * count);
    gml_slot length = gml_slice(undecided, 0, 4);
    gml_stage(c, "clusters");
    gml_append_clear(c, length);
    gml_dispatch(c, &(gml_dispatch_desc){
                        "culling/clusters.comp", {boxes, visible, undecided}, .threads = {count}, .push = push});
    gml_inspect(c, &(gml_inspect_desc){report_share_tested, GML_CHECK_NONE, {length}, GML_BYTES(*clusters)});
    return undecided;
}

void gml_workload_culling(gml_case *c) {
    const gml_world world = gml_world_for(c);
    const view v = {gml_world_view(c, world), world};
    const clustering clusters = {world,
                                 gml_power_of_two(c, "CLUSTER", gml_param_or(c, "CLUSTER", 0, 32, GROUP_OBJECTS))};
    const gml_array_desc bits = {gml_ceil_div(world.count, 32), .make = test_every_object, .args = GML_BYTES(v)};
    gml_slot visible = gml_output(c, gml_recipe(c, &bits));
    gml_dispatch_desc test = {
        "culling/objects.comp",
        {gml_input(c, gml_world_objects(c, world)), visible},
        .push = {&v, sizeof v.frustum + sizeof world.count},
        .macros = {{"TILE", GROUP_OBJECTS}, {"LISTED", clusters.size > 0}, {"CLUSTER", clusters.size}},
        .only_these_macros = true};
    if (clusters.size) {
        test.slots[2] = append_box_tests(c, &clusters, visible, test.push);
        test.indirect = gml_append_dispatch_size(c, test.slots[2], GROUP_OBJECTS / clusters.size);
    } else {
        test.groups[0] = gml_ceil_div(world.count, GROUP_OBJECTS);
        gml_metric(c, "tested_percent", 100);
    }
    gml_stage(c, "objects");
    gml_dispatch(c, &test);
    gml_work(c, &(gml_work_desc){.items = world.count, .ceiling = GML_CEILING_NONE});
}
