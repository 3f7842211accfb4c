/* Reads a table of 16-byte texels through one kind of descriptor. The table is `table_bytes` rounded down to a power of
   two; whatever that is, twice the case's size is read from it. */
#include "workloads/workloads.h"

#include "../../shaders/include/shuffle.h"
#include "../../shaders/read_paths/patterns.h"

#define TEXEL_BYTES 16ULL
#define PASSES 2

typedef struct reading {
    uint32_t threads, seed, x_bits, y_bits, pattern;
} reading;

static void sum_texels(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const reading r = *(const reading *)in->args;
    for (uint32_t i = (uint32_t)first; i < first + count; i++) {
        uint32_t noise = gml_random_bits(~r.seed, i);
        uint32_t texels[GML_READS];
        for (uint32_t k = 0; k < GML_READS; k++)
            texels[k] = gml_texel_of(r.pattern, i, k, noise, r.x_bits, r.y_bits);
        uint32_t sum = 0;
        for (uint32_t word = 0; word < 4; word++)
            for (uint32_t k = 0; k < GML_READS; k++)
                sum += gml_random_bits(r.seed, 4 * texels[k] + word);
        ((uint32_t *)out)[i - first] = sum;
    }
}

void gml_workload_read_paths(gml_case *c) {
    enum { STORAGE_BUFFER, READONLY_BUFFER, UNIFORM_BUFFER, TEXEL_BUFFER, SAMPLED_IMAGE, STORAGE_IMAGE };
    uint32_t path = GML_CHOICE(c, "PATH", "storage_buffer", "readonly_buffer", "uniform_buffer", "texel_buffer",
                               "sampled_image", "storage_image");
    reading r = {PASSES * gml_count(c, GML_READS * TEXEL_BYTES), gml_seed(c, 0),
                 .pattern = GML_CHOICE(c, "pattern", "linear", "local_2d", "column", "random", "broadcast")};
    uint64_t texels = gml_floor_pow2(gml_param_in(c, "table_bytes", 4 * TEXEL_BYTES, UINT32_MAX) / TEXEL_BYTES);
    r.y_bits = gml_bits_for((uint32_t)texels) / 2;
    r.x_bits = gml_bits_for((uint32_t)texels) - r.y_bits;

    gml_resource_desc table = {"the table", gml_random(c, r.seed, 4 * texels, GML_RANDOM_BITS),
                               .format = GML_RGBA32_UINT};
    if (path >= SAMPLED_IMAGE) {
        table.extent[0] = 1U << r.x_bits;
        table.extent[1] = 1U << r.y_bits;
    }
    gml_slot in = gml_resource(c, &table);
    gml_slot sums =
        gml_output(c, gml_recipe(c, &(gml_array_desc){r.threads, .make = sum_texels, .args = GML_BYTES(r)}));
    gml_dispatch(c, &(gml_dispatch_desc){
                        .slots = {in, sums},
                        .threads = {r.threads},
                        .push = GML_BYTES(r),
                        .macros = {{"PATTERN", r.pattern}, {"TEXELS", path == UNIFORM_BUFFER ? (int64_t)texels : 0}}});
    uint64_t reads = (uint64_t)r.threads * GML_READS;
    uint64_t distinct = GML_MIN(texels, r.pattern == GML_PATTERN_broadcast ? gml_ceil_div(reads, 256) : reads);
    gml_work(c, &(gml_work_desc){.bytes = TEXEL_BYTES * reads,
                                 .items = reads,
                                 .working_set_bytes = TEXEL_BYTES * distinct,
                                 .ceiling = GML_CEILING_READ});
}
