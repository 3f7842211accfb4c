/* Scores have a standard deviation of 2, and are exact in floats in any order of adding. The last column shifts each
   head's by 136 up or down, so a kernel that does not subtract their peak overflows or underflows. */
#include "workloads/attention/data.h"

#include "workloads/pieces/halves.h"

#include "../../../shaders/include/shuffle.h"

#include <math.h>

#define LAST (GML_HEAD_WIDTH - 1)
#define LAST_KEY 32.0F
#define LAST_QUERY 48.0F
#define SHARING_HEADS (GML_QUERY_HEADS / GML_KV_HEADS)
#define QUERY_WORDS (GML_QUERY_HEADS * GML_HEAD_WIDTH / 2)
#define CHUNK_TOKENS 256 /* of the reference's parallel work */
#define SHUFFLE_ROUNDS 3

typedef enum tensor { KEYS, VALUES, QUERIES } tensor;

typedef struct stored {
    gml_kv_cache cache;
    uint32_t tensor;
} stored;

static void draw_row(uint32_t seed, tensor which, uint32_t token, uint32_t head, float row[GML_HEAD_WIDTH]) {
    const uint32_t stream = gml_mix(seed + which), first = (token * GML_KV_HEADS + head) * (GML_HEAD_WIDTH / 4);
    const float unit = (const float[]){[KEYS] = 1.0F / 64, [VALUES] = 1, [QUERIES] = 1.0F / 32}[which];
    uint32_t words[GML_HEAD_WIDTH / 4];
    int8_t bytes[GML_HEAD_WIDTH];
    for (uint32_t i = 0; i < GML_COUNT(words); i++)
        words[i] = gml_random_bits(stream, first + i);
    memcpy(bytes, words, sizeof bytes);
    for (size_t i = 0; i < GML_HEAD_WIDTH; i++)
        row[i] = unit * (float)bytes[i];
    if (which == KEYS)
        row[LAST] = LAST_KEY + (float)(words[LAST / 4] >> 29) / 32;
    if (which == QUERIES) {
        for (size_t i = 0; i < LAST; i++)
            row[i] = truncf(0.75F * (float)bytes[i]) * unit;
        row[LAST] = head % 3 ? LAST_QUERY : -LAST_QUERY;
    }
}

static uint32_t page_count(gml_kv_cache cache) {
    return (uint32_t)gml_ceil_div(cache.sequence.tokens, cache.page_tokens);
}

/* Which page of the sequence a place in memory holds. */
static uint32_t page_at(gml_kv_cache cache, uint32_t place) {
    const uint32_t pages = page_count(cache);
    return gml_shuffle_below(place, pages, gml_bits_for(pages), cache.sequence.seed, SHUFFLE_ROUNDS);
}

static void make_request(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const gml_kv_cache cache = *(const gml_kv_cache *)in->args;
    for (uint32_t head = 0; head < GML_QUERY_HEADS; head++) {
        float row[GML_HEAD_WIDTH];
        draw_row(cache.sequence.seed, QUERIES, 0, head, row);
        for (size_t i = 0; i < GML_HEAD_WIDTH; i++)
            ((uint16_t *)out)[(size_t)head * GML_HEAD_WIDTH + i] = gml_exact_half(row[i]);
    }
    for (uint32_t place = 0; place < count - QUERY_WORDS; place++)
        ((uint32_t *)out)[QUERY_WORDS + (cache.layout == GML_PAGED ? page_at(cache, place) : 0)] = place;
}

const gml_array *gml_attention_request(gml_case *c, gml_kv_cache cache) {
    return gml_recipe(c, &(gml_array_desc){QUERY_WORDS + (cache.layout == GML_PAGED ? page_count(cache) : 1),
                                           .make = make_request, .whole = true, .args = GML_BYTES(cache)});
}

static void draw_stored_row(stored s, uint32_t index, float row[GML_HEAD_WIDTH]) {
    const uint32_t tokens = s.cache.sequence.tokens, run = s.cache.page_tokens;
    uint32_t token = index / GML_KV_HEADS, head = index % GML_KV_HEADS;
    if (s.cache.layout == GML_HEAD_MAJOR) {
        token = index % tokens;
        head = index / tokens;
    } else if (s.cache.layout == GML_PAGED) {
        token = page_at(s.cache, index / run / GML_KV_HEADS) * run + index % run;
        head = index / run % GML_KV_HEADS;
    }
    draw_row(s.cache.sequence.seed, s.tensor, token, head, row);
}

/* An element is as many rows as there are heads. */
static void make_cache(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const stored s = *(const stored *)in->args;
    const bool interleaves = s.cache.layout == GML_HEADS_INTERLEAVED;
    for (size_t i = 0; i < count; i++)
        for (size_t r = 0; r < GML_KV_HEADS; r++) {
            float row[GML_HEAD_WIDTH];
            uint16_t halves[GML_HEAD_WIDTH], *element = (uint16_t *)out + i * GML_KV_HEADS * GML_HEAD_WIDTH;
            draw_stored_row(s, (uint32_t)((first + i) * GML_KV_HEADS + r), row);
            for (size_t j = 0; j < GML_HEAD_WIDTH; j++)
                halves[j] = gml_exact_half(row[j]);
            for (size_t v = 0; v < GML_HEAD_VECTORS; v++)
                memcpy(element + 8 * (interleaves ? v * GML_KV_HEADS + r : r * GML_HEAD_VECTORS + v), halves + 8 * v,
                       16);
        }
}

static const gml_array *cache_array(gml_case *c, gml_kv_cache cache, tensor which) {
    const stored s = {cache, which};
    return gml_recipe(c, &(gml_array_desc){(size_t)page_count(cache) * cache.page_tokens, GML_F16,
                                           GML_KV_HEADS * GML_HEAD_WIDTH, make_cache, .args = GML_BYTES(s)});
}

const gml_array *gml_attention_keys(gml_case *c, gml_kv_cache cache) { return cache_array(c, cache, KEYS); }

const gml_array *gml_attention_values(gml_case *c, gml_kv_cache cache) { return cache_array(c, cache, VALUES); }

/* Doubles hold exp(136) and exp(-136), so the reference needs no peak. */
typedef struct chunk_sums {
    double values[GML_HEAD_WIDTH], weights;
} chunk_sums;

static double weight_of(const float *query, const float *key) {
    float lanes[8] = {0};
    double score = 0;
    for (size_t i = 0; i < GML_HEAD_WIDTH; i += 8)
        for (size_t j = 0; j < 8; j++)
            lanes[j] += query[i + j] * key[i + j];
    for (size_t j = 0; j < 8; j++)
        score += lanes[j];
    return exp(score / sqrt(GML_HEAD_WIDTH));
}

/* An element is one query head's sums over a chunk. Those that share keys and values are made together. */
static void sum_chunks(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sequence s = *(const gml_sequence *)in->args;
    memset(out, 0, count * sizeof(chunk_sums));
    for (size_t done = 0, heads = 0; done < count; done += heads) {
        const uint32_t head = (uint32_t)((first + done) % GML_QUERY_HEADS);
        const uint32_t start = (uint32_t)((first + done) / GML_QUERY_HEADS) * CHUNK_TOKENS;
        heads = GML_MIN(count - done, SHARING_HEADS - head % SHARING_HEADS);
        float queries[SHARING_HEADS][GML_HEAD_WIDTH], key[GML_HEAD_WIDTH], value[GML_HEAD_WIDTH];
        for (uint32_t h = 0; h < heads; h++)
            draw_row(s.seed, QUERIES, 0, head + h, queries[h]);
        for (uint32_t token = start; token < GML_MIN(s.tokens, start + CHUNK_TOKENS); token++) {
            draw_row(s.seed, KEYS, token, head / SHARING_HEADS, key);
            draw_row(s.seed, VALUES, token, head / SHARING_HEADS, value);
            for (size_t h = 0; h < heads; h++) {
                chunk_sums *sums = (chunk_sums *)out + done + h;
                const double weight = weight_of(queries[h], key);
                sums->weights += weight;
                for (size_t i = 0; i < GML_HEAD_WIDTH; i++)
                    sums->values[i] += weight * value[i];
            }
        }
    }
}

static void join_chunks(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const chunk_sums *sums = in->from[0];
    for (size_t i = first; i < first + count; i++) {
        double value = 0, weights = 0;
        for (size_t j = i / GML_HEAD_WIDTH; j < in->from_count[0]; j += GML_QUERY_HEADS) {
            value += sums[j].values[i % GML_HEAD_WIDTH];
            weights += sums[j].weights;
        }
        ((float *)out)[i - first] = (float)(value / weights);
    }
}

const gml_array *gml_attention_result(gml_case *c, gml_sequence sequence) {
    const gml_array *sums =
        gml_recipe(c, &(gml_array_desc){gml_ceil_div(sequence.tokens, CHUNK_TOKENS) * GML_QUERY_HEADS, GML_F64,
                                        GML_HEAD_WIDTH + 1, sum_chunks, .args = GML_BYTES(sequence)});
    return gml_recipe(
        c, &(gml_array_desc){(size_t)GML_QUERY_HEADS * GML_HEAD_WIDTH, GML_F32, .make = join_chunks, .from = {sums}});
}
