/* Each output is the sum of 2 * RADIUS + 1 neighbouring words. The input carries its own border. A workgroup
   makes `tile` outputs, PER_THREAD to a thread. With `in_vectors`, both buffers are also bound as vectors. */
#include "primitives/primitives.h"
#include "workloads/workloads.h"

#define WIDEST_IN_REGISTERS 33 /* of a window, in words */

typedef struct window {
    uint32_t seed, width;
} window;

static void slide_window(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const window w = *(const window *)in->args;
    uint32_t *sums = out;
    uint32_t seed = w.seed + (uint32_t)first;
    /* The differences first, which vectorise; then their running sum. */
    for (uint32_t i = 1; i < (uint32_t)count; i++)
        sums[i] = gml_random_bits(seed, i + w.width - 1) - gml_random_bits(seed, i - 1);
    sums[0] = 0;
    for (uint32_t i = 0; i < w.width; i++)
        sums[0] += gml_random_bits(seed, i);
    for (size_t i = 1; i < count; i++)
        sums[i] += sums[i - 1];
}

void gml_workload_stencil(gml_case *c) {
    const window w = {gml_seed(c, 0), 2 * gml_param_in(c, "RADIUS", 0, 1024) + 1};
    uint32_t words = gml_count(c, 4);
    if (words < w.width) {
        gml_skip(c, "the size holds no window of %u words", w.width);
        return;
    }
    uint32_t count = words - (w.width - 1);
    gml_slot in = gml_input(c, gml_random(c, w.seed, words, GML_RANDOM_BITS));
    gml_slot out = gml_output(c, gml_recipe(c, &(gml_array_desc){count, .make = slide_window, .args = GML_BYTES(w)}));
    uint32_t workgroup = gml_workgroup_or(c, gml_device_default_workgroup(c->device), 1);
    uint32_t per_thread = gml_param_or(c, "PER_THREAD", 1, 1, 64);
    uint32_t tile = gml_param_or(c, "tile", per_thread * workgroup, per_thread, 1U << 20);
    if (tile % per_thread)
        gml_reject(c, "a tile of %u outputs is no multiple of PER_THREAD, which is %u", tile, per_thread);
    gml_dispatch_desc sums = {.slots = {in, out},
                              .threads = {gml_ceil_div(count, per_thread)},
                              .push = GML_BYTES(count),
                              .macros = {{"PER_THREAD", per_thread}, {"WORKGROUP", tile / per_thread}}};
    if (gml_param_or(c, "in_vectors", 0, 0, 1)) {
        gml_multiple_of_4(c, "PER_THREAD", per_thread);
        sums.slots[2] = in;
        sums.slots[3] = out;
        gml_define(c, &sums, "SHARES_SUMS", w.width > WIDEST_IN_REGISTERS);
    }
    gml_dispatch(c, &sums);
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * words + 4ULL * count, .items = count});
}
