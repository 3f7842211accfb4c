/* A weight is unit * step * q. Each block draws its unit and its step, and q runs from -8 to 7. The 4-bit format stores
   q, the 8-bit one step * q, and f16 all three, which take at most 11 bits. */
#include "workloads/matvec/data.h"

#include "workloads/pieces/halves.h"

#include <math.h>

#define DRAWS_PER_BLOCK 5
#define ACTIVATION_STREAM 0x80000000U

typedef struct format {
    gml_weights w;
    uint32_t bits, tile_rows;
} format;

typedef struct block {
    uint8_t nibbles[16]; /* q + 8, as Q4_0 has them */
    int32_t step;
    float unit;
} block;

static block draw_block(gml_weights w, uint32_t row, uint32_t index) {
    const uint32_t first = DRAWS_PER_BLOCK * (row * gml_row_blocks(w) + index);
    uint32_t draws[DRAWS_PER_BLOCK];
    for (uint32_t i = 0; i < DRAWS_PER_BLOCK; i++)
        draws[i] = gml_random_bits(w.seed, first + i);
    block b = {.step = 8 + (int32_t)(draws[4] & 7), .unit = (float)(8 + (draws[4] >> 3 & 7)) / 16384};
    memcpy(b.nibbles, draws, sizeof b.nibbles);
    return b;
}

static void unpack(const block *b, int32_t q[GML_BLOCK_WEIGHTS]) {
    for (size_t i = 0; i < 16; i++) {
        q[i] = (b->nibbles[i] & 15) - 8;
        q[i + 16] = (b->nibbles[i] >> 4) - 8;
    }
}

static uint16_t scale_of(const block *b, uint32_t bits) {
    return gml_exact_half(bits == 4 ? b->unit * (float)b->step : b->unit);
}

/* Writes 4 * bits bytes. */
static void encode(const block *b, uint32_t bits, void *out) {
    if (bits == 4) {
        memcpy(out, b->nibbles, sizeof b->nibbles);
        return;
    }
    int32_t q[GML_BLOCK_WEIGHTS];
    unpack(b, q);
    if (bits == 8) {
        int8_t bytes[GML_BLOCK_WEIGHTS];
        for (size_t i = 0; i < GML_BLOCK_WEIGHTS; i++)
            bytes[i] = (int8_t)(b->step * q[i]);
        memcpy(out, bytes, sizeof bytes);
        return;
    }
    uint16_t halves[GML_BLOCK_WEIGHTS];
    for (size_t i = 0; i < GML_BLOCK_WEIGHTS; i++)
        halves[i] = gml_exact_half(b->unit * (float)b->step * (float)q[i]);
    memcpy(out, halves, sizeof halves);
}

/* Of scales, and of blocks with theirs, an element is two, which makes whole words. */
static void make_inline(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const format f = *(const format *)in->args;
    const uint32_t blocks = gml_row_blocks(f.w);
    for (size_t i = 0; i < 2 * count; i++) {
        const uint32_t index = (uint32_t)(2 * first + i);
        const block b = draw_block(f.w, index / blocks, index % blocks);
        uint16_t *to = (uint16_t *)out + i * (1 + 2 * f.bits);
        to[0] = scale_of(&b, f.bits);
        encode(&b, f.bits, to + 1);
    }
}

static void make_scales(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const format f = *(const format *)in->args;
    const uint32_t blocks = gml_row_blocks(f.w);
    for (size_t i = 0; i < 2 * count; i++) {
        const uint32_t index = (uint32_t)(2 * first + i), in_tiles = index / f.tile_rows;
        const block b = draw_block(f.w, in_tiles / blocks * f.tile_rows + index % f.tile_rows, in_tiles % blocks);
        ((uint16_t *)out)[i] = scale_of(&b, f.bits);
    }
}

/* An element is one block of each of a tile's rows. */
static void make_words(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const format f = *(const format *)in->args;
    const uint32_t blocks = gml_row_blocks(f.w);
    for (size_t i = 0; i < count; i++) {
        const uint32_t tile = (uint32_t)(first + i) / blocks, index = (uint32_t)(first + i) % blocks;
        for (uint32_t r = 0; r < f.tile_rows; r++) {
            const block b = draw_block(f.w, tile * f.tile_rows + r, index);
            uint32_t words[16];
            encode(&b, f.bits, words);
            for (size_t j = 0; j < f.bits; j++)
                ((uint32_t *)out)[(i * f.bits + j) * f.tile_rows + r] = words[j];
        }
    }
}

static size_t stored_blocks(format f) { return gml_round_up(f.w.rows, f.tile_rows) * gml_row_blocks(f.w); }

const gml_array *gml_weights_inline(gml_case *c, gml_weights w, uint32_t bits) {
    const format f = {w, bits, 1};
    return gml_recipe(c, &(gml_array_desc){gml_ceil_div(stored_blocks(f), 2), .width = 1 + 2 * bits,
                                           .make = make_inline, .args = GML_BYTES(f)});
}

const gml_array *gml_weight_words(gml_case *c, gml_weights w, uint32_t bits, uint32_t tile_rows) {
    const format f = {w, bits, tile_rows};
    return gml_recipe(c, &(gml_array_desc){stored_blocks(f) / tile_rows, .width = tile_rows * bits, .make = make_words,
                                           .args = GML_BYTES(f)});
}

const gml_array *gml_weight_scales(gml_case *c, gml_weights w, uint32_t bits, uint32_t tile_rows) {
    const format f = {w, bits, tile_rows};
    return gml_recipe(c,
                      &(gml_array_desc){gml_ceil_div(stored_blocks(f), 2), .make = make_scales, .args = GML_BYTES(f)});
}

/* Bell-shaped, with a variance of 1. Being odd multiples of 1/1024, they never fall halfway between two 8-bit steps, so
   a device's inexact division rounds them as the host's does. */
static void make_activations(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_weights w = *(const gml_weights *)in->args;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = gml_random_bits(w.seed ^ ACTIVATION_STREAM, (uint32_t)(first + i));
        const int32_t sum = (int32_t)((bits & 1023) + (bits >> 10 & 1023) + (bits >> 20 & 1023));
        ((float *)out)[i] = first + i < w.columns ? (float)(2 * sum - 3 * 1023) / 1024 : 0;
    }
}

const gml_array *gml_activations(gml_case *c, gml_weights w) {
    return gml_recipe(c, &(gml_array_desc){(size_t)gml_row_blocks(w) * GML_BLOCK_WEIGHTS, GML_F32,
                                           .make = make_activations, .args = GML_BYTES(w)});
}

static void round_to_8_bits(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const float *x = in->from[0];
    for (size_t i = first; i < first + count; i++) {
        float peak = 0; /* GCC 12 for arm64 crashes on a maximum that widens to double */
        for (size_t j = 0; j < GML_BLOCK_WEIGHTS; j++)
            peak = fmaxf(peak, fabsf(x[i - i % GML_BLOCK_WEIGHTS + j]));
        ((float *)out)[i - first] = (float)(round(x[i] * 127.0 / peak) * peak / 127);
    }
}

static void multiply(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_weights w = *(const gml_weights *)in->args;
    for (size_t row = 0; row < count; row++) {
        double columns[GML_BLOCK_WEIGHTS] = {0}, sum = 0;
        for (uint32_t index = 0; index < gml_row_blocks(w); index++) {
            const block b = draw_block(w, (uint32_t)(first + row), index);
            const float *x = (const float *)in->from[0] + (size_t)index * GML_BLOCK_WEIGHTS;
            int32_t q[GML_BLOCK_WEIGHTS];
            unpack(&b, q);
            for (size_t i = 0; i < GML_BLOCK_WEIGHTS; i++)
                columns[i] += b.unit * (float)b.step * (float)q[i] * x[i];
        }
        for (size_t i = 0; i < GML_BLOCK_WEIGHTS; i++)
            sum += columns[i];
        ((float *)out)[row] = (float)sum;
    }
}

const gml_array *gml_matvec_product(gml_case *c, gml_weights w, bool integer_activations) {
    const gml_array *x = gml_activations(c, w);
    if (integer_activations)
        x = gml_recipe(c, &(gml_array_desc){x->desc.count, GML_F32, .make = round_to_8_bits, .from = {x}});
    return gml_recipe(c, &(gml_array_desc){w.rows, GML_F32, .make = multiply, .args = GML_BYTES(w), .from = {x}});
}
