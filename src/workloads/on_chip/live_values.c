/* Threads that hold LIVE values in registers, with or without loads to wait for. */
#include "workloads/on_chip/kernels.h"

#include "primitives/primitives.h"

#define MOST_LOADS 256 /* a thread; the size holds that many for each */

typedef struct pressure {
    uint32_t count, seed, passes, loads, factor, live;
} pressure;

static void update_values(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const pressure p = *(const pressure *)in->args;
    const uint32_t last = p.live - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t values[GML_UPDATES] = {0};
        uint32_t x = gml_first_word(p.seed, (uint32_t)(first + i));
        for (uint32_t k = 0; k < GML_UPDATES; k++)
            values[k & last] = x = x * p.factor + 1;
        for (uint32_t k = 0; k < p.passes * GML_UPDATES; k++)
            values[k & last] = values[k & last] * p.factor + values[(k + 1) & last];
        for (uint32_t k = 0; k < GML_UPDATES; k++)
            x = x * p.factor + values[k & last];
        ((uint32_t *)out)[i] = x;
    }
}

static void add_loaded_words(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const pressure p = *(const pressure *)in->args;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = ((const uint32_t *)in->from[0])[(first + i) % GML_THREAD_PERIOD];
    for (uint32_t load = 0; load < p.passes * p.loads; load++)
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            ((uint32_t *)out)[i] += gml_random_bits(p.seed, load * p.count + (uint32_t)first + i);
}

void gml_describe_live_values(gml_case *c) {
    pressure p = {gml_count(c, 4ULL * MOST_LOADS), gml_seed(c, 0), .factor = GML_FACTOR_A};
    p.passes = gml_param_in(c, "passes", 1, 32);
    p.loads = gml_param_in(c, "loads", 0, MOST_LOADS / p.passes);
    p.live = gml_power_of_two(c, "LIVE", gml_param_in(c, "LIVE", 2, GML_UPDATES));
    uint64_t words = (uint64_t)p.count * p.passes * p.loads;
    const gml_array *period = gml_first_period(c, p.count, update_values, (gml_bytes)GML_BYTES(p));
    gml_slot in = gml_input(c, gml_random(c, p.seed, GML_MAX(words, 1), GML_RANDOM_BITS));
    gml_slot out = gml_output(
        c, gml_recipe(c, &(gml_array_desc){p.count, .make = add_loaded_words, .args = GML_BYTES(p), .from = {period}}));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out, in}, .threads = {p.count}, .push = GML_BYTES(p)});
    gml_work(c, &(gml_work_desc){.bytes = 4 * words,
                                 .items = (uint64_t)p.count * (p.passes + 2) * GML_UPDATES,
                                 .ceiling = words ? GML_CEILING_READ : GML_CEILING_NONE});
}
