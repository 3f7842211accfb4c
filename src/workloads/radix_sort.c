/* Sorts keys, or keys with values. Values are all different, so the expected ones prove that the sort is stable. */
#include "workloads/pieces/shares.h"
#include "workloads/pieces/sort.h"
#include "workloads/workloads.h"

#include "base/parallel.h"

#include <stdlib.h>

enum { RANDOM, SORTED, FEW_VALUES };

typedef struct input {
    uint32_t count, kind, key_bits, key_seed, value_seed;
    uint32_t spacing; /* of sorted keys */
} input;

/* bench/sort.cu gives CUB the same three kinds. */
static uint32_t key_at(const input *in, uint32_t index) {
    uint32_t bits = gml_random_bits(in->key_seed, index);
    if (in->kind == SORTED)
        return index * in->spacing + (uint32_t)(((uint64_t)bits * in->spacing) >> 32);
    return in->kind == FEW_VALUES ? gml_random_bits(in->key_seed, bits >> 28) : bits;
}

/* ---- The reference: the input's indices in sorted order. One pass deals them into buckets by the key's top bits,
   then each bucket is sorted while it sits in a core's cache. ---- */

#define BUCKET_BITS 10
#define DIGIT_BITS 11 /* two digits cover the rest */
#define PARTS 64

typedef struct ordering {
    input in;
    uint32_t *order;
    uint32_t next[PARTS][1 << BUCKET_BITS];
    bool counting;
} ordering;

static uint32_t deciding_bits(const input *in, uint32_t index) { return key_at(in, index) << (32 - in->key_bits); }

static void deal_parts(void *context, size_t first, size_t count) {
    ordering *job = context;
    const input in = job->in;
    for (size_t part = first; part < first + count; part++) {
        uint32_t end = (uint32_t)gml_share_start(part + 1, PARTS, in.count);
        for (uint32_t i = (uint32_t)gml_share_start(part, PARTS, in.count); i < end; i++) {
            uint32_t place = job->next[part][deciding_bits(&in, i) >> (32 - BUCKET_BITS)]++;
            if (!job->counting)
                job->order[place] = i;
        }
    }
}

static void sort_by_digit(input in, const uint32_t *from, uint32_t *to, uint32_t count, uint32_t shift) {
    uint32_t next[(1 << DIGIT_BITS) + 1] = {0};
    const uint32_t mask = (1 << DIGIT_BITS) - 1;
    for (uint32_t i = 0; i < count; i++)
        next[(deciding_bits(&in, from[i]) >> shift & mask) + 1]++;
    for (uint32_t digit = 0; digit < mask; digit++)
        next[digit + 1] += next[digit];
    for (uint32_t i = 0; i < count; i++)
        to[next[deciding_bits(&in, from[i]) >> shift & mask]++] = from[i];
}

static void sort_buckets(void *context, size_t first, size_t count) {
    const ordering *job = context;
    const input in = job->in;
    const uint32_t *ends = job->next[PARTS - 1];
    for (size_t bucket = first; bucket < first + count; bucket++) {
        uint32_t start = bucket ? ends[bucket - 1] : 0;
        uint32_t length = ends[bucket] - start;
        uint32_t *indices = job->order + start;
        uint32_t ordered = 1;
        while (ordered < length && deciding_bits(&in, indices[ordered - 1]) <= deciding_bits(&in, indices[ordered]))
            ordered++;
        if (ordered >= length)
            continue;
        uint32_t *spare = gml_allocate(length, sizeof *spare);
        sort_by_digit(in, indices, spare, length, 0);
        sort_by_digit(in, spare, indices, length, DIGIT_BITS);
        free(spare);
    }
}

static void make_order(const gml_ingredients *in, size_t first, size_t count, void *out) {
    ordering *job = gml_allocate(1, sizeof *job);
    job->in = *(const input *)in->args;
    job->order = out;
    job->counting = true;
    gml_parallel_for(PARTS, 1, deal_parts, job);
    uint32_t end = (uint32_t)(first + count);
    for (size_t bucket = 1 << BUCKET_BITS; bucket-- > 0;)
        for (size_t part = PARTS; part-- > 0;) {
            end -= job->next[part][bucket];
            job->next[part][bucket] = end;
        }
    job->counting = false;
    gml_parallel_for(PARTS, 1, deal_parts, job);
    gml_parallel_for(1 << BUCKET_BITS, 1, sort_buckets, job);
    free(job);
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
