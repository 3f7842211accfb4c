/* Threads that stop EXCHANGES times to read a neighbour's word. `scope` says who waits for whom. */
#include "workloads/on_chip/kernels.h"

#include "primitives/primitives.h"

typedef struct exchanging {
    uint32_t count, seed, exchanges;
} exchanging;

static void exchange_in_rings(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const exchanging e = *(const exchanging *)in->args;
    for (uint32_t i = (uint32_t)first; i < first + count; i++) {
        uint32_t ring[4];
        for (uint32_t lane = 0; lane < 4; lane++)
            ring[lane] = gml_first_word(e.seed, i / 4 * 4 + lane);
        for (uint32_t exchange = 0; exchange < e.exchanges; exchange++) {
            uint32_t offered[4];
            for (uint32_t lane = 0; lane < 4; lane++)
                offered[lane] = gml_churn_steps(ring[lane], GML_TILE_STEPS / e.exchanges, GML_FACTOR_A);
            for (uint32_t lane = 0; lane < 4; lane++)
                ring[lane] = offered[lane] + 2 * offered[(lane + 1) % 4];
        }
        ((uint32_t *)out)[i - first] = ring[i % 4];
    }
}

static void exchange_between_dispatches(gml_case *c, exchanging e, gml_slot out) {
    uint32_t whole_rings = (uint32_t)gml_round_up(e.count, 4);
    gml_slot words[2];
    for (size_t i = 0; i < 2; i++)
        words[i] = gml_scratch(c, 4ULL * whole_rings);
    for (uint32_t done = 0; done <= e.exchanges; done++) {
        bool last = done == e.exchanges;
        const uint32_t push[] = {last ? e.count : whole_rings, e.seed, done};
        gml_dispatch(c, &(gml_dispatch_desc){.slots = {last ? out : words[done % 2], words[(done + 1) % 2]},
                                             .threads = {push[0]},
                                             .push = GML_BYTES(push)});
    }
}

void gml_describe_barriers(gml_case *c) {
    enum { SUBGROUP, WORKGROUP, DISPATCH };
    const exchanging e = {gml_count(c, 4), gml_seed(c, 0), gml_param_in(c, "EXCHANGES", 1, GML_TILE_STEPS)};
    uint32_t scope = GML_CHOICE(c, "scope", "subgroup", "workgroup", "dispatch");
    uint32_t workgroup = gml_workgroup_or(c, gml_device_default_workgroup(c->device), 4);
    gml_power_of_two(c, "EXCHANGES", e.exchanges);
    gml_multiple_of_4(c, "WORKGROUP", workgroup);
    if (scope == SUBGROUP)
        gml_require_whole_subgroups(c, workgroup);
    if (scope == SUBGROUP && c->device->subgroup_size < 4)
        gml_skip(c, "a ring of 4 threads does not fit a subgroup of %u", c->device->subgroup_size);
    gml_slot out = gml_periodic_output(c, e.count, exchange_in_rings, (gml_bytes)GML_BYTES(e));
    if (scope == DISPATCH)
        exchange_between_dispatches(c, e, out);
    else
        gml_dispatch(c, &(gml_dispatch_desc){.slots = {out},
                                             .threads = {e.count},
                                             .push = GML_BYTES(e),
                                             .macros = {{"SUBGROUP_BARRIER", scope == SUBGROUP}}});
    gml_work(c, &(gml_work_desc){.items = e.count, .ceiling = GML_CEILING_NONE});
}
