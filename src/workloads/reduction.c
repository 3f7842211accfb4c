/* One sum for a whole buffer. Floats are drawn from {-1, 0, 1}, so that every order of adding gives the same bits. */
#include "primitives/primitives.h"
#include "workloads/pieces/words.h"
#include "workloads/workloads.h"

enum { ATOMICS, LEVELS, TUNED };

static void sum_signs(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_words words = *(const gml_words *)in->args;
    for (size_t b = 0; b < count; b++) {
        uint32_t start = (uint32_t)(first + b) * GML_BLOCK_WORDS;
        uint32_t end = GML_MIN(words.count, start + GML_BLOCK_WORDS);
        int32_t sum = 0;
        for (uint32_t i = start; i < end; i++)
            sum += (int32_t)gml_random_sign(words.seed, i);
        ((int32_t *)out)[b] = sum;
    }
}

static void convert_to_float(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = (float)((const int32_t *)in->from[0])[first + i];
}

static const gml_array *float_total(gml_case *c, gml_words words) {
    const gml_array *sums =
        gml_recipe(c, &(gml_array_desc){gml_block_count(words), GML_I32, .make = sum_signs, .args = GML_BYTES(words)});
    return gml_recipe(c, &(gml_array_desc){1, GML_F32, .make = convert_to_float, .from = {gml_column_sums(c, sums)}});
}

static void append_atomics(gml_case *c, gml_slot in, gml_slot result, uint32_t count) {
    const uint32_t push[] = {count, 0};
    gml_fill(c, result, 0);
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, result}, .threads = {count}, .push = GML_BYTES(push)});
}

static gml_candidate shape_of(gml_case *c, uint32_t count, bool tuned) {
    if (!tuned)
        return (gml_candidate){{gml_device_default_workgroup(c->device)}, c->device->subgroup_size};
    return gml_fit(
        c,
        &(gml_candidates){
            NULL,
            {"WORKGROUP", "PER_THREAD"},
            {{{gml_workgroup_up_to(c->device, 1024), 8}}, {{512, 16}}, {{256, 16}}, {{256, 32}, 32}, {{256, 16}, 16}},
            4ULL * count});
}

/* Each dispatch leaves one sum a workgroup to the next. The tuned kernel's workgroups take several tiles each, so that
   their sums fit one tile and two dispatches always do. */
static void append_levels(gml_case *c, gml_slot in, gml_slot result, uint32_t count, bool tuned) {
    const gml_candidate shape = shape_of(c, count, tuned);
    const uint32_t workgroup = gml_power_of_two(c, "WORKGROUP", gml_workgroup_or(c, shape.values[0], 2));
    const bool *has = c->device->has;
    const bool can_add_in_subgroups = has[GML_FEATURE_FIXED_SUBGROUPS] && has[GML_FEATURE_SUBGROUP_ARITHMETIC];
    if (gml_param_or(c, "needs_fixed_subgroups", 0, 0, 1) || (tuned && can_add_in_subgroups))
        gml_require_subgroups_of(c, workgroup, shape.subgroup_size);
    if (tuned && !can_add_in_subgroups)
        gml_fall_back(c, "a tree in shared memory");
    uint32_t per_thread = tuned ? gml_vector_words(c, shape.values[1]) : gml_param_in(c, "PER_THREAD", 1, 256);
    uint32_t tile_words = workgroup * per_thread;
    while (in.id != result.id) {
        uint32_t tiles = (uint32_t)gml_ceil_div(count, tile_words);
        uint32_t groups = tuned ? GML_MIN(tiles, tile_words) : tiles;
        const uint32_t push[] = {count, groups};
        gml_slot out = groups == 1 ? result : gml_scratch(c, 4ULL * groups);
        gml_dispatch_desc level = {.slots = {in, out},
                                   .groups = {groups},
                                   .push = GML_BYTES(push),
                                   .macros = {{"WORKGROUP", workgroup}, {"PER_THREAD", per_thread}}};
        gml_pin_subgroups(c, &level, shape.subgroup_size);
        gml_dispatch(c, &level);
        in = out;
        count = groups;
    }
}

void gml_workload_reduction(gml_case *c) {
    const gml_words words = gml_words_of(c);
    bool floats = GML_CHOICE(c, "TYPE", "u32", "f32");
    if (floats && words.distribution != GML_UNIFORM)
        gml_reject(c, "only u32 sums take another 'data' than uniform");
    gml_slot in =
        floats ? gml_input(c, gml_random(c, words.seed, words.count, GML_RANDOM_SIGNS)) : gml_words_input(c, words);
    gml_slot result = gml_output(c, floats ? float_total(c, words) : gml_column_sums(c, gml_block_sums(c, words)));

    uint32_t method = GML_CHOICE(c, "method", "atomics", "levels", "tuned");
    if (method == ATOMICS)
        append_atomics(c, in, result, words.count);
    else
        append_levels(c, in, result, words.count, method == TUNED);
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * words.count, .items = words.count, .ceiling = GML_CEILING_READ});
}
