/* What a request costs. */
#include "explain/request.h"

#define MOST_BANKS 64

/* Gives the number of active lanes, and their distinct addresses in order. Most come in order already. */
static uint32_t sort_distinct(const uint64_t *addresses, uint32_t count, uint64_t *sorted, uint32_t *distinct) {
    uint32_t active = 0;
    *distinct = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        const uint64_t address = addresses[lane];
        if (address == GML_IDLE_LANE)
            continue;
        active++;
        uint32_t at = *distinct;
        while (at && sorted[at - 1] > address)
            at--;
        if (at && sorted[at - 1] == address)
            continue;
        for (uint32_t i = (*distinct)++; i > at; i--)
            sorted[i] = sorted[i - 1];
        sorted[at] = address;
    }
    return active;
}

static void count_sectors(const gml_target *target, const gml_request *request, const uint64_t *sorted, uint32_t count,
                          gml_request_cost *cost) {
    const uint64_t sector_mask = ~(uint64_t)(target->sector_bytes - 1);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && (sorted[end] & sector_mask) == (sorted[first] & sector_mask))
            end++;
        cost->cost++;
        cost->lines += !first || sorted[first] / GML_LINE_BYTES != sorted[first - 1] / GML_LINE_BYTES;
        cost->partial_sectors +=
            request->kind == GML_STORE && (end - first) * request->used_bytes < target->sector_bytes;
    }
    uint32_t waiting[MOST_BANKS] = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!i || sorted[i] / GML_BANK_BYTES != sorted[i - 1] / GML_BANK_BYTES) {
            const uint32_t depth = ++waiting[sorted[i] / GML_BANK_BYTES & (target->banks - 1)];
            cost->passes = GML_MAX(cost->passes, depth);
        }
    cost->ideal_cost = (uint32_t)gml_ceil_div((uint64_t)count * request->used_bytes, target->sector_bytes);
}

static bool pairs_agree(const gml_request *request, uint32_t distance) {
    for (uint32_t lane = 0; lane < request->lanes; lane++) {
        const uint64_t own = request->addresses[lane];
        const uint64_t other = (lane ^ distance) < request->lanes ? request->addresses[lane ^ distance] : own;
        if (own != other && own != GML_IDLE_LANE && other != GML_IDLE_LANE)
            return false;
    }
    return true;
}

/* A pass moves a word for each bank, so wide accesses are served a half or a quarter of the lanes at a time. A load
   serves twice as many if its lanes ask in pairs for the same address. */
static uint32_t lanes_served_together(const gml_target *target, const gml_request *request) {
    const uint32_t lanes = target->banks * GML_BANK_BYTES / GML_MAX(request->bytes, GML_BANK_BYTES);
    const bool is_paired = request->bytes > GML_BANK_BYTES && request->kind == GML_LOAD &&
                           (pairs_agree(request, 1) || pairs_agree(request, 2));
    return is_paired ? 2 * lanes : lanes;
}

/* Equal words are broadcast, but atomics on them take turns. */
static uint32_t passes_for(const gml_target *target, const gml_request *request, uint32_t first, uint32_t count) {
    uint64_t words[GML_MAX_LANES];
    uint64_t sorted[GML_MAX_LANES];
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t address = request->addresses[first + i];
        words[i] = address == GML_IDLE_LANE ? address : address / GML_BANK_BYTES;
    }
    const uint64_t *served = words;
    if (request->kind != GML_ATOMIC) {
        sort_distinct(words, count, sorted, &count);
        served = sorted;
    }
    uint32_t waiting[MOST_BANKS] = {0};
    uint32_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        /* A wide access is aligned, so its other words meet wherever its first does. */
        uint32_t depth = served[i] == GML_IDLE_LANE ? 0 : ++waiting[served[i] & (target->banks - 1)];
        most = GML_MAX(most, depth);
    }
    return most;
}

static void count_passes(const gml_target *target, const gml_request *request, gml_request_cost *cost) {
    const uint32_t together = lanes_served_together(target, request);
    for (uint32_t first = 0; first < request->lanes; first += together) {
        uint32_t passes = passes_for(target, request, first, GML_MIN(together, request->lanes - first));
        cost->cost += passes;
        cost->ideal_cost += passes > 0;
    }
}

gml_request_cost gml_request_cost_on(const gml_target *target, const gml_request *request) {
    uint64_t sorted[GML_MAX_LANES];
    uint32_t distinct = 0;
    gml_request_cost cost = {sort_distinct(request->addresses, request->lanes, sorted, &distinct)};
    if (request->kind == GML_ATOMIC)
        cost.collisions = cost.active_lanes - distinct;
    if (request->space == GML_SPACE_SHARED)
        count_passes(target, request, &cost);
    else
        count_sectors(target, request, sorted, distinct, &cost);
    return cost;
}
