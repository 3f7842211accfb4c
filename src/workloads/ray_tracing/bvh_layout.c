/* Lays a built tree out for the device: the same boxes and links, in another format and order. */
#include "workloads/ray_tracing/bvh.h"

#include "workloads/pieces/traffic.h"

#include <string.h>

#define LINE_BYTES 128

typedef struct layout {
    uint32_t format, order, seed;
} layout;

/* Element i says which pair goes to place i, and to which place pair i goes. The root's pair stays first. */
typedef struct move {
    uint32_t pair, place;
} move;

static void order_by_level(const gml_bvh *bvh, move *moves) {
    for (uint32_t visited = 0, found = 1; visited < found; visited++)
        for (size_t k = 0; k < 2; k++) {
            uint32_t link = bvh->pairs[moves[visited].pair][k].link;
            if (!(link & GML_BVH_LEAF))
                moves[found++].pair = link;
        }
}

static uint32_t node_words(uint32_t format) { return 16U >> format; }

/* Shuffles runs of `run` moves. The first stays, and so does a shorter one at the end. */
static void shuffle(move *moves, size_t count, size_t run, uint32_t seed) {
    for (uint32_t i = 2; i < count / run; i++) {
        uint32_t other = 1 + gml_random_bits(seed, i) % i;
        for (size_t k = 0; k < run; k++) {
            const move moved = moves[i * run + k];
            moves[i * run + k] = moves[other * run + k];
            moves[other * run + k] = moved;
        }
    }
}

static void make_moves(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const layout *l = in->args;
    const gml_bvh bvh = gml_bvh_of(in);
    move *moves = out;
    for (uint32_t i = 0; i < count; i++)
        moves[i].pair = i;
    const size_t pair_bytes = 8ULL * node_words(l->format);
    if (l->order != GML_DEPTH_FIRST && l->order != GML_SHUFFLED_PAIRS)
        order_by_level(&bvh, moves);
    if (l->order == GML_SHUFFLED_PAIRS || l->order == GML_SAME_LINES)
        shuffle(moves, count, l->order == GML_SAME_LINES ? LINE_BYTES / pair_bytes : 1, l->seed);
    for (size_t i = 0; i < count && l->order == GML_SAME_PAGES; i += GML_PAGE_BYTES / pair_bytes)
        shuffle(moves + i, GML_MIN(GML_PAGE_BYTES / pair_bytes, count - i), 1, l->seed);
    for (uint32_t i = 0; i < count; i++)
        moves[moves[i].pair].place = i;
}

static void encode(gml_bvh_node node, uint32_t format, uint32_t *words) {
    if (format == GML_NODES_COMPACT) {
        memcpy(words, &node, sizeof node);
    } else if (format == GML_NODES_PADDED) {
        memset(words, 0, 64);
        memcpy(words, node.low, sizeof node.low);
        memcpy(words + 4, node.high, sizeof node.high);
        words[8] = node.link;
    } else { /* rounded outwards, so that the box only grows */
        for (size_t axis = 0; axis < 3; axis++)
            words[axis] = (uint32_t)(node.low[axis] * 65536.0) | ((uint32_t)(node.high[axis] * 65536.0) + 1) << 16;
        words[3] = node.link;
    }
}

static void make_nodes(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t format = ((const layout *)in->args)->format;
    const gml_bvh bvh = gml_bvh_of(in);
    const move *moves = in->from[1];
    for (size_t i = 0; i < 2 * count; i++) {
        gml_bvh_node node = bvh.pairs[moves[first + i / 2].pair][i % 2];
        if (!(node.link & GML_BVH_LEAF))
            node.link = moves[node.link].place;
        encode(node, format, (uint32_t *)out + i * node_words(format));
    }
}

static void copy_triangles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    memcpy(out, gml_bvh_of(in).triangles + first, count * sizeof(gml_triangle));
}

gml_tree_inputs gml_binary_tree_inputs(gml_case *c, const gml_array *bvh, gml_node_format format,
                                       gml_node_order order) {
    const size_t pairs = bvh->desc.count - 1;
    /* The other orders are the same in every format, and so are worked out once. */
    layout l = {order == GML_SAME_PAGES || order == GML_SAME_LINES ? format : 0, order, gml_seed(c, 1)};
    const gml_array *moves = gml_recipe(c, &(gml_array_desc){pairs, .width = 2, .make = make_moves, .whole = true,
                                                             .args = GML_BYTES(l), .from = {bvh}});
    l.format = format;
    gml_tree_inputs inputs;
    inputs.nodes =
        gml_input(c, gml_recipe(c, &(gml_array_desc){pairs, .width = 2 * node_words(format), .make = make_nodes,
                                                     .args = GML_BYTES(l), .from = {bvh, moves}}));
    inputs.triangles = gml_input(c, gml_recipe(c, &(gml_array_desc){bvh->desc.count, GML_F32, sizeof(gml_triangle) / 4,
                                                                    .make = copy_triangles, .from = {bvh}}));
    gml_metric(c, "node_bytes", (double)inputs.nodes.bytes);
    return inputs;
}
