/* Maps each number of BITS bits to a new one: 3x + 1 for an integer, x / 2 + 1 for a FLOAT. A thread takes VECTOR
   numbers or, if they are PACKED, VECTOR words full of them. */
#include "workloads/pieces/shapes.h"
#include "workloads/workloads.h"

#include <string.h>

#define MOST_A_THREAD 16 /* four words of bytes */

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

/* An odd number below 512, of either sign: even a half holds it and its image exactly, and neither is zero. */
static float real_at(numbers n, uint32_t index) {
    float value = (float)((int32_t)(gml_random_bits(n.seed, index) >> 22 | 1) - 512);
    return n.mapped ? 0.5F * value + 1 : value;
}

/* For a value that is a normal half. Unlike gml_scalar_write, it is cheap enough for a GiB of them. */
static uint16_t to_half(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10)));
}

static void make_reals(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const numbers n = *(const numbers *)in->args;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        float value = real_at(n, (uint32_t)first + i);
        if (n.bits == 16)
            ((uint16_t *)out)[i] = to_half(value);
        else if (n.bits == 32)
            ((float *)out)[i] = value;
        else
            ((double *)out)[i] = value;
    }
}

static const gml_array *reals(gml_case *c, numbers n, uint32_t count) {
    static const gml_type types[] = {GML_F16, GML_F32, GML_F64};
    return gml_recipe(c, &(gml_array_desc){count, types[n.bits / 32], .make = make_reals, .args = GML_BYTES(n)});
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
