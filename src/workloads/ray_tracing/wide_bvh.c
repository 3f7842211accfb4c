/* Collapses the binary tree into one with up to eight children a node, and compresses it, after Ylitie, Karras and
   Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017). */
#include "workloads/ray_tracing/bvh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 8
#define LEAF_TRIANGLES 3
#define TRIANGLE_COST 1.0F /* as a node's: the test is shorter, but few lanes of a subgroup reach it together */

/* shaders/ray_tracing/wide.glsl reads it. */
typedef struct wide_node {
    float origin[3];
    uint8_t exponents[3], inner_slots;
    uint32_t first_child, first_triangle;
    uint8_t kinds[WIDTH];
    uint8_t planes[3][2][WIDTH]; /* by axis, low and high */
} wide_node;

/* Of a binary subtree: its least cost by the surface area heuristic, when it may take 1 to 7 of a node's slots. */
typedef struct subtree_costs {
    float within[WIDTH - 1];
    uint32_t triangles;
} subtree_costs;

typedef struct collapse {
    gml_bvh bvh;
    subtree_costs *costs; /* by pair */
    wide_node *nodes;
    uint32_t *triangle_order;
    uint32_t *pair_of_node;
    uint32_t node_count, triangle_count;
} collapse;

/* A node has more triangles under it than a leaf holds. In practice there is one for every ten or so. */
static size_t room_for_nodes(size_t triangles) { return triangles / (LEAF_TRIANGLES + 1) + 1; }

static gml_bvh_node enclosing(const gml_bvh_node *pair) {
    gml_bvh_node box = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        box.low[axis] = GML_MIN(pair[0].low[axis], pair[1].low[axis]);
        box.high[axis] = GML_MAX(pair[0].high[axis], pair[1].high[axis]);
    }
    return box;
}

static uint32_t triangles_under(const collapse *job, uint32_t link) {
    return link & GML_BVH_LEAF ? 1 : job->costs[link].triangles;
}

static float cost_within(const collapse *job, const gml_bvh_node *node, uint32_t slots) {
    return node->link & GML_BVH_LEAF ? TRIANGLE_COST * gml_half_area(node->low, node->high)
                                     : job->costs[node->link].within[slots - 1];
}

/* The cheapest way to share the slots between two siblings. */
static float cost_shared(const collapse *job, const gml_bvh_node *pair, uint32_t slots, uint32_t *left_slots) {
    float best = INFINITY;
    for (uint32_t left = 1; left < slots; left++) {
        float cost = cost_within(job, &pair[0], left) + cost_within(job, &pair[1], slots - left);
        *left_slots = cost < best ? left : *left_slots;
        best = GML_MIN(best, cost);
    }
    return best;
}

/* Children lie after their parents, so going backwards finds them done. */
static void find_costs(collapse *job) {
    for (uint32_t i = job->bvh.count - 1, left = 1; i-- > 0;) {
        const gml_bvh_node *pair = job->bvh.pairs[i];
        const gml_bvh_node box = enclosing(pair);
        const float area = gml_half_area(box.low, box.high);
        subtree_costs *costs = &job->costs[i];
        costs->triangles = triangles_under(job, pair[0].link) + triangles_under(job, pair[1].link);
        costs->within[0] = costs->triangles <= LEAF_TRIANGLES ? TRIANGLE_COST * area * (float)costs->triangles
                                                              : area + cost_shared(job, pair, WIDTH, &left);
        for (uint32_t slots = 2; slots < WIDTH; slots++) {
            float shared = cost_shared(job, pair, slots, &left);
            costs->within[slots - 1] = GML_MIN(costs->within[slots - 2], shared);
        }
    }
}

/* Appends the subtrees under a pair that become children, and gives the end of the list. */
static const gml_bvh_node **choose_children(const collapse *job, const gml_bvh_node *pair, uint32_t slots,
                                            const gml_bvh_node **children) {
    uint32_t left = 1;
    cost_shared(job, pair, slots, &left);
    for (size_t k = 0; k < 2; k++) {
        uint32_t share = k ? slots - left : left;
        if (cost_within(job, &pair[k], share) < cost_within(job, &pair[k], 1))
            children = choose_children(job, job->bvh.pairs[pair[k].link], share, children);
        else
            *children++ = &pair[k];
    }
    return children;
}

/* Slot s takes the child that lies furthest towards the corner which the bits of s name, the clearest case first. A ray
   can then order the children by its octant alone. */
static void assign_slots(const gml_bvh_node *box, const gml_bvh_node **children, size_t count,
                         const gml_bvh_node *slots[WIDTH]) {
    float fit[WIDTH * WIDTH] = {0};
    for (size_t i = 0; i < count * WIDTH; i++)
        for (size_t axis = 0; axis < 3; axis++) {
            const gml_bvh_node *child = children[i / WIDTH];
            float offset = child->low[axis] + child->high[axis] - box->low[axis] - box->high[axis];
            fit[i] += i >> axis & 1 ? offset : -offset;
        }
    for (size_t done = 0; done < count; done++) {
        size_t best = 0;
        for (size_t i = 1; i < count * WIDTH; i++)
            best = fit[i] > fit[best] ? i : best;
        slots[best % WIDTH] = children[best / WIDTH];
        for (size_t k = 0; k < WIDTH; k++)
            fit[best / WIDTH * WIDTH + k] = fit[k * WIDTH + best % WIDTH] = -INFINITY;
    }
}

/* On a grid of 255 steps whose size is a power of two, rounded outwards. */
static void quantise(wide_node *node, const gml_bvh_node *box, const gml_bvh_node *const slots[WIDTH]) {
    for (size_t axis = 0; axis < 3; axis++) {
        const double origin = node->origin[axis] = box->low[axis];
        int exponent = 0;
        frexp((box->high[axis] - origin) / 255, &exponent);
        node->exponents[axis] = (uint8_t)(exponent + 127);
        const double steps_a_unit = ldexp(1, -exponent);
        for (size_t slot = 0; slot < WIDTH; slot++)
            if (slots[slot]) {
                node->planes[axis][0][slot] = (uint8_t)((slots[slot]->low[axis] - origin) * steps_a_unit);
                node->planes[axis][1][slot] = (uint8_t)ceil((slots[slot]->high[axis] - origin) * steps_a_unit);
            }
    }
}

static void append_triangles(collapse *job, uint32_t link) {
    if (link & GML_BVH_LEAF)
        job->triangle_order[job->triangle_count++] = link & ~GML_BVH_LEAF;
    else
        for (size_t k = 0; k < 2; k++)
            append_triangles(job, job->bvh.pairs[link][k].link);
}

/* Gives the node's children and triangles the next free places. */
static void write_node(collapse *job, uint32_t index) {
    const gml_bvh_node *pair = job->bvh.pairs[job->pair_of_node[index]];
    const gml_bvh_node box = enclosing(pair);
    const gml_bvh_node *children[WIDTH];
    const gml_bvh_node *slots[WIDTH] = {0};
    assign_slots(&box, children, (size_t)(choose_children(job, pair, WIDTH, children) - children), slots);
    wide_node *node = &job->nodes[index];
    *node = (wide_node){.first_child = job->node_count, .first_triangle = job->triangle_count};
    quantise(node, &box, slots);
    for (uint32_t slot = 0; slot < WIDTH; slot++) {
        uint32_t triangles = slots[slot] ? triangles_under(job, slots[slot]->link) : 0;
        if (triangles > LEAF_TRIANGLES) {
            node->inner_slots |= (uint8_t)(1U << slot);
            node->kinds[slot] = (uint8_t)(1U << 5 | (24 + slot));
            job->pair_of_node[job->node_count++] = slots[slot]->link;
        } else if (triangles) {
            node->kinds[slot] = (uint8_t)(((1U << triangles) - 1) << 5 | (job->triangle_count - node->first_triangle));
            append_triangles(job, slots[slot]->link);
        }
    }
}

static void write_depth_first(collapse *job, uint32_t index) {
    const uint32_t first = job->node_count;
    write_node(job, index);
    for (uint32_t child = first, end = job->node_count; child < end; child++)
        write_depth_first(job, child);
}

/* The array holds the triangles' order, the number of nodes, and the nodes. */
static void make_wide_bvh(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const gml_bvh bvh = gml_bvh_of(in);
    uint32_t *words = memset(out, 0, 4 * count);
    collapse job = {
        bvh,   gml_allocate(bvh.count, sizeof *job.costs),        gml_allocate(bvh.count, sizeof *job.nodes),
        words, gml_allocate(bvh.count, sizeof *job.pair_of_node), .node_count = 1};
    find_costs(&job);
    if (*(const uint32_t *)in->args == GML_DEPTH_FIRST)
        write_depth_first(&job, 0);
    else
        for (uint32_t i = 0; i < job.node_count; i++)
            write_node(&job, i);
    words[bvh.count] = job.node_count;
    if (job.node_count <= room_for_nodes(bvh.count))
        memcpy(words + bvh.count + 1, job.nodes, job.node_count * sizeof *job.nodes);
    else
        gml_error_set(in->error, true, "the wide tree has %u nodes, too many for its buffer", job.node_count);
    free(job.costs);
    free(job.nodes);
    free(job.pair_of_node);
}

static void copy_nodes(const gml_ingredients *in, size_t first, size_t count, void *out) {
    memcpy(out, (const wide_node *)((const uint32_t *)in->from[1] + in->from_count[0] + 1) + first,
           count * sizeof(wide_node));
}

/* Each carries its number in the binary tree, in its first corner's padding, so that hits are the same in both. */
static void gather_triangles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t *order = (const uint32_t *)in->from[1] + first;
    const gml_bvh bvh = gml_bvh_of(in);
    gml_triangle *triangles = out;
    for (size_t i = 0; i < count; i++) {
        triangles[i] = bvh.triangles[order[i]];
        memcpy(&triangles[i].corners[0][3], &order[i], sizeof *order);
    }
}

static bool report_node_bytes(const gml_inspection *inspection) {
    const uint32_t nodes = ((const uint32_t *)inspection->in.from[0])[*(const uint32_t *)inspection->in.args];
    gml_metric(inspection->c, "node_bytes", (double)nodes * sizeof(wide_node));
    return true;
}

gml_tree_inputs gml_wide_tree_inputs(gml_case *c, const gml_array *bvh, gml_node_order node_order) {
    const uint32_t order = node_order;
    const uint32_t triangles = (uint32_t)bvh->desc.count;
    const uint32_t node_words = sizeof(wide_node) / 4;
    if (node_order != GML_DEPTH_FIRST && node_order != GML_BREADTH_FIRST)
        gml_skip(c, "a wide tree lies depth first or breadth first");
    const gml_array *wide =
        gml_recipe(c, &(gml_array_desc){triangles + 1 + room_for_nodes(triangles) * node_words, .make = make_wide_bvh,
                                        .whole = true, .args = GML_BYTES(order), .from = {bvh}});
    gml_inspect(c, &(gml_inspect_desc){report_node_bytes, .args = GML_BYTES(triangles), .from = {wide}});
    gml_tree_inputs inputs;
    inputs.nodes = gml_input(c, gml_recipe(c, &(gml_array_desc){room_for_nodes(triangles), .width = node_words,
                                                                .make = copy_nodes, .from = {bvh, wide}}));
    inputs.triangles = gml_input(c, gml_recipe(c, &(gml_array_desc){triangles, .width = sizeof(gml_triangle) / 4,
                                                                    .make = gather_triangles, .from = {bvh, wide}}));
    return inputs;
}
