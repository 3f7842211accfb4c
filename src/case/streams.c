#include "case/streams.h"

#define MAX_VECTORS 64

static const char *shader_or(const gml_case *c, const char *tuned) {
    return c->point->shader ? c->point->shader : tuned;
}

/* A thread moves VECTORS vectors of 4 words, or one word when that is 0. */
static void dispatch_stream(gml_case *c, gml_dispatch_desc *dispatch, uint32_t count, uint32_t default_vectors) {
    uint32_t vectors = gml_param_or(c, "VECTORS", default_vectors, 0, MAX_VECTORS);
    dispatch->macros[0] = (gml_macro){"VECTORS", vectors};
    dispatch->threads[0] = gml_ceil_div(count, vectors ? 4 * vectors : 1);
    gml_dispatch(c, dispatch);
}

void gml_describe_write(gml_case *c) {
    uint32_t count = gml_count(c, 4);
    const uint32_t push[] = {count, gml_seed(c, 0)};
    gml_slot out = gml_output(c, gml_random(c, gml_seed(c, 0), count, GML_RANDOM_BITS));
    dispatch_stream(c, &(gml_dispatch_desc){shader_or(c, "engine/write.comp"), {out}, .push = GML_BYTES(push)}, count,
                    GML_WRITE_VECTORS);
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * count, .items = count, .ceiling = GML_CEILING_WRITE});
}

void gml_describe_copy(gml_case *c) {
    uint32_t count = gml_count(c, 4);
    const gml_array *words = gml_random(c, gml_seed(c, 0), count, GML_RANDOM_BITS);
    gml_slot in = gml_input(c, words);
    gml_slot out = gml_output(c, words);
    dispatch_stream(c, &(gml_dispatch_desc){shader_or(c, "engine/copy.comp"), {in, out}, .push = GML_BYTES(count)},
                    count, GML_COPY_VECTORS);
    gml_work(c, &(gml_work_desc){.bytes = 8ULL * count, .items = count});
}

typedef struct tiling {
    uint32_t seed, count, tile_words, spacing;
} tiling;

static void sum_tiles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const tiling shape = *(const tiling *)in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t start = (uint32_t)(first + i) * shape.spacing;
        uint32_t end = GML_MIN(shape.count, start + shape.tile_words);
        uint32_t sum = 0;
        for (uint32_t word = start; word < end; word++)
            sum += gml_random_bits(shape.seed, word);
        ((uint32_t *)out)[i] = sum;
    }
}

const gml_array *gml_tile_sums(gml_case *c, uint32_t seed, uint32_t count, uint32_t tile_words, uint32_t tile_step) {
    const tiling shape = {seed, count, tile_words, tile_words * tile_step};
    return gml_recipe(
        c, &(gml_array_desc){gml_ceil_div(count, shape.spacing), .make = sum_tiles, .args = GML_BYTES(shape)});
}

static void repeat_words(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = ((const uint32_t *)in->from[0])[(first + i) % in->from_count[0]];
}

const gml_array *gml_repeated(gml_case *c, const gml_array *words, size_t count) {
    return gml_recipe(c, &(gml_array_desc){count, .make = repeat_words, .from = {words}});
}

void gml_describe_replay(gml_case *c, uint64_t window_bytes, uint32_t passes) {
    uint32_t wide = GML_WIDE_WORKGROUP(c->device->max_workgroup_threads, gml_device_default_workgroup(c->device));
    /* From a cache, the shape that suits the memory is bound by its workgroups' sums instead. */
    bool cached = passes > 1;
    uint32_t workgroup = gml_param_or(c, "WORKGROUP", cached ? gml_device_default_workgroup(c->device) : wide, 1, 4096);
    uint32_t vectors = gml_param_or(c, "VECTORS", cached ? 2 * GML_READ_VECTORS : GML_READ_VECTORS, 1, MAX_VECTORS);
    tiling shape = {.seed = gml_seed(c, 0), .count = gml_count(c, 4), .tile_words = 4 * vectors * workgroup};
    uint32_t tiles = (uint32_t)gml_ceil_div(shape.count, shape.tile_words);
    uint64_t window_tiles = gml_ceil_div(window_bytes, 4ULL * shape.tile_words);
    const uint32_t push[] = {shape.count, tiles, (uint32_t)GML_MIN(window_tiles, tiles), passes};

    const gml_array *sums = gml_tile_sums(c, shape.seed, shape.count, shape.tile_words, 1);
    gml_slot in = gml_input(c, gml_random(c, shape.seed, shape.count, GML_RANDOM_BITS));
    /* The sums are stored tile by tile, whatever order the passes ran in. */
    gml_slot out = gml_output(c, gml_repeated(c, sums, (size_t)tiles * passes));
    gml_dispatch(c,
                 &(gml_dispatch_desc){shader_or(c, "engine/read.comp"),
                                      {in, out},
                                      .groups = {(uint64_t)tiles * passes},
                                      .push = GML_BYTES(push),
                                      .macros = {{"VECTORS", vectors}, {"REPLAY", cached}, {"WORKGROUP", workgroup}}});
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * shape.count * passes,
                                 .items = (uint64_t)shape.count * passes,
                                 .working_set_bytes = 4ULL * shape.count,
                                 .ceiling = GML_CEILING_READ});
}

void gml_describe_read(gml_case *c) { gml_describe_replay(c, c->point->size_bytes, 1); }

/* With a factor and a term of 1, each multiply-add counts itself, exactly. */
static void count_multiply_adds(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)in;
    for (size_t i = 0; i < count; i++) {
        size_t sum = 0;
        for (size_t chain = 0; chain < GML_FMA_CHAINS; chain++)
            sum += (first + i) % 1024 + chain + GML_FMA_LENGTH;
        ((float *)out)[i] = (float)sum;
    }
}

void gml_describe_multiply_add(gml_case *c) {
    const struct {
        uint32_t count, length;
        float factor, term;
    } push = {gml_count(c, 4), GML_FMA_LENGTH, 1, 1};
    gml_slot out = gml_output(c, gml_recipe(c, &(gml_array_desc){push.count, GML_F32, .make = count_multiply_adds}));
    gml_dispatch(
        c, &(gml_dispatch_desc){
               shader_or(c, "engine/multiply_add.comp"), {out}, .threads = {push.count}, .push = GML_BYTES(push)});
    gml_work(c, &(gml_work_desc){.flops = 2ULL * GML_FMA_CHAINS * GML_FMA_LENGTH * push.count,
                                 .items = push.count,
                                 .ceiling = GML_CEILING_FP32});
}
