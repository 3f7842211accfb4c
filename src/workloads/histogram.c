/* Counts the bytes of a buffer of words into 256 bins. */
#include "primitives/primitives.h"
#include "workloads/pieces/words.h"
#include "workloads/workloads.h"

#define BINS GML_HISTOGRAM_BINS
#define BLOCKS_A_PART 128 /* of the reference */

static void count_parts(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_words words = *(const gml_words *)in->args;
    uint32_t block[GML_BLOCK_WORDS];
    for (size_t part = 0; part < count; part++) {
        uint32_t bins[4][BINS] = {{0}}; /* one set a byte, or equal bytes would wait for each other */
        size_t start = (first + part) * BLOCKS_A_PART;
        for (size_t b = start; b < GML_MIN(start + BLOCKS_A_PART, gml_block_count(words)); b++) {
            uint32_t length = gml_read_block(words, b, block);
            for (uint32_t i = 0; i < length; i++)
                for (uint32_t byte = 0; byte < 4; byte++)
                    bins[byte][block[i] >> 8 * byte & 255]++;
        }
        for (size_t bin = 0; bin < BINS; bin++)
            ((uint32_t *)out)[part * BINS + bin] = bins[0][bin] + bins[1][bin] + bins[2][bin] + bins[3][bin];
    }
}

void gml_workload_histogram(gml_case *c) {
    const gml_words words = gml_words_of(c);
    size_t parts = gml_ceil_div(gml_block_count(words), BLOCKS_A_PART);
    const gml_array *counts =
        gml_recipe(c, &(gml_array_desc){parts, .width = BINS, .make = count_parts, .args = GML_BYTES(words)});
    gml_slot in = gml_words_input(c, words);
    gml_slot bins = gml_output(c, gml_column_sums(c, counts));

    if (gml_param_or(c, "strides_over_tiles", 0, 0, 1)) {
        gml_append_shaped_histogram(c, in, bins, words.count);
    } else {
        uint64_t threads = gml_ceil_div(words.count, gml_param_or(c, "PER_THREAD", 1, 1, 1024));
        gml_append_clear(c, bins);
        gml_dispatch(c,
                     &(gml_dispatch_desc){.slots = {in, bins}, .threads = {threads}, .push = GML_BYTES(words.count)});
    }
    gml_work(c,
             &(gml_work_desc){.bytes = 4ULL * words.count, .items = 4ULL * words.count, .ceiling = GML_CEILING_READ});
}
