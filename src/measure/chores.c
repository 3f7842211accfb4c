#include "measure/chores.h"

#include "case/streams.h"

#define GENERATE(kind)                                                                                                 \
    {                                                                                                                  \
        "engine/write.comp", .macros = { {"VECTORS", GML_WRITE_VECTORS}, {"KIND", kind} }                              \
    }

static const gml_dispatch_desc sources[GML_CHORE_COUNT] = {
    GENERATE(GML_RANDOM_BITS),
    GENERATE(GML_RANDOM_REALS),
    GENERATE(GML_RANDOM_SIGNS),
    [GML_CHORE_COPY] = {"engine/copy.comp", .macros = {{"VECTORS", GML_COPY_VECTORS}}},
    [GML_CHORE_EVICT] = {"engine/read.comp", .macros = {{"VECTORS", GML_READ_VECTORS}, {"REPLAY", 0}}},
    [GML_CHORE_DIGEST] = {.shader = "engine/digest.comp"},
    [GML_CHORE_CANARY] = {.shader = "engine/canary.comp"},
};

static bool create_view(gml_view *view, gml_gpu *gpu, uint64_t bytes, gml_error *error) {
    gml_buffer_destroy(view->buffer);
    *view = (gml_view){gml_buffer_create(gpu, bytes, GML_DEVICE_LOCAL, error), .bytes = bytes};
    return view->buffer != NULL;
}

bool gml_chores_create(gml_chores *chores, gml_gpu *gpu, gml_kernels *kernels, const char *shader_dir,
                       gml_error *error) {
    *chores = (gml_chores){.gpu = gpu};
    const gml_point point = {.shader_dir = shader_dir};
    for (size_t i = 0; i < GML_CHORE_COUNT; i++)
        gml_kernels_request(kernels, &point, &sources[i]);
    for (size_t i = 0; i < GML_CHORE_COUNT; i++) {
        chores->kernels[i] = gml_kernels_get(kernels, &point, &sources[i], error);
        if (!chores->kernels[i])
            return false;
    }
    return create_view(&chores->sink, gpu, 4, error);
}

void gml_chores_destroy(gml_chores *chores) {
    gml_buffer_destroy(chores->sink.buffer);
    gml_buffer_destroy(chores->eviction.buffer);
    gml_buffer_destroy(chores->eviction_sums.buffer);
}

static uint32_t eviction_tiles(const gml_chores *chores) {
    uint64_t tile_bytes = 16ULL * GML_READ_VECTORS * gml_kernel_shader(chores->kernels[GML_CHORE_EVICT])->workgroup[0];
    return (uint32_t)gml_ceil_div(chores->eviction.bytes, tile_bytes);
}

bool gml_chores_prepare_eviction(gml_chores *chores, gml_commands *commands, uint64_t bytes, gml_error *error) {
    if (!create_view(&chores->eviction, chores->gpu, bytes, error) ||
        !create_view(&chores->eviction_sums, chores->gpu, 4ULL * eviction_tiles(chores), error))
        return false;
    gml_commands_begin(commands, 0);
    gml_chore_generate(chores, commands, (gml_random_args){.kind = GML_RANDOM_BITS}, chores->eviction);
    return gml_commands_run(commands, error);
}

gml_launch gml_chore_spin(const gml_chores *chores, gml_spin spin) {
    /* At 2 GHz: about 50 us, against which launch jitter is small; 100 us, the most that a batch waits; 0.4 ms. */
    static const uint32_t rounds[] = {[GML_SPIN_CANARY] = 6000, [GML_SPIN_IDLE] = 12000, [GML_SPIN_LOAD] = 50000};
    bool wide = spin == GML_SPIN_LOAD && gml_gpu_device(chores->gpu)->type != GML_CPU;
    return (gml_launch){
        chores->kernels[GML_CHORE_CANARY], {chores->sink}, GML_BYTES(rounds[spin]), .grid = {wide ? 1024 : 1, 1, 1}};
}

/* The first view sets the size. Folded, a grid over one binding is always within the limits. */
static void record(const gml_chores *chores, gml_commands *commands, gml_launch launch, uint32_t words_a_thread) {
    gml_error ignored;
    const gml_dispatch_desc size = {.threads = {gml_ceil_div(launch.views[0].bytes / 4, words_a_thread)}};
    gml_launch_set_grid(&launch, gml_gpu_device(chores->gpu), &size, &ignored);
    gml_record_launch(commands, &launch);
}

static uint32_t words_of(gml_view view) { return (uint32_t)(view.bytes / 4); }

void gml_chore_generate(const gml_chores *chores, gml_commands *commands, gml_random_args random, gml_view to) {
    const uint32_t push[] = {words_of(to), random.seed};
    record(chores, commands,
           (gml_launch){chores->kernels[GML_CHORE_GENERATE + random.kind], {to}, .push = GML_BYTES(push)},
           4 * GML_WRITE_VECTORS);
}

void gml_chore_copy(const gml_chores *chores, gml_commands *commands, gml_view from, gml_view to) {
    uint32_t count = words_of(from);
    record(chores, commands, (gml_launch){chores->kernels[GML_CHORE_COPY], {from, to}, .push = GML_BYTES(count)},
           4 * GML_COPY_VECTORS);
}

void gml_chore_evict(const gml_chores *chores, gml_commands *commands) {
    const uint32_t push[] = {words_of(chores->eviction), eviction_tiles(chores), 0, 1};
    record(chores, commands,
           (gml_launch){
               chores->kernels[GML_CHORE_EVICT], {chores->eviction, chores->eviction_sums}, .push = GML_BYTES(push)},
           4 * GML_READ_VECTORS);
    gml_record_barrier(commands, GML_SCOPE_ALL);
}

void gml_chore_digest(const gml_chores *chores, gml_commands *commands, gml_view of, gml_view digests, uint32_t index) {
    const uint32_t push[] = {words_of(of), index};
    record(chores, commands, (gml_launch){chores->kernels[GML_CHORE_DIGEST], {of, digests}, .push = GML_BYTES(push)},
           GML_DIGEST_WORDS);
}
