#include "measure/pool.h"

#include <stdlib.h>

typedef struct gml_pooled_buffer {
    gml_buffer *buffer;
    uint64_t capacity, content, last_use;
    gml_placement placement;
    bool lent;
} pooled;

/* Eight sizes to a doubling, so that similar requests share a buffer. */
static uint64_t capacity_for(const gml_device *device, uint64_t bytes) {
    uint64_t rounded = gml_round_up(bytes, GML_MAX(gml_floor_pow2(bytes) / 8, 64 * GML_KIB));
    return rounded <= device->max_buffer_bytes ? rounded : bytes;
}

static pooled *find_free(gml_pool *pool, uint64_t bytes, gml_placement placement, uint64_t content) {
    pooled *best = NULL;
    for (pooled *each = pool->buffers; each < pool->buffers + pool->count; each++) {
        if (each->placement != placement || each->capacity < bytes || each->lent)
            continue;
        if (content && each->content == content)
            return each;
        bool wasteful = each->capacity > 4 * bytes + 16 * GML_MIB;
        if (!each->content && !wasteful && (!best || each->capacity < best->capacity))
            best = each;
    }
    return best;
}

/* Frees idle buffers, the oldest first, until all that remain take at most `max_bytes`. */
static void shrink(gml_pool *pool, uint64_t max_bytes) {
    for (;;) {
        uint64_t total = 0;
        pooled *oldest = NULL;
        for (size_t i = 0; i < pool->count; i++) {
            pooled *each = &pool->buffers[i];
            total += each->capacity;
            if (!each->lent && (!oldest || each->last_use < oldest->last_use))
                oldest = each;
        }
        if (total <= max_bytes || !oldest)
            return;
        gml_buffer_destroy(oldest->buffer);
        *oldest = pool->buffers[--pool->count];
    }
}

static pooled *add_buffer(gml_pool *pool, uint64_t bytes, gml_placement placement, gml_error *error) {
    const gml_device *device = gml_gpu_device(pool->gpu);
    uint64_t budget = device->budget_bytes[placement];
    uint64_t lent_here = bytes;
    for (size_t i = 0; i < pool->count; i++)
        if (pool->buffers[i].lent && pool->buffers[i].placement == placement)
            lent_here += pool->buffers[i].capacity;
    /* Past the budget, some systems page device memory silently, and the times would be the bus's. */
    if (budget && lent_here > budget) {
        gml_error_set(error, true, "the buffers are past the budget of %s for %s memory", gml_format_size(budget).text,
                      gml_placement_name(placement));
        return NULL;
    }
    uint64_t capacity = capacity_for(device, bytes);
    bool spares_the_host = device->type == GML_DISCRETE && placement == GML_DEVICE_LOCAL;
    uint64_t wanted = pool->largest_case_bytes * (spares_the_host ? 3 : 1) + 128 * GML_MIB;
    uint64_t allowed = GML_MIN(wanted, gml_device_usable_bytes(device) - pool->reserved_bytes);
    shrink(pool, allowed > capacity ? allowed - capacity : 0);
    gml_buffer *buffer = gml_buffer_create(pool->gpu, capacity, placement, error);
    if (!buffer) {
        shrink(pool, 0);
        buffer = gml_buffer_create(pool->gpu, capacity, placement, error);
    }
    if (!buffer)
        return NULL;
    pool->buffers = gml_reallocate(pool->buffers, (pool->count + 1) * sizeof *pool->buffers);
    pool->buffers[pool->count] = (pooled){.buffer = buffer, .capacity = capacity, .placement = placement};
    return &pool->buffers[pool->count++];
}

void gml_pool_prepare(gml_pool *pool, uint64_t case_bytes, uint64_t reserved_bytes) {
    pool->largest_case_bytes = GML_MAX(pool->largest_case_bytes, case_bytes);
    pool->reserved_bytes = reserved_bytes;
    shrink(pool, gml_device_usable_bytes(gml_gpu_device(pool->gpu)) - reserved_bytes);
}

gml_buffer *gml_pool_lend(gml_pool *pool, uint64_t bytes, gml_placement placement, uint64_t content, bool *filled,
                          gml_error *error) {
    pooled *found = find_free(pool, bytes, placement, content);
    if (!found)
        found = add_buffer(pool, bytes, placement, error);
    if (!found)
        return NULL;
    if (content)
        *filled = found->content == content;
    found->content = content;
    found->last_use = ++pool->clock;
    found->lent = true;
    return found->buffer;
}

void gml_pool_release(gml_pool *pool, bool trust_contents) {
    for (size_t i = 0; i < pool->count; i++) {
        if (pool->buffers[i].lent && !trust_contents)
            pool->buffers[i].content = 0;
        pool->buffers[i].lent = false;
    }
}

void gml_pool_destroy(gml_pool *pool) {
    gml_pool_release(pool, false);
    shrink(pool, 0);
    free(pool->buffers);
}
