#include "execute/utilities.h"

#include "case/streams.h"

#define GENERATE(kind)                                                                                                 \
    {                                                                                                                  \
        "engine/write.comp", .macros = { {"VECTORS", GML_WRITE_VECTORS}, {"KIND", kind} }                              \
    }

static const gml_dispatch_desc sources[GML_UTILITY_COUNT] = {
    GENERATE(GML_RANDOM_BITS),
    GENERATE(GML_RANDOM_REALS),
    GENERATE(GML_RANDOM_SIGNS),
    [GML_UTILITY_COPY] = {"engine/copy.comp", .macros = {{"VECTORS", GML_COPY_VECTORS}}},
    [GML_UTILITY_EVICT] = {"engine/read.comp", .macros = {{"VECTORS", GML_READ_VECTORS}, {"REPLAY", 0}}},
    [GML_UTILITY_DIGEST] = {.shader = "engine/digest.comp"},
    [GML_UTILITY_CANARY] = {.shader = "engine/canary.comp"},
};

static bool create_view(gml_view *view, gml_gpu *gpu, uint64_t bytes, gml_placement placement, gml_error *error) {
    gml_buffer_destroy(view->buffer);
    *view = (gml_view){.buffer = gml_buffer_create(gpu, bytes, placement, error)};
    view->bytes = view->buffer ? bytes : 0;
    return view->buffer != NULL;
}

bool gml_utilities_create(gml_utilities *utilities, gml_gpu *gpu, gml_kernels *kernels, const char *shader_dir,
                          gml_error *error) {
    *utilities = (gml_utilities){.gpu = gpu};
    const gml_point point = {.shader_dir = shader_dir};
    for (size_t i = 0; i < GML_UTILITY_COUNT; i++)
        gml_kernels_request(kernels, &point, &sources[i]);
    for (size_t i = 0; i < GML_UTILITY_COUNT; i++) {
        utilities->kernels[i] = gml_kernels_get(kernels, &point, &sources[i], error);
        if (!utilities->kernels[i])
            return false;
    }
    return create_view(&utilities->sink, gpu, 4, GML_DEVICE_LOCAL, error);
}

void gml_utilities_destroy(gml_utilities *utilities) {
    gml_buffer_destroy(utilities->sink.buffer);
    gml_buffer_destroy(utilities->digests.buffer);
    gml_buffer_destroy(utilities->digests_on_host.buffer);
    gml_buffer_destroy(utilities->eviction.buffer);
    gml_buffer_destroy(utilities->eviction_sums.buffer);
}

static uint32_t eviction_tiles(const gml_utilities *utilities) {
    uint64_t tile_bytes =
        16ULL * GML_READ_VECTORS * gml_kernel_shader(utilities->kernels[GML_UTILITY_EVICT])->workgroup[0];
    return (uint32_t)gml_ceil_div(utilities->eviction.bytes, tile_bytes);
}

bool gml_utilities_prepare_eviction(gml_utilities *utilities, gml_commands *commands, uint64_t bytes,
                                    gml_error *error) {
    if (!create_view(&utilities->eviction, utilities->gpu, bytes, GML_DEVICE_LOCAL, error) ||
        !create_view(&utilities->eviction_sums, utilities->gpu, 4ULL * eviction_tiles(utilities), GML_DEVICE_LOCAL,
                     error))
        return false;
    gml_commands_begin(commands, 0);
    gml_utility_generate(utilities, commands, (gml_random_args){.kind = GML_RANDOM_BITS}, utilities->eviction);
    return gml_commands_run(commands, error);
}

bool gml_utilities_prepare_digests(gml_utilities *utilities, size_t count, gml_error *error) {
    uint64_t bytes = gml_round_up(count * sizeof(uint64_t), 1024);
    gml_placement mapped = gml_device_host_memory(gml_gpu_device(utilities->gpu));
    return (bytes <= utilities->digests.bytes && utilities->digests.bytes == utilities->digests_on_host.bytes) ||
           (create_view(&utilities->digests, utilities->gpu, bytes, GML_DEVICE_LOCAL, error) &&
            create_view(&utilities->digests_on_host, utilities->gpu, bytes, mapped, error));
}

gml_launch gml_utility_spin(const gml_utilities *utilities, gml_spin spin) {
    /* At 2 GHz: about 50 us, against which launch jitter is small; 100 us, the most that a batch waits; 0.4 ms. */
    static const uint32_t rounds[] = {[GML_SPIN_CANARY] = 6000, [GML_SPIN_IDLE] = 12000, [GML_SPIN_LOAD] = 50000};
    bool wide = spin == GML_SPIN_LOAD && gml_gpu_device(utilities->gpu)->type != GML_CPU;
    return (gml_launch){utilities->kernels[GML_UTILITY_CANARY],
                        {utilities->sink},
                        GML_BYTES(rounds[spin]),
                        .grid = {wide ? 1024 : 1, 1, 1}};
}

/* The first view sets the size. Folded, a grid over one binding is always within the limits. */
static void record(const gml_utilities *utilities, gml_commands *commands, gml_launch launch, uint32_t words_a_thread) {
    gml_error ignored;
    const gml_dispatch_desc size = {.threads = {gml_ceil_div(launch.views[0].bytes / 4, words_a_thread)}};
    gml_launch_set_grid(&launch, gml_gpu_device(utilities->gpu), &size, &ignored);
    gml_record_launch(commands, &launch);
}

static uint32_t words_of(gml_view view) { return (uint32_t)(view.bytes / 4); }

void gml_utility_generate(const gml_utilities *utilities, gml_commands *commands, gml_random_args random, gml_view to) {
    const uint32_t push[] = {words_of(to), random.seed};
    record(utilities, commands,
           (gml_launch){utilities->kernels[GML_UTILITY_GENERATE + random.kind], {to}, .push = GML_BYTES(push)},
           4 * GML_WRITE_VECTORS);
}

void gml_utility_copy(const gml_utilities *utilities, gml_commands *commands, gml_view from, gml_view to) {
    uint32_t count = words_of(from);
    record(utilities, commands,
           (gml_launch){utilities->kernels[GML_UTILITY_COPY], {from, to}, .push = GML_BYTES(count)},
           4 * GML_COPY_VECTORS);
}

void gml_utility_evict(const gml_utilities *utilities, gml_commands *commands) {
    const uint32_t push[] = {words_of(utilities->eviction), eviction_tiles(utilities), 0, 1};
    record(utilities, commands,
           (gml_launch){utilities->kernels[GML_UTILITY_EVICT],
                        {utilities->eviction, utilities->eviction_sums},
                        .push = GML_BYTES(push)},
           4 * GML_READ_VECTORS);
    gml_record_barrier(commands, GML_SCOPE_ALL);
}

void gml_utility_digest(const gml_utilities *utilities, gml_commands *commands, gml_view of, uint32_t index) {
    const uint32_t push[] = {words_of(of), index};
    record(utilities, commands,
           (gml_launch){utilities->kernels[GML_UTILITY_DIGEST], {of, utilities->digests}, .push = GML_BYTES(push)},
           GML_DIGEST_WORDS);
}
