/* Moves words through an array of indices: a gather, a scatter, or atomic additions into `target_bytes`. The indices
   are a permutation that keeps runs of `block` words together and moves none out of its `cluster_bytes`. */
#include "workloads/workloads.h"

#include "../../shaders/include/shuffle.h"

#define SHUFFLE_ROUNDS 2
#define PARTIAL_TOTALS 1024

typedef struct permutation {
    uint32_t count, block, cluster; /* in words */
    uint32_t seed, targets;
} permutation;

/* Places [first, end) of the cluster that has `length` words from `start`. A last, partial block stays where it is. */
static void permute_cluster(permutation p, uint32_t start, uint32_t length, uint32_t first, uint32_t end,
                            uint32_t *out) {
    uint32_t blocks = length / p.block;
    uint32_t bits = gml_bits_for(blocks);
    uint32_t seed = gml_random_bits(p.seed, start);
    uint32_t block = first / p.block;
    for (uint32_t i = first; i < end; block++) {
        uint32_t moved = block < blocks ? gml_shuffle_below(block, blocks, bits, seed, SHUFFLE_ROUNDS) : block;
        uint32_t shift = start + (moved - block) * p.block;
        for (uint64_t stop = GML_MIN(end, (block + 1ULL) * p.block); i < stop; i++)
            out[i - first] = i + shift;
    }
}

static void permute(permutation p, uint32_t first, uint32_t count, uint32_t *out) {
    for (uint32_t done = 0; done < count;) {
        uint32_t place = (first + done) % p.cluster;
        uint32_t start = first + done - place;
        uint32_t length = GML_MIN(p.cluster, p.count - start);
        uint32_t taken = GML_MIN(length - place, count - done);
        permute_cluster(p, start, length, place, place + taken, out + done);
        done += taken;
    }
}

static void make_indices(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const permutation p = *(const permutation *)in->args;
    uint32_t *indices = out;
    permute(p, (uint32_t)first, (uint32_t)count, indices);
    for (size_t i = 0; i < count && p.targets < p.count; i++)
        indices[i] %= p.targets;
}

/* What a gather makes of the random words, and what a scatter makes them from: no reference needs the inverse. */
static void make_permuted(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const permutation p = *(const permutation *)in->args;
    uint32_t *words = out;
    permute(p, (uint32_t)first, (uint32_t)count, words);
    for (size_t i = 0; i < count; i++)
        words[i] = gml_random_bits(p.seed, words[i]);
}

/* Target t receives the random words t, t + targets and so on, in whatever order. */
static void make_totals(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const permutation p = *(const permutation *)in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t target = (uint32_t)(first + i);
        uint32_t writers = (p.count - target - 1) / p.targets + 1;
        uint32_t total = 0;
        for (uint32_t k = 0; k < writers; k++)
            total += gml_random_bits(p.seed, target + k * p.targets);
        ((uint32_t *)out)[i] = total;
    }
}

static void fold_totals(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t targets = *(const uint32_t *)in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t total = 0;
        for (size_t part = first + i; part < in->from_count[0]; part += targets)
            total += ((const uint32_t *)in->from[0])[part];
        ((uint32_t *)out)[i] = total;
    }
}

/* A size that is an axis or a constant, in words from 1 to `count`. */
static uint32_t words_in(const gml_case *c, const char *name, uint32_t count) {
    const gml_value *bytes = gml_point_find(c->point, name);
    return bytes ? (uint32_t)GML_MAX(1, GML_MIN(bytes->number / 4, count)) : count;
}

static const gml_array *array_of(gml_case *c, gml_make_fn make, uint32_t count, permutation p) {
    return gml_recipe(c, &(gml_array_desc){count, .make = make, .args = GML_BYTES(p)});
}

/* A few targets would keep only as many threads busy, so their totals are folded from those of a multiple. */
static const gml_array *totals_of(gml_case *c, permutation p) {
    const uint32_t targets = p.targets;
    p.targets *= GML_MAX(1, GML_MIN(PARTIAL_TOTALS, p.count) / targets);
    const gml_array *parts = array_of(c, make_totals, p.targets, p);
    if (p.targets == targets)
        return parts;
    return gml_recipe(c, &(gml_array_desc){targets, .make = fold_totals, .args = GML_BYTES(targets), .from = {parts}});
}

void gml_workload_indexed(gml_case *c) {
    enum { GATHER, SCATTER, ADD };
    uint32_t operation = GML_CHOICE(c, "operation", "gather", "scatter", "add");
    uint32_t count = gml_count(c, 4);
    permutation p = {count, gml_param_or(c, "block", 1, 1, 1U << 20), words_in(c, "cluster_bytes", count),
                     gml_seed(c, 0), count};
    const gml_array *ordered = gml_random(c, p.seed, count, GML_RANDOM_BITS);
    const gml_array *permuted = array_of(c, make_permuted, count, p);
    if (operation == ADD) {
        p.targets = words_in(c, "target_bytes", count);
        ordered = totals_of(c, p);
    }
    gml_slot indices = gml_input(c, array_of(c, make_indices, count, p));
    gml_slot in = gml_input(c, operation == GATHER ? ordered : permuted);
    gml_slot out = gml_output(c, operation == GATHER ? permuted : ordered);
    if (operation == ADD)
        gml_fill(c, out, 0);
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {indices, in, out}, .threads = {count}, .push = GML_BYTES(count)});
    gml_work(c, &(gml_work_desc){
                    .bytes = 12ULL * count, .items = count, .working_set_bytes = 8ULL * count + 4ULL * p.targets});
}
