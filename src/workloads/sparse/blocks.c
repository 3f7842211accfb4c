#include "workloads/sparse/blocks.h"

#include "base/parallel.h"
#include "primitives/primitives.h"

#include <stdlib.h>
#include <string.h>

#define MOST_BLOCK_BYTES (48 * 1024)
#define SPREAD_THREADS 1024
#define VECTOR 4 /* entries that a thread of the first pass takes at once; each block starts at a multiple */

enum { FROM_COLUMNS, FROM_RUNS };

typedef struct blocking {
    uint32_t threads, per_thread; /* of a tile */
    uint32_t tiles, block_columns, blocks;
    uint32_t chunk; /* the most entries for a workgroup of the first pass */
} blocking;

typedef struct building {
    blocking b;
    const gml_ingredients *in;
    void *out;
} building;

static uint32_t tile_entries(blocking b) { return b.threads * b.per_thread; }

/* The last tile is filled up with entries in column 0. */
static uint32_t column_of(const building *job, size_t tile, uint32_t place) {
    size_t entry = tile * tile_entries(job->b) + place;
    return entry < job->in->from_count[FROM_COLUMNS] ? ((const uint32_t *)job->in->from[FROM_COLUMNS])[entry] : 0;
}

static void for_all_tiles(const gml_ingredients *in, gml_block_fn run, void *out) {
    building job = {*(const blocking *)in->args, in, out};
    gml_parallel_for(job.b.tiles, 16, run, &job);
}

/* A row of `blocks` numbers for each tile, and a last row. Each says where a run starts, and the one above it ends. */
static const uint32_t *run_starts(const gml_ingredients *in, size_t tile) {
    return (const uint32_t *)in->from[FROM_RUNS] + tile * ((const blocking *)in->args)->blocks;
}

static void count_runs(void *context, size_t first, size_t count) {
    const building *job = context;
    for (size_t tile = first; tile < first + count; tile++)
        for (uint32_t place = 0; place < tile_entries(job->b); place++)
            ((uint32_t *)job->out)[(tile + 1) * job->b.blocks + column_of(job, tile, place) / job->b.block_columns]++;
}

static void make_run_starts(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t blocks = ((const blocking *)in->args)->blocks;
    uint32_t *starts = memset(out, 0, 4 * count);
    for_all_tiles(in, count_runs, out);
    for (size_t i = first + blocks; i < count; i++)
        starts[i] += starts[i - blocks];
    for (uint32_t block = 1; block < blocks; block++)
        starts[block] = starts[block - 1] + (uint32_t)gml_round_up(starts[count - blocks + block - 1], VECTOR);
    for (size_t i = blocks; i < count; i++)
        starts[i] += starts[i % blocks];
}

static void list_block_columns(void *context, size_t first, size_t count) {
    const building *job = context;
    const blocking b = job->b;
    uint32_t *next = memcpy(gml_allocate(b.blocks, 4), run_starts(job->in, first), 4ULL * b.blocks);
    for (size_t tile = first; tile < first + count; tile++)
        for (uint32_t place = 0; place < tile_entries(b); place++) {
            uint32_t column = column_of(job, tile, place);
            ((uint16_t *)job->out)[next[column / b.block_columns]++] = (uint16_t)(column % b.block_columns);
        }
    free(next);
}

static void make_block_columns(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for_all_tiles(in, list_block_columns, memset(out, 0, 2 * (first + count)));
}

/* Where each of a tile's runs starts among the tile's own entries. */
static void find_local_starts(const gml_ingredients *in, size_t tile, uint32_t *local) {
    const uint32_t blocks = ((const blocking *)in->args)->blocks, *starts = run_starts(in, tile);
    for (uint32_t block = 0, sum = 0; block < blocks; block++) {
        local[block] = sum;
        sum += starts[blocks + block] - starts[block];
    }
}

static void make_offsets(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t blocks = ((const blocking *)in->args)->blocks;
    for (size_t tile = first; tile < count / blocks; tile++) {
        uint32_t *offsets = (uint32_t *)out + tile * blocks;
        find_local_starts(in, tile, offsets);
        for (uint32_t block = 0; block < blocks; block++)
            offsets[block] = run_starts(in, tile)[block] - offsets[block];
    }
}

/* Threads take the numbered entries in turns, and load the words of four turns as one vector. */
static void list_places(void *context, size_t first, size_t count) {
    const building *job = context;
    const blocking b = job->b;
    uint32_t *next = gml_allocate(b.blocks, 4);
    for (size_t tile = first; tile < first + count; tile++) {
        uint32_t *words = (uint32_t *)job->out + tile * tile_entries(b);
        find_local_starts(job->in, tile, next);
        for (uint32_t owner = 0, place = 0; owner < b.threads; owner++)
            for (uint32_t own = 0; own < b.per_thread; own++, place++) {
                uint32_t block = column_of(job, tile, place) / b.block_columns, number = next[block]++;
                uint32_t turn = number / b.threads, thread = number % b.threads;
                words[(turn / 4 * b.threads + thread) * 4 + turn % 4] =
                    block << GML_PLACE_BITS | (own * b.threads + owner);
            }
    }
    free(next);
}

static void make_places(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first, (void)count;
    for_all_tiles(in, list_places, out);
}

/* Three words for each workgroup of the first pass: its block's first column, and its range of vectors. */
static void make_chunks(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const blocking b = *(const blocking *)in->args;
    uint32_t *chunk = memset(out, 0, 12 * (first + count));
    for (uint32_t block = 0; block < b.blocks; block++) {
        const uint64_t start = run_starts(in, 0)[block], entries = run_starts(in, b.tiles)[block] - start;
        const uint64_t parts = gml_ceil_div(entries, b.chunk), vectors = gml_ceil_div(entries, VECTOR);
        for (uint64_t part = 0; part < parts; part++) {
            *chunk++ = block * b.block_columns;
            *chunk++ = (uint32_t)(start / VECTOR + vectors * part / parts);
            *chunk++ = (uint32_t)(start / VECTOR + vectors * (part + 1) / parts);
        }
    }
}

static uint32_t block_columns(const gml_device *device) {
    return GML_MIN(device->max_shared_bytes, MOST_BLOCK_BYTES) / 4 / SPREAD_THREADS * SPREAD_THREADS;
}

uint32_t gml_column_blocks(const gml_device *device, const gml_csr *csr) {
    return (uint32_t)gml_ceil_div(csr->pattern.rows, block_columns(device));
}

/* Each chunk loads its whole block, so it is long, unless that would leave compute units idle. */
static uint32_t chunk_entries(const gml_csr *csr) {
    return (uint32_t)GML_MIN(GML_MAX(csr->entries / 512, 8192), 32768);
}

gml_runs gml_spread_x(gml_case *c, const gml_csr *csr, gml_sparse_tiling t, gml_slot x) {
    const blocking b = {t.threads,
                        t.per_thread,
                        gml_sparse_tile_count(csr, t),
                        block_columns(c->device),
                        gml_column_blocks(c->device, csr),
                        chunk_entries(csr)};
    if (b.blocks >> (32 - GML_PLACE_BITS))
        gml_skip(c, "%u blocks of columns are too many to number", b.blocks);
    const size_t entries = (size_t)b.tiles * tile_entries(b), runs = (size_t)b.tiles * b.blocks;
    const size_t copies = entries + (size_t)VECTOR * b.blocks;
    const uint32_t push[] = {csr->pattern.rows, (uint32_t)(entries / b.chunk) + b.blocks};
    const gml_array_desc starts = {runs + b.blocks, .make = make_run_starts, .whole = true, .args = GML_BYTES(b),
                                   .from = {csr->columns}};
    gml_array_desc arrays[] = {{copies, GML_U16, .make = make_block_columns},
                               {push[1], .width = 3, .make = make_chunks},
                               {entries, .make = make_places},
                               {runs, .make = make_offsets}};
    gml_slot slots[GML_COUNT(arrays)];
    for (size_t i = 0; i < GML_COUNT(arrays); i++) {
        arrays[i].whole = true;
        arrays[i].args = starts.args;
        arrays[i].from[FROM_COLUMNS] = csr->columns;
        arrays[i].from[FROM_RUNS] = gml_recipe(c, &starts);
        slots[i] = gml_input(c, gml_recipe(c, &arrays[i]));
    }
    const gml_runs made = {gml_scratch(c, 4 * copies), slots[2], slots[3], slots[0].bytes + slots[1].bytes};
    gml_dispatch(c, &(gml_dispatch_desc){"sparse/spread.comp",
                                         {x, made.copies, slots[0], slots[1]},
                                         .groups = {push[1]},
                                         .push = GML_BYTES(push),
                                         .macros = {{"WORKGROUP", gml_workgroup_up_to(c->device, SPREAD_THREADS)},
                                                    {"BLOCK_COLUMNS", b.block_columns}},
                                         .only_these_macros = true});
    return made;
}
