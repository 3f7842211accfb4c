/* One pass deals the indices into buckets by their keys' top bits, then each bucket is sorted while it sits in a
   core's cache. A bucket with a large share of the keys is dealt again, so that every core has work. */
#include "workloads/pieces/order.h"

#include "base/arena.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "workloads/pieces/shares.h"

#include <stdlib.h>
#include <string.h>

#define BUCKET_BITS 10
#define DIGIT_BITS 11 /* two digits cover the rest */
#define PARTS 64
#define LEAST_LARGE_BUCKET (1U << 16)

typedef struct ordering {
    gml_keys keys;
    const uint32_t *from; /* the indices to deal; NULL for all */
    uint32_t *order;
    uint32_t count;
    uint32_t shared_bits; /* at the top of their keys */
    uint32_t next[PARTS][1 << BUCKET_BITS];
    bool counting;
} ordering;

typedef struct keyed_index {
    uint32_t key, index;
} keyed_index;

static uint32_t deciding_bits(gml_keys keys, uint32_t index) {
    return keys.at(keys.context, index) << (32 - keys.bits);
}

static void deal_parts(void *context, size_t first, size_t count) {
    ordering *job = context;
    const gml_keys keys = job->keys;
    for (size_t part = first; part < first + count; part++) {
        uint32_t end = (uint32_t)gml_share_start(part + 1, PARTS, job->count);
        for (uint32_t i = (uint32_t)gml_share_start(part, PARTS, job->count); i < end; i++) {
            uint32_t index = job->from ? job->from[i] : i;
            uint32_t place = job->next[part][deciding_bits(keys, index) << job->shared_bits >> (32 - BUCKET_BITS)]++;
            if (!job->counting)
                job->order[place] = index;
        }
    }
}

static void sort_by_digit(const keyed_index *from, keyed_index *to, uint32_t count, uint32_t shift) {
    uint32_t next[(1 << DIGIT_BITS) + 1] = {0};
    const uint32_t mask = (1 << DIGIT_BITS) - 1;
    for (uint32_t i = 0; i < count; i++)
        next[(from[i].key >> shift & mask) + 1]++;
    for (uint32_t digit = 0; digit < mask; digit++)
        next[digit + 1] += next[digit];
    for (uint32_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & mask]++] = from[i];
}

static bool is_ordered(gml_keys keys, const uint32_t *indices, uint32_t count) {
    for (uint32_t i = 0, highest = 0; i < count; i++) {
        uint32_t key = deciding_bits(keys, indices[i]);
        if (key < highest)
            return false;
        highest = key;
    }
    return true;
}

static bool is_large(const ordering *job, uint32_t length) {
    return length > GML_MAX(LEAST_LARGE_BUCKET, job->keys.count / PARTS) && job->shared_bits < 2 * BUCKET_BITS;
}

static void sort_buckets(void *context, size_t first, size_t count) {
    const ordering *job = context;
    const uint32_t *ends = job->next[PARTS - 1];
    for (size_t bucket = first; bucket < first + count; bucket++) {
        uint32_t start = bucket ? ends[bucket - 1] : 0;
        uint32_t length = ends[bucket] - start;
        uint32_t *indices = job->order + start;
        if (is_large(job, length) || is_ordered(job->keys, indices, length))
            continue;
        keyed_index *items = gml_allocate(length, 2 * sizeof *items);
        for (uint32_t i = 0; i < length; i++)
            items[i] = (keyed_index){deciding_bits(job->keys, indices[i]), indices[i]};
        sort_by_digit(items, items + length, length, 0);
        sort_by_digit(items + length, items, length, DIGIT_BITS);
        for (uint32_t i = 0; i < length; i++)
            indices[i] = items[i].index;
        free(items);
    }
}

static void order_indices(gml_keys keys, const uint32_t *from, uint32_t *order, uint32_t count, uint32_t shared_bits) {
    ordering *job = gml_allocate(1, sizeof *job);
    job->keys = keys;
    job->from = from;
    job->order = order;
    job->count = count;
    job->shared_bits = shared_bits;
    job->counting = true;
    gml_parallel_for(PARTS, 1, deal_parts, job);
    uint32_t end = count;
    for (size_t bucket = 1 << BUCKET_BITS; bucket-- > 0;)
        for (size_t part = PARTS; part-- > 0;) {
            end -= job->next[part][bucket];
            job->next[part][bucket] = end;
        }
    job->counting = false;
    gml_parallel_for(PARTS, 1, deal_parts, job);
    gml_parallel_for(1 << BUCKET_BITS, 1, sort_buckets, job);
    for (uint32_t bucket = 0, start = 0; bucket < 1 << BUCKET_BITS; start = job->next[PARTS - 1][bucket++]) {
        const uint32_t length = job->next[PARTS - 1][bucket] - start;
        if (!is_large(job, length))
            continue;
        uint32_t *indices = gml_allocate(length, sizeof *indices);
        memcpy(indices, order + start, length * sizeof *indices);
        order_indices(keys, indices, order + start, length, shared_bits + BUCKET_BITS);
        free(indices);
    }
    free(job);
}

void gml_order_keys(gml_keys keys, uint32_t *order) { order_indices(keys, NULL, order, keys.count, 0); }
