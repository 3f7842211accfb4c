/* Finds each ray's closest hit in a BVH. NODES and `node_order` lay out the tree, `records` the rays and hits, and
   `ray_order` says which thread takes which ray. Rays and hits always lie in pixel order. */
#include "primitives/primitives.h"
#include "workloads/ray_tracing/rays.h"
#include "workloads/workloads.h"

#include <math.h>

#define BYTES_A_TRIANGLE 128 /* two padded nodes */

/* The push constants of shaders/ray_tracing/records.glsl. */
typedef struct ray_push {
    uint32_t count, width, block, order, seed;
} ray_push;

/* About as many rays as triangles, in an image twice as wide as high. */
static gml_ray_set choose_rays(gml_case *c, gml_forest forest) {
    gml_ray_set set = {forest, GML_CHOICE(c, "rays", "coherent", "bounce", "random", "sky"), gml_seed(c, 2)};
    set.width = (uint32_t)gml_round_up((uint64_t)sqrt(2.0 * forest.triangles), GML_PACKET_RAYS);
    set.height = (uint32_t)gml_ceil_div(forest.triangles, set.width);
    return set;
}

/* Gives the rays' indices, with similar rays side by side. */
static gml_slot append_ray_sort(gml_case *c, gml_slot rays, ray_push push) {
    gml_sort_desc sort = {.count = push.count};
    gml_slot *const slots[] = {&sort.keys, &sort.values, &sort.sorted_keys, &sort.sorted_values};
    for (size_t i = 0; i < GML_COUNT(slots); i++)
        *slots[i] = gml_scratch(c, 4ULL * push.count);
    gml_stage(c, "keys");
    gml_dispatch(c, &(gml_dispatch_desc){"ray_tracing/sort_keys.comp",
                                         {rays, sort.keys, sort.values},
                                         .threads = {push.count},
                                         .push = GML_BYTES(push)});
    gml_stage(c, "sort");
    gml_append_sort(c, &sort);
    return sort.sorted_values;
}

static uint64_t thread_count(const gml_ray_set *set, uint32_t order) {
    return set->width * gml_round_up(set->height, order == GML_MORTON_ORDER ? GML_PACKET_RAYS : 1);
}

void gml_workload_ray_tracing(gml_case *c) {
    const gml_forest forest = {gml_count(c, BYTES_A_TRIANGLE), gml_seed(c, 0)};
    if (forest.triangles < 2) {
        gml_skip(c, "the size holds no tree of two triangles");
        return;
    }
    gml_node_format format = GML_CHOICE(c, "NODES", "padded", "compact", "quantised", "wide");
    gml_node_order node_order =
        GML_CHOICE(c, "node_order", "depth_first", "breadth_first", "shuffled", "same_pages", "same_lines");
    uint32_t order = GML_CHOICE(c, "ray_order", "pixel", "morton", "random", "sorted");
    const gml_ray_set set = choose_rays(c, forest);
    const uint32_t blocks[] = {1, set.width * set.height, GML_PACKET_RAYS};
    uint32_t block = blocks[GML_CHOICE(c, "records", "aos", "soa", "packets")];
    const ray_push push = {set.width * set.height, set.width, block, order, gml_seed(c, 3)};

    const gml_array *bvh = gml_bvh_recipe(c, forest);
    gml_slot rays = gml_input(c, gml_rays_in_blocks(c, bvh, set, block));
    gml_slot hits = gml_scratch(c, sizeof(gml_hit) * push.count);
    const gml_tree_inputs tree = format == GML_NODES_WIDE ? gml_wide_tree_inputs(c, bvh, node_order)
                                                          : gml_binary_tree_inputs(c, bvh, format, node_order);
    gml_slot sorted = order == GML_SORTED_ORDER ? append_ray_sort(c, rays, push) : (gml_slot){0};
    gml_stage(c, "trace");
    gml_dispatch(c, &(gml_dispatch_desc){"ray_tracing/trace.comp",
                                         {rays, hits, tree.nodes, tree.triangles, sorted},
                                         .threads = {thread_count(&set, order)},
                                         .push = GML_BYTES(push),
                                         .macros = {{"SORTED", sorted.id != 0}}});
    gml_check_hits(c, bvh, set, block, hits);
    gml_work(c, &(gml_work_desc){.bytes = rays.bytes + hits.bytes, .items = push.count, .ceiling = GML_CEILING_NONE});
    gml_metric(c, "triangles", forest.triangles);
}
