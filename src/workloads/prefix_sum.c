/* The exclusive prefix sum of a whole buffer. */
#include "primitives/primitives.h"
#include "workloads/pieces/words.h"
#include "workloads/workloads.h"

enum { SCAN_THEN_ADD, REDUCE_THEN_SCAN, SINGLE_PASS };

static void scan_on_cpu(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t block[GML_BLOCK_WORDS];
    size_t end = first + count;
    for (size_t b = first / GML_BLOCK_WORDS; b * GML_BLOCK_WORDS < end; b++) {
        uint32_t length = gml_read_block(*(const gml_words *)in->args, b, block);
        uint32_t sum = ((const uint32_t *)in->from[0])[b];
        for (size_t i = 0, index = b * GML_BLOCK_WORDS; i < length && index < end; i++, index++) {
            if (index >= first)
                ((uint32_t *)out)[index - first] = sum;
            sum += block[i];
        }
    }
}

void gml_workload_prefix_sum(gml_case *c) {
    const gml_words words = gml_words_of(c);
    const gml_array *block_starts = gml_running_sums(c, gml_block_sums(c, words));
    gml_slot in = gml_words_input(c, words);
    gml_slot out = gml_output(c, gml_recipe(c, &(gml_array_desc){words.count, .make = scan_on_cpu,
                                                                 .args = GML_BYTES(words), .from = {block_starts}}));

    uint32_t method = GML_CHOICE(c, "method", "scan_then_add", "reduce_then_scan", "single_pass");
    if (gml_param_or(c, "needs_fixed_subgroups", 0, 0, 1))
        gml_require(c, GML_FEATURE_FIXED_SUBGROUPS);
    if (method == SINGLE_PASS)
        gml_append_shaped_scan(c, in, out, words.count);
    else
        gml_append_scan_levels(
            c, in, out, words.count,
            (gml_scan_levels){c->point->shader, gml_param_in(c, "PER_THREAD", 1, 64), method == REDUCE_THEN_SCAN});

    gml_work(c, &(gml_work_desc){.bytes = 8ULL * words.count, .items = words.count});
    static const double moved_per_word[] = {[SCAN_THEN_ADD] = 16, [REDUCE_THEN_SCAN] = 12, [SINGLE_PASS] = 8};
    bool falls_back = method == SINGLE_PASS && !gml_can_look_back(c->device);
    gml_metric(c, "traffic_bytes", moved_per_word[falls_back ? REDUCE_THEN_SCAN : method] * words.count);
}
