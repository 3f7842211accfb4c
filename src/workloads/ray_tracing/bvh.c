/* Builds the tree. A subtree of n triangles has n - 1 pairs, so each knows its place and they are built in parallel. */
#include "workloads/ray_tracing/bvh.h"

#include "base/parallel.h"

#include <string.h>

#define BINS 16
#define SHARED_LEVELS 8  /* split level by level; below them, a thread finishes a subtree */
#define BOX_MARGIN 2e-6F /* many times the rounding error of a coordinate */

typedef struct box {
    float low[4], high[4]; /* four, so that the compiler can use vectors */
} box;

static const box empty_box = {{1, 1, 1, 1}, {0}};

static inline void enclose(box *b, const float *low, const float *high) {
    box grown;
    for (size_t axis = 0; axis < 4; axis++) {
        grown.low[axis] = GML_MIN(b->low[axis], low[axis]);
        grown.high[axis] = GML_MAX(b->high[axis], high[axis]);
    }
    *b = grown;
}

static inline void enclose_triangle(box *b, const gml_triangle *triangle) {
    for (size_t k = 0; k < 3; k++)
        enclose(b, triangle->corners[k], triangle->corners[k]);
}

static float half_area(const box *b) { return gml_half_area(b->low, b->high); }

typedef struct subtree {
    box bounds;
    uint32_t first, count; /* of its triangles */
    uint32_t pair, depth;
} subtree;

/* Equal slices of a box along its longest axis. A triangle belongs to the one that holds its centre. */
typedef struct slicing {
    size_t axis;
    float start, scale;
    int bins;
} slicing;

static slicing slice(const subtree *tree) {
    const box *b = &tree->bounds;
    slicing s = {.bins = (int)GML_MIN(BINS, tree->count)};
    for (size_t axis = 1; axis < 3; axis++)
        if (b->high[axis] - b->low[axis] > b->high[s.axis] - b->low[s.axis])
            s.axis = axis;
    s.start = 3 * b->low[s.axis];
    s.scale = (float)s.bins / (3 * (b->high[s.axis] - b->low[s.axis]) + BOX_MARGIN);
    return s;
}

static inline int bin_of(const slicing *s, const gml_triangle *t) {
    int bin = (int)((t->corners[0][s->axis] + t->corners[1][s->axis] + t->corners[2][s->axis] - s->start) * s->scale);
    return GML_MAX(0, GML_MIN(bin, s->bins - 1));
}

/* Gives the first bin of the cheapest cut's right side, and both sides' bounds and counts; or 0 if no cut parts them.
 */
static int cheapest_cut(const gml_triangle *triangles, uint32_t count, const slicing *s, subtree sides[2]) {
    box bins[BINS];
    box from_bin[BINS + 1];
    uint32_t counts[BINS] = {0};
    for (int bin = 0; bin < s->bins; bin++)
        bins[bin] = empty_box;
    for (uint32_t i = 0; i < count; i++) {
        int bin = bin_of(s, &triangles[i]);
        enclose_triangle(&bins[bin], &triangles[i]);
        counts[bin]++;
    }
    from_bin[s->bins] = empty_box;
    for (int bin = s->bins - 1; bin > 0; bin--) {
        from_bin[bin] = from_bin[bin + 1];
        enclose(&from_bin[bin], bins[bin].low, bins[bin].high);
    }
    subtree left = {empty_box};
    int best = 0;
    float best_cost = 0;
    for (int cut = 1; cut < s->bins; cut++) {
        enclose(&left.bounds, bins[cut - 1].low, bins[cut - 1].high);
        left.count += counts[cut - 1];
        uint32_t right = count - left.count;
        float cost = half_area(&left.bounds) * (float)left.count + half_area(&from_bin[cut]) * (float)right;
        if (left.count && right && (!best || cost < best_cost)) {
            best = cut;
            best_cost = cost;
            sides[0] = left;
            sides[1] = (subtree){from_bin[cut], .count = right};
        }
    }
    return best;
}

static void partition(gml_triangle *triangles, uint32_t left_count, const slicing *s, int cut) {
    gml_triangle *right = triangles + left_count;
    for (gml_triangle *left = triangles; left < triangles + left_count; left++) {
        if (bin_of(s, left) < cut)
            continue;
        while (bin_of(s, right) >= cut)
            right++;
        gml_triangle moved = *left;
        *left = *right;
        *right++ = moved;
    }
}

static subtree bound(const gml_triangle *triangles, uint32_t count) {
    subtree tree = {empty_box, .count = count};
    for (uint32_t i = 0; i < count; i++)
        enclose_triangle(&tree.bounds, &triangles[i]);
    return tree;
}

static void split(const gml_bvh *bvh, const subtree *tree, subtree sides[2]) {
    gml_triangle *triangles = bvh->triangles + tree->first;
    const slicing s = slice(tree);
    /* Where one more uneven cut could pass the depth limit, only halving is safe. */
    bool may_choose = tree->count > 2 && tree->count <= 1ULL << (GML_BVH_DEPTH - 1 - tree->depth);
    int cut = may_choose ? cheapest_cut(triangles, tree->count, &s, sides) : 0;
    if (cut) {
        partition(triangles, sides[0].count, &s, cut);
    } else {
        sides[0] = bound(triangles, tree->count / 2);
        sides[1] = bound(triangles + sides[0].count, tree->count - sides[0].count);
    }
    for (uint32_t k = 0; k < 2; k++) {
        subtree *side = &sides[k];
        side->first = tree->first + k * sides[0].count;
        side->pair = tree->pair + (k ? sides[0].count : 1);
        side->depth = tree->depth + 1;
        gml_bvh_node *node = &bvh->pairs[tree->pair][k];
        *node = (gml_bvh_node){.link = side->count == 1 ? GML_BVH_LEAF | side->first : side->pair};
        for (size_t axis = 0; axis < 3; axis++) {
            node->low[axis] = side->bounds.low[axis] - BOX_MARGIN;
            node->high[axis] = side->bounds.high[axis] + BOX_MARGIN;
        }
    }
}

typedef struct build {
    gml_bvh bvh;
    gml_forest forest;
    subtree top[2 << SHARED_LEVELS]; /* the children of entry i are 2i and 2i + 1 */
    size_t level_start;
} build;

static void generate_triangles(void *context, size_t first, size_t count) {
    const build *job = context;
    for (size_t i = first; i < first + count; i++)
        job->bvh.triangles[i] = gml_forest_triangle(job->forest, (uint32_t)i);
}

static void split_level(void *context, size_t first, size_t count) {
    build *job = context;
    for (size_t i = job->level_start + first; i < job->level_start + first + count; i++)
        if (job->top[i].count > 1)
            split(&job->bvh, &job->top[i], &job->top[2 * i]);
}

static void finish_subtrees(void *context, size_t first, size_t count) {
    const build *job = context;
    for (size_t i = first; i < first + count; i++) {
        subtree waiting[GML_BVH_DEPTH + 1] = {job->top[job->level_start + i]};
        for (size_t height = 1; height;) {
            const subtree tree = waiting[--height];
            if (tree.count < 2)
                continue;
            split(&job->bvh, &tree, &waiting[height]);
            height += 2;
        }
    }
}

/* The array holds as many pairs as triangles, the last of them unused, and then the triangles. */
static gml_bvh view(void *array, size_t count) {
    gml_bvh_pair *pairs = array;
    return (gml_bvh){pairs, (gml_triangle *)(pairs + count), (uint32_t)count};
}

static void make_bvh(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    build job = {view(out, count), *(const gml_forest *)in->args};
    memset(job.bvh.pairs[count - 1], 0, sizeof(gml_bvh_pair));
    gml_parallel_for(count, 4096, generate_triangles, &job);
    job.top[1] = bound(job.bvh.triangles, job.bvh.count);
    for (job.level_start = 1; job.level_start < 1U << SHARED_LEVELS; job.level_start *= 2)
        gml_parallel_for(job.level_start, 1, split_level, &job);
    gml_parallel_for(job.level_start, 1, finish_subtrees, &job);
}

const gml_array *gml_bvh_recipe(gml_case *c, gml_forest forest) {
    return gml_recipe(c, &(gml_array_desc){forest.triangles, .width = (sizeof(gml_bvh_pair) + sizeof(gml_triangle)) / 4,
                                           .make = make_bvh, .whole = true, .args = GML_BYTES(forest)});
}

gml_bvh gml_bvh_of(const gml_ingredients *in) { return view((void *)in->from[0], in->from_count[0]); }
