#include "case/array.h"

#include "base/numbers.h"
#include "base/random.h"

void gml_make_random(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_random_args args = *(const gml_random_args *)in->args;
    uint32_t seed = args.seed + (uint32_t)first;
    if (args.kind == GML_RANDOM_BITS)
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            ((uint32_t *)out)[i] = gml_random_bits(seed, i);
    else
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            ((float *)out)[i] = args.kind == GML_RANDOM_REALS ? gml_random_real(seed, i) : gml_random_sign(seed, i);
}

uint64_t gml_recipe_key(gml_bytes function, gml_bytes args, const gml_array *const from[GML_MAX_SOURCES]) {
    uint64_t key = gml_hash(gml_hash(GML_HASH_START, function.data, function.size), args.data, args.size);
    for (size_t i = 0; i < GML_MAX_SOURCES && from[i]; i++)
        key = GML_HASH(key, from[i]->key);
    return key;
}

const gml_array *gml_array_create(gml_arena *arena, const gml_array_desc *desc) {
    gml_array *array = gml_arena_allocate(arena, 1, sizeof *array);
    array->desc = *desc;
    array->desc.width = GML_MAX(desc->width, 1);
    array->desc.args.data = gml_arena_copy(arena, desc->args.data, desc->args.size);
    array->element_bytes = gml_type_bytes(desc->type) * array->desc.width;
    const uint64_t shape[] = {desc->count, desc->type, array->desc.width};
    array->key = GML_HASH(gml_recipe_key((gml_bytes)GML_BYTES(desc->make), desc->args, desc->from), shape);
    return array;
}
