/* Gathers a step's logged accesses into requests, workgroup by workgroup, and adds up what they cost. */
#include "explain/trace.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CACHE_BYTES (64 * GML_KIB) /* a buffer of this size stays there from one workgroup to the next */
#define TURN_SLOTS 4096

typedef struct counting {
    const gml_target *target;
    gml_arena *arena;
    gml_step_trace *step;
    const gml_logged_access *group;
    double weight;  /* how many workgroups it stands for */
    uint32_t *next; /* by access: 1 + the next one of its request */
    uint32_t *last; /* a hash table of requests: 1 + the latest access of each */
    uint32_t *firsts;
    uint64_t *sectors; /* a hash set */
    double *turns;     /* of atomics, by a hash of their cache line */
} counting;

gml_site gml_site_in(const gml_step_trace *step, uint32_t site, uint32_t texel_bytes) {
    gml_site found = step->log->copy->sites[site];
    if (!found.bytes) {
        found.bytes = GML_MIN(GML_MAX(texel_bytes, 1), 16);
        found.used = (1U << found.bytes) - 1;
    }
    return found;
}

/* A wasteful request weighs more, so that the pattern shown is the one that costs. */
static void vote(const counting *job, gml_site_cost *total, const gml_request *request, gml_request_cost cost) {
    const gml_pattern pattern = gml_pattern_of(job->target, request);
    if (!total->votes)
        total->votes = gml_arena_allocate(job->arena, GML_MAX_PATTERNS, sizeof *total->votes);
    gml_pattern_vote *found = total->votes;
    bool is_known = false;
    for (gml_pattern_vote *each = total->votes; !is_known && each < total->votes + GML_MAX_PATTERNS; each++) {
        is_known = each->weight > 0 && each->pattern.kind == pattern.kind && each->pattern.number == pattern.number;
        if (is_known || each->weight < found->weight)
            found = each;
    }
    if (!is_known)
        *found = (gml_pattern_vote){pattern};
    const double weight = job->weight * (cost.cost - cost.ideal_cost + cost.collisions + 0.01);
    found->weight += weight;
    found->requests += job->weight;
    const double mean_waste = found->weight / found->requests - 0.01;
    const double shown = mean_waste - (found->sample.cost - found->sample.ideal_cost);
    const double offered = mean_waste - (cost.cost - cost.ideal_cost);
    if (is_known && offered * offered >= shown * shown)
        return;
    found->sample = (gml_sample_request){request->lanes, request->bytes, cost.cost, cost.ideal_cost};
    for (uint32_t lane = 0; lane < request->lanes; lane++)
        found->sample.addresses[lane] =
            request->addresses[lane] == GML_IDLE_LANE ? GML_IDLE_LANE : (uint32_t)request->addresses[lane];
}

/* A line serves one atomic's sector at a time. Lanes that collide take turns, unless all have the same address. */
static void count_turns(const counting *job, const gml_request *request, gml_request_cost cost) {
    const uint32_t distinct = cost.active_lanes - cost.collisions;
    const double turns = distinct == 1 ? 1 : (double)cost.cost * cost.active_lanes / distinct;
    for (uint32_t lane = 0; lane < request->lanes; lane++) {
        const uint64_t address = request->addresses[lane];
        const uint32_t line = gml_mix((uint32_t)(address >> 32)) + (uint32_t)address / GML_LINE_BYTES;
        if (address != GML_IDLE_LANE)
            job->turns[gml_mix(line) % TURN_SLOTS] += job->weight * turns / cost.active_lanes;
    }
}

/* Gives what is left of the list: accesses of lanes that were there already, whose iterations had equal hashes. */
static uint32_t count_request(const counting *job, uint32_t first) {
    const gml_logged_access *head = &job->group[first - 1];
    const gml_access *access = gml_access_at(job->step, head->site);
    const gml_site site = gml_site_in(job->step, head->site, gml_region_of(job->step->log, head->more).texel_bytes);
    gml_request request;
    request.space = access->space;
    /* An atomic load or store is the plain instruction. */
    request.kind = access->reads && access->writes ? GML_ATOMIC : GML_LOAD + access->writes;
    request.lanes = job->step->lanes;
    request.bytes = site.bytes;
    request.used_bytes = gml_count_bits(site.used);
    memset(request.addresses, 0xff, request.lanes * sizeof *request.addresses);
    uint32_t left = 0;
    for (uint32_t at = first, next = 0; at; at = next) {
        const gml_logged_access *each = &job->group[at - 1];
        uint64_t *address = &request.addresses[each->lane & (request.lanes - 1)];
        next = job->next[at - 1];
        if (*address == GML_IDLE_LANE) {
            *address = (access->space == GML_SPACE_SHARED ? 0 : (uint64_t)each->more << 32) | each->offset;
        } else {
            job->next[at - 1] = left;
            left = at;
        }
    }
    const gml_request_cost cost = gml_request_cost_on(job->target, &request);
    gml_site_cost *total = &job->step->costs[head->site];
    total->requests += job->weight;
    total->lanes += job->weight * cost.active_lanes;
    total->cost += job->weight * cost.cost;
    total->ideal_cost += job->weight * cost.ideal_cost;
    total->collisions += job->weight * cost.collisions;
    total->partial_sectors += job->weight * cost.partial_sectors;
    total->lines += job->weight * cost.lines;
    total->passes += job->weight * cost.passes;
    if (request.kind == GML_ATOMIC && request.space != GML_SPACE_SHARED)
        count_turns(job, &request, cost);
    total->region = access->space == GML_SPACE_SHARED ? GML_NO_REGION : head->more;
    vote(job, total, &request, cost);
    return left;
}

static size_t table_size(size_t count) { return (size_t)gml_floor_pow2(4 * count); }

static void count_requests(const counting *job, size_t count) {
    const uint32_t mask = (uint32_t)table_size(count) - 1;
    const uint32_t subgroup_mask = ~(job->step->lanes - 1);
    size_t requests = 0;
    memset(job->last, 0, table_size(count) * sizeof *job->last);
    for (uint32_t i = 0; i < count; i++) {
        const gml_logged_access *own = &job->group[i];
        uint32_t slot = gml_mix(own->iteration + gml_mix(own->site | (own->lane & subgroup_mask) << 16)) & mask;
        for (; job->last[slot]; slot = (slot + 1) & mask) {
            const gml_logged_access *other = &job->group[job->last[slot] - 1];
            if (other->iteration == own->iteration && other->site == own->site &&
                !((other->lane ^ own->lane) & subgroup_mask))
                break;
        }
        if (job->last[slot])
            job->next[job->last[slot] - 1] = i + 1;
        else
            job->firsts[requests++] = i + 1;
        job->next[i] = 0;
        job->last[slot] = i + 1;
    }
    for (size_t i = 0; i < requests; i++)
        for (uint32_t first = job->firsts[i]; first;)
            first = count_request(job, first);
}

/* The first cache serves what a workgroup has loaded before. */
static void count_cache_sectors(const counting *job, size_t count) {
    const uint32_t mask = (uint32_t)table_size(count) - 1;
    uint64_t previous = 0;
    memset(job->sectors, 0, table_size(count) * sizeof *job->sectors);
    for (const gml_logged_access *each = job->group; each < job->group + count; each++) {
        const gml_access *access = gml_access_at(job->step, each->site);
        const uint64_t sector = (each->more + 1ULL) << 32 | (each->offset & ~(job->target->sector_bytes - 1));
        if (sector == previous || access->space == GML_SPACE_SHARED || access->writes ||
            gml_region_of(job->step->log, each->more).bytes <= FIRST_CACHE_BYTES)
            continue;
        previous = sector;
        uint32_t slot = gml_mix((uint32_t)sector + each->more) & mask;
        while (job->sectors[slot] && job->sectors[slot] != sector)
            slot = (slot + 1) & mask;
        job->step->costs[each->site].cache_sectors += job->sectors[slot] ? 0 : job->weight;
        job->sectors[slot] = sector;
    }
}

static void count_barriers(const counting *job, size_t count) {
    uint32_t passed = 0;
    for (const gml_logged_access *each = job->group; each < job->group + count; each++)
        if (gml_access_at(job->step, each->site)->space == GML_SPACE_SHARED)
            passed = GML_MAX(passed, each->more);
    job->step->barriers += job->weight * passed;
}

/* Its place among the workgroups that can be in the sample: the first, one of each period, and the last. */
static size_t place_of(const gml_step_trace *step, uint32_t group) {
    if (step->with_ends && group == 0)
        return 0;
    const size_t periods = gml_ceil_div(step->groups, step->period);
    return step->with_ends && group == step->groups - 1 ? periods + 1 : 1 + GML_MIN(group / step->period, periods - 1);
}

/* Keeps each workgroup's order. Gives where each one ends. */
static size_t *sort_by_group(gml_arena *arena, const gml_step_trace *step, size_t places, gml_logged_access *sorted) {
    size_t *starts = gml_arena_allocate(arena, places + 1, sizeof *starts);
    for (size_t i = 0; i < step->access_count; i++)
        starts[place_of(step, step->accesses[i].group) + 1]++;
    for (size_t i = 0; i < places; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < step->access_count; i++)
        sorted[starts[place_of(step, step->accesses[i].group)]++] = step->accesses[i];
    return starts;
}

/* The sample gives what a visit costs, and the visits were counted in all workgroups. */
static void scale_up(gml_site_cost *cost, uint64_t visits) {
    const double factor = cost->lanes > 0 ? (double)visits / cost->lanes : 0;
    double *counts[] = {&cost->requests,      &cost->lanes,      &cost->cost,
                        &cost->ideal_cost,    &cost->collisions, &cost->partial_sectors,
                        &cost->cache_sectors, &cost->lines,      &cost->passes};
    for (size_t i = 0; i < GML_COUNT(counts); i++)
        *counts[i] *= factor;
}

void gml_count_costs(gml_trace *trace, gml_step_trace *step) {
    const size_t site_count = step->log->copy->site_count;
    step->costs = gml_arena_allocate(&trace->scratch, site_count, sizeof *step->costs);
    if (!step->access_count)
        return;
    gml_arena arena = {0};
    const size_t places = gml_ceil_div(step->groups, step->period) + 2;
    gml_logged_access *sorted = gml_arena_allocate(&arena, step->access_count, sizeof *sorted);
    const size_t *ends = sort_by_group(&arena, step, places, sorted);
    size_t longest = 0;
    for (size_t i = 0; i < places; i++)
        longest = GML_MAX(longest, ends[i] - (i ? ends[i - 1] : 0));
    counting job = {&trace->explanation->target,
                    &trace->scratch,
                    step,
                    .next = gml_arena_allocate(&arena, longest, sizeof *job.next),
                    .last = gml_arena_allocate(&arena, table_size(longest), sizeof *job.last),
                    .firsts = gml_arena_allocate(&arena, longest, sizeof *job.firsts),
                    .sectors = gml_arena_allocate(&arena, table_size(longest), sizeof *job.sectors),
                    .turns = gml_arena_allocate(&arena, TURN_SLOTS, sizeof *job.turns)};
    gml_hazards *hazards = gml_hazards_create(&arena, trace, step);
    for (size_t i = 0, start = 0; i < places; start = ends[i++]) {
        if (ends[i] == start)
            continue;
        job.group = sorted + start;
        job.weight = i == 0 || i == places - 1 ? 1 : step->period;
        count_requests(&job, ends[i] - start);
        count_cache_sectors(&job, ends[i] - start);
        count_barriers(&job, ends[i] - start);
        if (hazards)
            gml_hazards_search(hazards, job.group, ends[i] - start);
    }
    for (size_t site = 0; site < site_count; site++)
        scale_up(&step->costs[site], step->visits[site]);
    for (size_t i = 0; i < TURN_SLOTS; i++)
        step->busiest_line = GML_MAX(step->busiest_line, job.turns[i]);
    gml_arena_free(&arena);
}
