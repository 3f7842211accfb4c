/* A kernel reads or writes a buffer in some kind of `memory`. `job` says what else is timed:
     read, write         nothing
     upload_and_read     the host first puts the data there, through a staging buffer if it cannot map that memory
     write_and_download  the host then takes the data out, likewise
     copy_and_read       the data starts in coherent host memory, and the device copies it over in `chunks`
   Reads make `passes` passes over `touched_percent` of the buffer. */
#include "base/parallel.h"
#include "case/streams.h"
#include "workloads/workloads.h"

#define VECTOR_BYTES 16ULL
#define TILE_VECTORS 1024U

typedef struct tiling {
    uint32_t seed, vectors, tile_step, tiles, passes; /* `tiles` counts those that are read */
} tiling;

static gml_slot expected_sums(gml_case *c, tiling t) {
    const gml_array *once = gml_tile_sums(c, t.seed, 4 * t.vectors, 4 * TILE_VECTORS, t.tile_step);
    return gml_output(c, gml_repeated(c, once, (size_t)t.tiles * t.passes));
}

/* `part` starts at tile `first` of those that are read. Returns the last pass. */
static gml_step_id read_part(gml_case *c, tiling t, gml_slot part, uint32_t first, gml_slot sums, gml_order order) {
    uint32_t vectors = (uint32_t)(part.bytes / VECTOR_BYTES);
    uint32_t tiles = (uint32_t)gml_ceil_div(vectors, (uint64_t)t.tile_step * TILE_VECTORS);
    gml_step_id step = 0;
    for (uint32_t pass = 0; pass < t.passes; pass++) {
        const uint32_t push[] = {vectors, tiles, t.tile_step, pass * t.tiles + first};
        step = gml_dispatch(c, &(gml_dispatch_desc){"placement/sum_tiles.comp",
                                                    {part, sums},
                                                    .groups = {tiles},
                                                    .push = GML_BYTES(push),
                                                    .macros = {{"TILE_VECTORS", TILE_VECTORS}},
                                                    .order = pass ? (gml_order){0} : order});
    }
    return step;
}

/* No copy waits for a kernel, so each chunk travels while the one before it is read. A single chunk has
   nothing to overlap with, and needs no second queue. */
static void copy_and_read(gml_case *c, tiling t, gml_slot from, gml_slot to) {
    uint32_t chunk_tiles = (uint32_t)gml_ceil_div(t.tiles, gml_param_or(c, "chunks", 1, 1, 16));
    uint64_t tile_span = VECTOR_BYTES * TILE_VECTORS * t.tile_step;
    bool overlaps = chunk_tiles < t.tiles && c->device->has_queue[GML_QUEUE_TRANSFER];
    gml_queue queue = overlaps ? GML_QUEUE_TRANSFER : GML_QUEUE_MAIN;
    gml_slot sums = expected_sums(c, t);
    gml_step_id last_read = 0;
    for (uint32_t first = 0; first < t.tiles; first += chunk_tiles) {
        uint64_t offset = first * tile_span;
        uint64_t bytes = GML_MIN(chunk_tiles * tile_span, from.bytes - offset);
        gml_slot part = gml_slice(to, offset, bytes);
        gml_step_id copied = gml_transfer(
            c, &(gml_transfer_desc){gml_slice(from, offset, bytes), part, .order = {NULL, queue, {GML_AFTER_NOTHING}}});
        last_read = read_part(c, t, part, first, sums, (gml_order){.after = {copied, last_read}});
    }
}

static void copy_on_host(const gml_host_call *call) {
    gml_parallel_copy(call->slots[1], call->slots[0], *(const uint64_t *)call->args);
}

static void host_copy(gml_case *c, gml_slot from, gml_slot to) {
    gml_stage(c, "host copy");
    gml_host(c, &(gml_host_desc){copy_on_host, {from, to}, GML_BYTES(from.bytes)});
}

static void device_copy(gml_case *c, gml_slot from, gml_slot to) {
    gml_stage(c, "staging copy");
    gml_copy(c, from, to);
}

static gml_slot scratch_in(gml_case *c, gml_placement placement, const gml_array *like) {
    return gml_resource(c, &(gml_resource_desc){.bytes = gml_array_bytes(like), .placement = placement});
}

static gml_slot input_in(gml_case *c, gml_placement placement, const gml_array *words) {
    return gml_resource(c, &(gml_resource_desc){.data = words, .placement = placement});
}

static gml_slot upload(gml_case *c, gml_placement placement, const gml_array *words) {
    gml_slot source = input_in(c, gml_device_host_memory(c->device), words);
    gml_slot target = scratch_in(c, placement, words);
    gml_slot mapped = placement == GML_DEVICE_LOCAL ? scratch_in(c, GML_HOST_COHERENT, words) : target;
    host_copy(c, source, mapped);
    if (placement == GML_DEVICE_LOCAL)
        device_copy(c, mapped, target);
    return target;
}

static void write_words(gml_case *c, tiling t, gml_placement placement, const gml_array *words, bool download) {
    gml_slot result =
        gml_resource(c, &(gml_resource_desc){.expect = words,
                                             .placement = download ? gml_device_host_memory(c->device) : placement});
    gml_slot written = download ? scratch_in(c, placement, words) : result;
    const uint32_t push[] = {4 * t.vectors, t.seed};
    gml_stage(c, "kernel");
    gml_dispatch(c, &(gml_dispatch_desc){"engine/write.comp",
                                         {written},
                                         .threads = {gml_ceil_div(t.vectors, GML_WRITE_VECTORS)},
                                         .push = GML_BYTES(push),
                                         .macros = {{"VECTORS", GML_WRITE_VECTORS}}});
    if (download) {
        gml_slot mapped =
            placement == GML_DEVICE_LOCAL ? scratch_in(c, gml_device_host_memory(c->device), words) : written;
        if (placement == GML_DEVICE_LOCAL)
            device_copy(c, written, mapped);
        host_copy(c, mapped, result);
    }
    gml_work(c, &(gml_work_desc){.bytes = result.bytes, .items = 4ULL * t.vectors, .ceiling = GML_CEILING_WRITE});
}

static uint64_t vectors_touched(tiling t) {
    uint64_t last_start = (uint64_t)(t.tiles - 1) * t.tile_step * TILE_VECTORS;
    return (uint64_t)(t.tiles - 1) * TILE_VECTORS + GML_MIN(TILE_VECTORS, t.vectors - last_start);
}

void gml_workload_placement(gml_case *c) {
    enum { READ, UPLOAD_AND_READ, COPY_AND_READ, WRITE, WRITE_AND_DOWNLOAD };
    uint32_t job = GML_CHOICE(c, "job", "read", "upload_and_read", "copy_and_read", "write", "write_and_download");
    gml_placement placement = (gml_placement)GML_CHOICE(c, "memory", "device_local", "device_local_host_visible",
                                                        "host_coherent", "host_cached");
    uint32_t percent = gml_param_or(c, "touched_percent", 100, 1, 100);
    if (100 % percent)
        gml_reject(c, "touched_percent is %u, but must divide 100", percent);
    tiling t = {gml_seed(c, 0), gml_count(c, VECTOR_BYTES), 100 / percent,
                .passes = gml_param_or(c, "passes", 1, 1, 256)};
    t.tiles = (uint32_t)gml_ceil_div(t.vectors, (uint64_t)t.tile_step * TILE_VECTORS);
    const gml_array *words = gml_random(c, t.seed, 4ULL * t.vectors, GML_RANDOM_BITS);
    if (job >= WRITE) {
        write_words(c, t, placement, words, job == WRITE_AND_DOWNLOAD);
        return;
    }
    if (job == COPY_AND_READ) {
        gml_slot source = input_in(c, GML_HOST_COHERENT, words);
        copy_and_read(c, t, source, scratch_in(c, placement, words));
    } else {
        gml_slot in = (job == READ ? input_in : upload)(c, placement, words);
        gml_stage(c, "kernel");
        read_part(c, t, in, 0, expected_sums(c, t), (gml_order){0});
    }
    uint64_t touched = vectors_touched(t);
    gml_work(c, &(gml_work_desc){.bytes = VECTOR_BYTES * touched * t.passes,
                                 .items = 4 * touched * t.passes,
                                 .working_set_bytes = VECTOR_BYTES * touched,
                                 .ceiling = GML_CEILING_READ});
}
