/* Sorts keys, or keys with values. Values are all different, so the expected ones prove that the sort is stable. */
#include "primitives/primitives.h"
#include "workloads/pieces/order.h"
#include "workloads/workloads.h"

enum { RANDOM, SORTED, FEW_VALUES };

typedef struct input {
    uint32_t count, kind, key_bits, key_seed, value_seed;
    uint32_t spacing; /* of sorted keys */
} input;

/* bench/sort.cu gives CUB the same three kinds. */
static uint32_t key_at(const void *context, uint32_t index) {
    const input *in = context;
    uint32_t bits = gml_random_bits(in->key_seed, index);
    if (in->kind == SORTED)
        return index * in->spacing + gml_scale_below(bits, in->spacing);
    return in->kind == FEW_VALUES ? gml_random_bits(in->key_seed, bits >> 28) : bits;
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
                             .silent_period = gml_param_or(c, "SILENT_PERIOD", 0, 0, UINT16_MAX)};
}

void gml_workload_radix_sort(gml_case *c) {
    input in = {.count = gml_count(c, 4),
                .kind = GML_CHOICE(c, "keys", "random", "sorted", "few_values"),
                .key_bits = gml_param_or(c, "key_bits", 32, 1, 32),
                .key_seed = gml_seed(c, 0),
                .value_seed = gml_seed(c, 1)};
    in.spacing = UINT32_MAX / in.count;
    const gml_array *keys = in.kind == RANDOM
                                ? gml_random(c, in.key_seed, in.count, GML_RANDOM_BITS)
                                : gml_recipe(c, &(gml_array_desc){in.count, .make = make_keys, .args = GML_BYTES(in)});
    const gml_array *order =
        gml_recipe(c, &(gml_array_desc){in.count, .make = make_order, .whole = true, .args = GML_BYTES(in)});
    gml_array_desc sorted = {in.count, .make = make_keys, .args = GML_BYTES(in), .from = {order}};
    gml_sort_desc sort = {.keys = gml_input(c, keys), .count = in.count, .key_bits = in.key_bits};
    sort.sorted_keys = gml_output(c, gml_recipe(c, &sorted));
    bool pairs = gml_param_in(c, "PAIRS", 0, 1);
    if (pairs) {
        sorted.make = make_sorted_values;
        sort.values = gml_input(c, gml_random(c, in.value_seed, in.count, GML_RANDOM_BITS));
        sort.sorted_values = gml_output(c, gml_recipe(c, &sorted));
    }
    uint32_t digit_bits = gml_param_or(c, "digit_bits", 0, 1, 8);
    if (digit_bits)
        gml_append_multi_pass_sort(c, &sort, digit_bits);
    else
        gml_append_shaped_sort(c, &sort, shape_from_axes(c));
    gml_work(c, &(gml_work_desc){.bytes = (pairs ? 16ULL : 8ULL) * in.count, .items = in.count});
}
