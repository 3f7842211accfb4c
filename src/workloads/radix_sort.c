/* Sorts keys, or keys with values. Values are all different, so the expected ones prove that the sort is stable. */
#include "primitives/primitives.h"
#include "workloads/pieces/order.h"
#include "workloads/pieces/sort_keys.h"
#include "workloads/workloads.h"

typedef struct input {
    gml_sort_keys keys;
    uint32_t key_bits, value_seed;
} input;

static uint32_t key_at(const void *context, uint32_t index) {
    return gml_sort_key_at(((const input *)context)->keys, index);
}

static void make_order(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    gml_order_keys((gml_keys){key_at, in->args, (uint32_t)count, ((const input *)in->args)->key_bits}, out);
}

/* In the order that is given, else as they come. */
static void make_keys(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const input keys = *(const input *)in->args;
    const uint32_t *order = in->from[0];
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = key_at(&keys, order ? order[first + i] : (uint32_t)(first + i));
}

static void make_sorted_values(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t seed = ((const input *)in->args)->value_seed;
    const uint32_t *order = in->from[0];
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = gml_random_bits(seed, order[first + i]);
}

static gml_sweep_shape shape_from_axes(gml_case *c) {
    return (gml_sweep_shape){.workgroup = gml_param_or(c, "WORKGROUP", 0, 32, 1024),
                             .per_thread = gml_param_or(c, "PER_THREAD", 0, 1, 63),
                             .rounds = gml_param_or(c, "ROUNDS", 0, 1, 63),
                             .silent_period = gml_param_or(c, "SILENT_PERIOD", 0, 0, UINT16_MAX),
                             .subgroup_size = gml_param_or(c, "SUBGROUP_LANES", 0, 1, 128)};
}

void gml_workload_radix_sort(gml_case *c) {
    const input in = {{gml_seed(c, 0), gml_count(c, 4), GML_CHOICE(c, "keys", GML_SORT_KEY_NAMES)},
                      gml_param_or(c, "key_bits", 32, 1, 32),
                      gml_seed(c, 1)};
    const uint32_t count = in.keys.count;
    const gml_array *keys = in.keys.kind == GML_KEYS_RANDOM
                                ? gml_random(c, in.keys.seed, count, GML_RANDOM_BITS)
                                : gml_recipe(c, &(gml_array_desc){count, .make = make_keys, .args = GML_BYTES(in)});
    const gml_array *order =
        gml_recipe(c, &(gml_array_desc){count, .make = make_order, .whole = true, .args = GML_BYTES(in)});
    gml_array_desc sorted = {count, .make = make_keys, .args = GML_BYTES(in), .from = {order}};
    gml_sort_desc sort = {.keys = gml_input(c, keys), .count = count, .key_bits = in.key_bits};
    sort.sorted_keys = gml_output(c, gml_recipe(c, &sorted));
    bool pairs = gml_param_in(c, "PAIRS", 0, 1);
    if (pairs) {
        sorted.make = make_sorted_values;
        sort.values = gml_input(c, gml_random(c, in.value_seed, count, GML_RANDOM_BITS));
        sort.sorted_values = gml_output(c, gml_recipe(c, &sorted));
    }
    uint32_t digit_bits = gml_param_or(c, "digit_bits", 0, 1, 8);
    if (digit_bits)
        gml_append_multi_pass_sort(c, &sort, digit_bits);
    else if (gml_param_or(c, "onesweep", 0, 0, 1))
        gml_append_onesweep_sort(c, &sort, shape_from_axes(c));
    else
        gml_append_hybrid_sort(c, &sort,
                               &(gml_hybrid_options){shape_from_axes(c), gml_param_or(c, "any_count", 0, 0, 1),
                                                     gml_param_or(c, "always_by_buckets", 0, 0, 1),
                                                     .is_whole_case = true});
    gml_work(c, &(gml_work_desc){.bytes = (pairs ? 16ULL : 8ULL) * count, .items = count});
}
