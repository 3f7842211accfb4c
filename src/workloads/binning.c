/* Bins particles into a grid and queries it by cell, once or for several frames. `build` says how the grid is made. */
#include "primitives/primitives.h"
#include "workloads/binning/particles.h"
#include "workloads/workloads.h"

typedef enum build { BUCKETS, CHAINS, INDICES, MOVE, RADIX_SORT, PRESORTED, REUSE_ORDER, UPDATE_MOVED } build;

/* The macros of shaders/binning/query.comp. */
typedef enum contents { IN_RANGES = 1, BY_INDEX = 2, IN_BUCKETS = 4, ON_CHAINS = 8 } contents;

typedef struct grid {
    gml_case *c;
    struct {
        uint32_t count, side, moving_percent, speed, query_step, capacity, frame;
    } push;
    uint32_t cell_count;
    gml_slot source, totals;
    gml_slot counts, ends, lists, sorted[2], pairs[4]; /* made when first needed, and kept for later frames */
} grid;

/* What a query reads. */
typedef struct bins {
    gml_slot particles, cells, lists;
    unsigned contents;
} bins;

static gml_slot scratch_once(grid *g, gml_slot *slot, uint64_t words) {
    if (!slot->id)
        *slot = gml_scratch(g->c, 4 * words);
    return *slot;
}

static void launch(const grid *g, const char *shader, uint64_t threads, bins with, gml_slot totals) {
    gml_dispatch(g->c, &(gml_dispatch_desc){shader,
                                            {with.particles, with.cells, with.lists, totals},
                                            .threads = {threads},
                                            .push = GML_BYTES(g->push),
                                            .macros = {{"RANGES", (with.contents & IN_RANGES) != 0},
                                                       {"INDICES", (with.contents & BY_INDEX) != 0},
                                                       {"BUCKETS", (with.contents & IN_BUCKETS) != 0},
                                                       {"CHAINS", (with.contents & ON_CHAINS) != 0}},
                                            .only_these_macros = true});
}

static void for_each_particle(const grid *g, const char *shader, bins with) {
    launch(g, shader, g->push.count, with, (gml_slot){0});
}

static gml_slot empty_chains(grid *g) {
    scratch_once(g, &g->lists, g->cell_count * (1ULL + g->push.capacity) + g->push.count);
    gml_append_clear(g->c, gml_slice(g->lists, 0, 4ULL * g->cell_count));
    return g->lists;
}

static gml_slot zero_counts(grid *g) {
    gml_append_clear(g->c, scratch_once(g, &g->counts, g->cell_count));
    return g->counts;
}

static bins append(grid *g) {
    gml_stage(g->c, "append");
    bins made = {g->source, .lists = empty_chains(g), .contents = ON_CHAINS};
    if (g->push.capacity) {
        made.cells = zero_counts(g);
        made.contents |= IN_BUCKETS;
    }
    for_each_particle(g, "binning/append.comp", made);
    return made;
}

/* Copies the particles `to` their cells' ranges, or with NULL lists their indices. */
static bins count_scan_fill(grid *g, gml_slot from, gml_slot *to) {
    gml_stage(g->c, "count");
    for_each_particle(g, "binning/count.comp", (bins){from, zero_counts(g)});
    gml_stage(g->c, "scan");
    gml_append_scan(g->c, g->counts, scratch_once(g, &g->ends, g->cell_count), g->cell_count);
    gml_stage(g->c, "fill");
    if (to) {
        for_each_particle(g, "binning/fill.comp", (bins){from, g->ends, scratch_once(g, to, 4ULL * g->push.count)});
        return (bins){*to, g->ends, .contents = IN_RANGES};
    }
    const bins made = {from, g->ends, scratch_once(g, &g->lists, g->push.count), IN_RANGES | BY_INDEX};
    for_each_particle(g, "binning/fill.comp", made);
    return made;
}

static gml_slot radix_sort(grid *g) {
    for (size_t i = 0; i < GML_COUNT(g->pairs); i++)
        scratch_once(g, &g->pairs[i], g->push.count);
    gml_sort_desc sort = {g->pairs[0], g->pairs[1],   g->pairs[2],
                          g->pairs[3], g->push.count, .key_bits = gml_cell_bits(g->push.side)};
    gml_stage(g->c, "sort");
    for_each_particle(g, "binning/keys.comp", (bins){g->source, sort.keys, sort.values});
    gml_append_sort(g->c, &sort);
    gml_stage(g->c, "fill");
    for_each_particle(g, "binning/gather.comp",
                      (bins){g->source, sort.sorted_values, scratch_once(g, &g->sorted[0], 4ULL * g->push.count)});
    return g->sorted[0];
}

static bins find_ends(grid *g, gml_slot sorted) {
    gml_stage(g->c, "find ranges");
    launch(g, "binning/ends.comp", g->push.count + 1ULL, (bins){sorted, scratch_once(g, &g->ends, g->cell_count)},
           (gml_slot){0});
    return (bins){sorted, g->ends, .contents = IN_RANGES};
}

static bins relink(grid *g) {
    gml_stage(g->c, "relink");
    const bins made = {g->sorted[0], g->ends, empty_chains(g), IN_RANGES | ON_CHAINS};
    for_each_particle(g, "binning/relink.comp", made);
    return made;
}

static bins build_frame(grid *g, build how) {
    uint32_t frame = g->push.frame;
    switch (how) {
    case BUCKETS:
    case CHAINS: return append(g);
    case INDICES: return count_scan_fill(g, g->source, NULL);
    case RADIX_SORT: return find_ends(g, radix_sort(g));
    case PRESORTED: return find_ends(g, g->source);
    case REUSE_ORDER: return count_scan_fill(g, frame ? g->sorted[(frame - 1) % 2] : g->source, &g->sorted[frame % 2]);
    default: return how == UPDATE_MOVED && frame ? relink(g) : count_scan_fill(g, g->source, &g->sorted[0]);
    }
}

void gml_workload_binning(gml_case *c) {
    const gml_particles scene = gml_particles_for(c);
    build how = GML_CHOICE(c, "build", "buckets", "chains", "indices", "move", "radix_sort", "presorted", "reuse_order",
                           "update_moved");
    if (how == PRESORTED && scene.frames > 1)
        gml_reject(c, "presorted particles are in order for only one frame");
    grid g = {c, {scene.count, scene.side, scene.moving_percent, scene.speed, scene.query_step}, gml_cube(scene.side)};
    if (how == BUCKETS) /* room for twice the average, which an even scene rarely fills */
        g.push.capacity = gml_param_or(c, "capacity", 2 * (scene.count / g.cell_count) + 2, 1, 1U << 16);
    if (g.cell_count * (1ULL + g.push.capacity) + scene.count > UINT32_MAX)
        gml_skip(c, "the buckets are past what 32-bit indices reach");
    g.source = gml_resource(c, &(gml_resource_desc){"the particles", gml_particle_array(c, scene, how == PRESORTED),
                                                    .overwritten = scene.frames > 1});
    g.totals = gml_particle_totals(c, scene);
    for (; g.push.frame < scene.frames; g.push.frame++) {
        const bins made = build_frame(&g, how);
        gml_stage(c, "query");
        launch(&g, "binning/query.comp", gml_query_count(&scene), made, g.totals);
    }
    gml_work(c, &(gml_work_desc){.items = (uint64_t)scene.count * scene.frames, .ceiling = GML_CEILING_NONE});
}
