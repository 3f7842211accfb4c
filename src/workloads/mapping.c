/* One job for each word of a buffer, and many ways to hand the jobs to threads. The job is a copy, or with ROUNDS
   that many multiply-adds. A `shape` such as 16x16 or 8x8x4 gives the workgroup, and the grid, two or three axes. */
#include "workloads/workloads.h"

#include <stdlib.h>

/* As in shaders/mapping/push.glsl. */
typedef struct push_constants {
    uint32_t count, width, height, offset;
    float factor, term;
} push_constants;

/* Gives the number of axes. */
static uint32_t read_shape(gml_case *c, uint32_t local[3]) {
    const gml_value *shape = gml_point_find(c->point, "shape");
    local[0] = gml_param_or(c, "WORKGROUP", gml_device_default_workgroup(c->device), 1, 4096);
    local[1] = local[2] = 1;
    if (!shape)
        return 1;
    const char *next = shape->text;
    for (uint32_t axis = 0; next && axis < 3; axis++) {
        char *end = NULL;
        unsigned long threads = strtoul(next, &end, 10);
        if (threads < 1 || threads > 1024)
            break;
        local[axis] = (uint32_t)threads;
        if (!*end && axis > 0)
            return axis + 1;
        next = *end == 'x' ? end + 1 : NULL;
    }
    gml_reject(c, "shape is %s, but must be like 16x16 or 8x8x4, with sides from 1 to 1024",
               gml_value_label(*shape).text);
    return 1;
}

/* The words as a line, or as nearly a square or a cube. Only the width can be odd, and the last rows fall short. */
static void choose_extent(uint32_t count, uint32_t axes, uint64_t extent[3]) {
    uint32_t side_bits = 0;
    while (axes > 1 && (uint64_t)count >> (axes * (side_bits + 1)))
        side_bits++;
    extent[0] = gml_ceil_div(count, 1ULL << (side_bits * (axes - 1)));
    for (uint32_t axis = 1; axis < axes; axis++)
        extent[axis] = 1ULL << side_bits;
}

/* With a factor and a term of 1, each multiply-add counts itself, exactly. */
static void count_rounds(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t rounds = *(const uint32_t *)in->args;
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = (float)((uint32_t)(first + i) % 1021 + rounds);
}

static void describe_job(gml_case *c, uint32_t count, gml_slot *slots) {
    uint32_t rounds = gml_param_or(c, "ROUNDS", 0, 1, 4096);
    if (rounds) {
        slots[0] = gml_output(
            c, gml_recipe(c, &(gml_array_desc){count, GML_F32, .make = count_rounds, .args = GML_BYTES(rounds)}));
        gml_work(c, &(gml_work_desc){.flops = 2ULL * rounds * count, .items = count, .ceiling = GML_CEILING_FP32});
        return;
    }
    const gml_array *words = gml_random(c, gml_seed(c, 0), count, GML_RANDOM_BITS);
    slots[0] = gml_input(c, words);
    slots[1] = gml_output(c, words);
    gml_work(c, &(gml_work_desc){.bytes = 8ULL * count, .items = count});
}

void gml_workload_mapping(gml_case *c) {
    uint32_t count = gml_count(c, 4);
    uint32_t local[3];
    uint32_t axes = read_shape(c, local);
    uint64_t extent[3] = {0};
    choose_extent(count, axes, extent);
    const push_constants push = {count,
                                 (uint32_t)extent[0],
                                 (uint32_t)extent[1],
                                 gml_param_or(c, "offset", 0, 0, UINT32_MAX) % count,
                                 .factor = 1,
                                 .term = 1};
    gml_dispatch_desc dispatch = {
        .threads = {extent[0], extent[1], extent[2]},
        .push = GML_BYTES(push),
        .macros = {{"AXES", axes}, {"LOCAL_X", local[0]}, {"LOCAL_Y", local[1]}, {"LOCAL_Z", local[2]}}};
    if (gml_param_or(c, "BY_COLUMN", 0, 0, 1)) {
        dispatch.threads[0] = extent[1];
        dispatch.threads[1] = extent[0];
    }
    dispatch.threads[0] = gml_ceil_div(dispatch.threads[0], gml_param_or(c, "PER_THREAD", 1, 1, 64));
    dispatch.groups[0] = gml_param_or(c, "workgroups", 0, 1, 1U << 24); /* whatever the count, for a loop */
    describe_job(c, count, dispatch.slots);
    gml_dispatch(c, &dispatch);
}
