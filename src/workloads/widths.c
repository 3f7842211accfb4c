/* Maps each number of BITS bits to a new one: 3x + 1 for an integer, x / 2 + 1 for a FLOAT. A thread takes VECTOR
   numbers or, if they are PACKED, VECTOR words full of them. */
#include "primitives/primitives.h"
#include "workloads/workloads.h"

#include <string.h>

#define MOST_A_THREAD 16 /* four words of bytes */
#define PALETTE_BITS 9
#define PALETTE (1 << PALETTE_BITS)

typedef struct numbers {
    uint32_t seed, bits, mapped;
} numbers;

static void map_integers(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const numbers n = *(const numbers *)in->args;
    if (n.bits == 64) {
        for (size_t i = 0; i < count; i++) {
            uint32_t word = 2 * (uint32_t)(first + i);
            ((uint64_t *)out)[i] =
                3 * ((uint64_t)gml_random_bits(n.seed, word + 1) << 32 | gml_random_bits(n.seed, word)) + 1;
        }
        return;
    }
    const uint32_t mask = UINT32_MAX >> (32 - n.bits);
    uint32_t *words = memset(out, 0, 4 * count);
    for (uint32_t shift = 0; shift < 32; shift += n.bits)
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            words[i] |= ((3 * (gml_random_bits(n.seed, (uint32_t)first + i) >> shift) + 1) & mask) << shift;
}

static gml_type real_type(numbers n) {
    static const gml_type types[] = {GML_F16, GML_F32, GML_F64};
    return types[n.bits / 32];
}

/* Each odd number below 512, of either sign: even a half holds it and its image exactly, and neither is zero. */
static void make_palette(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const numbers n = *(const numbers *)in->args;
    for (size_t i = 0; i < count; i++) {
        double value = 2.0 * (double)(first + i) + 1 - PALETTE;
        gml_scalar_write(real_type(n), n.mapped ? 0.5 * value + 1 : value, (char *)out + i * (n.bits / 8));
    }
}

/* Drawn from a palette, since encoding each of a GiB of halves would be slow. */
static void draw_reals(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const numbers n = *(const numbers *)in->args;
    const void *palette = in->from[0];
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t drawn = gml_random_bits(n.seed, (uint32_t)first + i) >> (32 - PALETTE_BITS);
        if (n.bits == 16)
            ((uint16_t *)out)[i] = ((const uint16_t *)palette)[drawn];
        else if (n.bits == 32)
            ((float *)out)[i] = ((const float *)palette)[drawn];
        else
            ((double *)out)[i] = ((const double *)palette)[drawn];
    }
}

static const gml_array *reals(gml_case *c, numbers n, uint32_t count) {
    const gml_array *palette =
        gml_recipe(c, &(gml_array_desc){PALETTE, real_type(n), .make = make_palette, .args = GML_BYTES(n)});
    return gml_recipe(
        c, &(gml_array_desc){count, real_type(n), .make = draw_reals, .args = GML_BYTES(n), .from = {palette}});
}

static const gml_array *integers(gml_case *c, numbers n, uint32_t count) {
    size_t words = (size_t)count * n.bits / 32;
    if (!n.mapped)
        return gml_random(c, n.seed, words, GML_RANDOM_BITS);
    bool wide = n.bits == 64;
    return gml_recipe(c, &(gml_array_desc){wide ? count : words, wide ? GML_U64 : GML_U32, .make = map_integers,
                                           .args = GML_BYTES(n)});
}

void gml_workload_widths(gml_case *c) {
    bool real = gml_param_in(c, "FLOAT", 0, 1);
    bool packed = gml_param_in(c, "PACKED", 0, 1);
    uint32_t bits = gml_power_of_two(c, "BITS", gml_param_in(c, "BITS", real ? 16 : 8, packed ? 32 : 64));
    uint32_t vector = gml_power_of_two(c, "VECTOR", gml_param_in(c, "VECTOR", 1, 4));
    uint32_t count = MOST_A_THREAD * gml_count(c, MOST_A_THREAD * sizeof(uint64_t));
    uint32_t threads = count / vector / (packed ? 32 / bits : 1);
    const gml_array *(*array)(gml_case *, numbers, uint32_t) = real ? reals : integers;
    gml_slot in = gml_input(c, array(c, (numbers){gml_seed(c, 0), bits, .mapped = false}, count));
    gml_slot out = gml_output(c, array(c, (numbers){gml_seed(c, 0), bits, .mapped = true}, count));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out}, .threads = {threads}, .push = GML_BYTES(threads)});
    gml_work(c, &(gml_work_desc){.bytes = 2ULL * count * bits / 8, .items = count});
}
