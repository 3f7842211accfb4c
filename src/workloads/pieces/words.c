#include "workloads/pieces/words.h"

#include <string.h>

gml_words gml_words_of(gml_case *c) {
    bool chosen = gml_point_find(c->point, "data") != NULL;
    return (gml_words){gml_seed(c, 0), gml_count(c, 4),
                       chosen ? GML_CHOICE(c, "data", GML_DISTRIBUTION_NAMES) : GML_UNIFORM};
}

static void write_words(gml_words words, uint32_t first, uint32_t count, uint32_t *out) {
    if (words.distribution == GML_UNIFORM) /* apart, so that it vectorises */
        for (uint32_t i = 0; i < count; i++)
            out[i] = gml_random_bits(words.seed, first + i);
    else
        for (uint32_t i = 0; i < count; i++)
            out[i] = gml_word_at(words, first + i);
}

static void make_words(const gml_ingredients *in, size_t first, size_t count, void *out) {
    write_words(*(const gml_words *)in->args, (uint32_t)first, (uint32_t)count, out);
}

gml_slot gml_words_input(gml_case *c, gml_words words) {
    if (words.distribution == GML_UNIFORM)
        return gml_input(c, gml_random(c, words.seed, words.count, GML_RANDOM_BITS));
    return gml_input(c, gml_recipe(c, &(gml_array_desc){words.count, .make = make_words, .args = GML_BYTES(words)}));
}

uint32_t gml_read_block(gml_words words, size_t block, uint32_t out[GML_BLOCK_WORDS]) {
    uint32_t first = (uint32_t)block * GML_BLOCK_WORDS;
    uint32_t length = GML_MIN(GML_BLOCK_WORDS, words.count - first);
    write_words(words, first, length, out);
    return length;
}

static void sum_blocks(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t block[GML_BLOCK_WORDS];
    for (size_t b = 0; b < count; b++) {
        uint32_t length = gml_read_block(*(const gml_words *)in->args, first + b, block);
        uint32_t sum = 0;
        for (uint32_t i = 0; i < length; i++)
            sum += block[i];
        ((uint32_t *)out)[b] = sum;
    }
}

const gml_array *gml_block_sums(gml_case *c, gml_words words) {
    return gml_recipe(c, &(gml_array_desc){gml_block_count(words), .make = sum_blocks, .args = GML_BYTES(words)});
}

static void accumulate(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const uint32_t *values = in->from[0];
    uint32_t *sums = out;
    sums[0] = 0;
    for (size_t i = 1; i < count; i++)
        sums[i] = sums[i - 1] + values[i - 1];
}

const gml_array *gml_running_sums(gml_case *c, const gml_array *values) {
    return gml_recipe(c,
                      &(gml_array_desc){values->desc.count + 1, .make = accumulate, .whole = true, .from = {values}});
}

static void sum_columns(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const uint32_t *rows = in->from[0];
    uint32_t *sums = memset(out, 0, count * sizeof *sums);
    for (size_t row = 0; row < in->from_count[0]; row++)
        for (size_t column = 0; column < count; column++)
            sums[column] += rows[row * count + column];
}

const gml_array *gml_column_sums(gml_case *c, const gml_array *rows) {
    return gml_recipe(c,
                      &(gml_array_desc){rows->element_bytes / 4, .make = sum_columns, .whole = true, .from = {rows}});
}
