/* A model of the last cache: lines of 128 bytes, the least recently used of which leaves first. A read fetches the
   target's least amount; a write fetches nothing, but a sector that is still only partly written when it leaves must be
   read first. One pair of lines in 2^n is logged, so the model is as much smaller, and its counts are scaled up. */
#include "explain/trace.h"

typedef struct model {
    gml_trace *trace;
    const gml_target *target;
    double scale;
    uint32_t *table; /* a hash table of 1 + a line's index */
    uint32_t mask;
    uint32_t newest, oldest, arrivals;
    size_t held, room;
    gml_traffic *traffic; /* by step */
} model;

static gml_cached_line *line_at(const model *cache, uint32_t link) { return &cache->trace->lines[link - 1]; }

static uint32_t count_bytes(const gml_line_bytes *bytes, uint32_t first, uint32_t count) {
    uint32_t found = 0;
    for (uint32_t word = first / 32; word < (first + count) / 32; word++)
        found += gml_count_bits(bytes->bits[word]);
    return found;
}

static void unlink_line(model *cache, const gml_cached_line *line) {
    *(line->newer ? &line_at(cache, line->newer)->older : &cache->newest) = line->older;
    *(line->older ? &line_at(cache, line->older)->newer : &cache->oldest) = line->newer;
    cache->held--;
}

static uint32_t slot_of(const model *cache, uint32_t number) {
    uint32_t slot = gml_mix(number) & cache->mask;
    while (cache->table[slot] && line_at(cache, cache->table[slot])->number != number)
        slot = (slot + 1) & cache->mask;
    return slot;
}

/* The other line of its pair, if that came in at about the same time: memory then serves both in one visit. */
static gml_cached_line *neighbour_of(const model *cache, const gml_cached_line *line) {
    const uint32_t link = cache->table[slot_of(cache, line->number ^ 1)];
    gml_cached_line *other = link ? line_at(cache, link) : NULL;
    if (!other || !other->is_cached)
        return NULL;
    const uint32_t apart = GML_MAX(other->arrival, line->arrival) - GML_MIN(other->arrival, line->arrival);
    return apart <= cache->room / 8 ? other : NULL;
}

static void add_visits(const model *cache, gml_lone_visits *visits, double count, double bytes) {
    visits->count += cache->scale * count;
    visits->bytes += cache->scale * count * bytes;
}

static void write_back(const model *cache, const gml_cached_line *line) {
    gml_traffic *traffic = &cache->traffic[line->step];
    const uint32_t sector = cache->target->sector_bytes;
    uint32_t dirty = line->neighbours_dirty;
    uint32_t partial = line->neighbours_partial;
    for (uint32_t first = 0; first < GML_LINE_BYTES; first += sector) {
        const bool is_dirty = count_bytes(&line->dirty, first, sector) > 0;
        dirty += is_dirty ? sector : 0;
        partial += is_dirty && count_bytes(&line->valid, first, sector) < sector ? sector : 0;
    }
    traffic->written += cache->scale * (dirty - line->neighbours_dirty);
    traffic->read += cache->scale * (partial - line->neighbours_partial);
    gml_cached_line *neighbour = dirty ? neighbour_of(cache, line) : NULL;
    if (neighbour && count_bytes(&neighbour->dirty, 0, GML_LINE_BYTES) && neighbour->step == line->step) {
        neighbour->neighbours_dirty = dirty;
        neighbour->neighbours_partial = partial;
    } else if (partial) {
        add_visits(cache, &traffic->partial_writes, 1, 2 * partial);
    } else if (dirty && dirty <= GML_LINE_BYTES) {
        add_visits(cache, &traffic->writes, 1, dirty);
    }
}

static void evict_oldest(model *cache) {
    gml_cached_line *line = line_at(cache, cache->oldest);
    write_back(cache, line);
    unlink_line(cache, line);
    *line = (gml_cached_line){line->number, line->read, line->written};
}

static gml_cached_line *use_line(model *cache, uint32_t number) {
    gml_trace *trace = cache->trace;
    const uint32_t slot = slot_of(cache, number);
    if (!cache->table[slot]) {
        GML_APPEND(&trace->cache_scratch, trace->lines, trace->line_count)->number = number;
        cache->table[slot] = (uint32_t)trace->line_count;
    }
    const uint32_t link = cache->table[slot];
    gml_cached_line *line = line_at(cache, link);
    if (line->is_cached)
        unlink_line(cache, line);
    else if (cache->held == cache->room)
        evict_oldest(cache);
    line->arrival = line->is_cached ? line->arrival : cache->arrivals++;
    line->is_cached = true;
    line->newer = 0;
    line->older = cache->newest;
    *(cache->newest ? &line_at(cache, cache->newest)->newer : &cache->oldest) = link;
    cache->newest = link;
    cache->held++;
    return line;
}

static void retract_lone_read(const model *cache, gml_cached_line *line) {
    if (line->lone_bytes)
        add_visits(cache, &cache->traffic[line->step].reads, -1, line->lone_bytes);
    line->lone_bytes = 0;
}

static void fetch(model *cache, gml_cached_line *line, uint32_t byte, bool is_atomic) {
    gml_traffic *traffic = &cache->traffic[line->step];
    /* On an H200, about half of the atomics that miss fetch only their own sector. */
    const uint32_t least = is_atomic && line->number % 2 ? cache->target->sector_bytes : cache->target->fetch_bytes;
    uint32_t bytes = 0;
    for (uint32_t word = byte / least * least / 32; word < (byte / least + 1) * least / 32; word++) {
        bytes += line->valid.bits[word] == UINT32_MAX ? 0 : 32;
        line->valid.bits[word] = UINT32_MAX;
    }
    traffic->read += cache->scale * bytes;
    /* It counts as a lone visit until more of its pair of lines follows. */
    gml_cached_line *neighbour = line->was_fetched ? NULL : neighbour_of(cache, line);
    if (line->was_fetched) {
        retract_lone_read(cache, line);
    } else if (neighbour && neighbour->was_fetched) {
        retract_lone_read(cache, neighbour);
    } else {
        line->lone_bytes = bytes;
        add_visits(cache, &traffic->reads, 1, bytes);
    }
    line->was_fetched = true;
}

static void replay(model *cache) {
    const gml_trace *trace = cache->trace;
    for (uint32_t index = 0; index < trace->step_count; index++) {
        const gml_step_trace *step = &trace->steps[index];
        for (size_t i = 0; i < step->touch_count; i++) {
            const gml_touch touch = step->touches[i];
            const gml_access *access = gml_access_at(step, touch.site);
            const uint32_t word = touch.byte / 32;
            const uint32_t bits = gml_site_in(step, touch.site, touch.texel_bytes).used << touch.byte % 32;
            gml_cached_line *line = use_line(cache, touch.line);
            line->lone_bytes = line->step == index ? line->lone_bytes : 0;
            line->step = index;
            if ((access->reads || access->kind == GML_ATOMIC) && (line->valid.bits[word] & bits) != bits)
                fetch(cache, line, touch.byte, access->reads && access->writes);
            line->read.bits[word] |= access->reads ? bits : 0;
            if (access->writes) {
                line->written.bits[word] |= bits;
                line->valid.bits[word] |= bits;
                line->dirty.bits[word] |= bits;
            }
        }
    }
}

static void keep_for_timing(const model *cache) {
    for (size_t i = 0; i < cache->trace->step_count; i++)
        cache->trace->steps[i].traffic = cache->traffic[i];
}

static void empty(model *cache) {
    while (cache->held)
        evict_oldest(cache);
}

void gml_model_cache(gml_trace *trace) {
    gml_explanation *explanation = trace->explanation;
    size_t touches = 1;
    for (size_t i = 0; i < trace->step_count; i++) {
        gml_sort_touches(&trace->steps[i]);
        touches += trace->steps[i].touch_count;
    }
    model cache = {trace,
                   &explanation->target,
                   (double)(1ULL << trace->line_shift),
                   .mask = (uint32_t)gml_floor_pow2(4 * touches) - 1,
                   .room = GML_MAX(explanation->target.cache_bytes / GML_LINE_BYTES >> trace->line_shift, 1),
                   .traffic = gml_arena_allocate(&trace->cache_scratch, trace->step_count, sizeof *cache.traffic)};
    cache.table = gml_arena_allocate(&trace->cache_scratch, cache.mask + 1ULL, sizeof *cache.table);
    replay(&cache);
    keep_for_timing(&cache);
    empty(&cache);
    for (size_t i = 0; i < trace->step_count; i++) {
        explanation->memory_read_bytes += cache.traffic[i].read;
        explanation->memory_written_bytes += cache.traffic[i].written;
    }
    for (size_t i = 0; i < trace->line_count; i++)
        explanation->useful_bytes += cache.scale * (count_bytes(&trace->lines[i].read, 0, GML_LINE_BYTES) +
                                                    count_bytes(&trace->lines[i].written, 0, GML_LINE_BYTES));
    if (trace->c->point->cold || !trace->predicts)
        return;
    replay(&cache); /* a warm run starts with what the one before it left */
    cache.traffic = gml_arena_allocate(&trace->cache_scratch, trace->step_count, sizeof *cache.traffic);
    replay(&cache);
    keep_for_timing(&cache);
}
