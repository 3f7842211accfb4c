/* A field's `init`. The values depend on the seed and on the names, never on the layout. */
#include "manifest/custom/custom.h"

#include "../../../shaders/include/shuffle.h"

#include <math.h>
#include <string.h>

typedef enum source { WHOLE_RANGE, BETWEEN, BETWEEN_WIDE, INDEX, PERMUTATION, LIST } source;

typedef struct generator {
    uint32_t source, type, components, seed;
    uint64_t scalars;
    double low, high;        /* BETWEEN */
    uint64_t wide_low, span; /* BETWEEN_WIDE; a span of 0 stands for 2^64 */
    uint64_t list_length;    /* in scalars, which follow the generator in memory */
} generator;

static uint32_t permuted(uint32_t index, uint64_t count, uint32_t seed) {
    uint32_t bits = gml_bits_for((uint32_t)GML_MIN(count, 1U << 31));
    return gml_shuffle_below(index, (uint32_t)count, bits, seed, 1);
}

static double between(const generator *g, size_t index) {
    bool is_float = gml_type_kind(g->type) == 'f';
    int bits = is_float ? 24 : 32;
    double value = g->low + (g->high - g->low) * ldexp(gml_random_bits(g->seed, (uint32_t)index) >> (32 - bits), -bits);
    if (g->type == GML_F32 && (float)value >= g->high) /* rounding must not reach the open end */
        return nextafterf((float)value, -INFINITY);
    return is_float ? value : fmin(value, g->high - 1);
}

/* The upper half of the 128-bit product. */
static uint64_t multiply_high(uint64_t a, uint64_t b) {
    uint64_t middle = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (((uint32_t)a * (b >> 32) + (uint32_t)middle) >> 32);
}

static void write_scalar(const generator *g, size_t index, size_t bytes, void *to) {
    uint64_t bits = 0;
    switch (g->source) {
    case BETWEEN: gml_scalar_write(g->type, between(g, index), to); break;
    case INDEX: gml_scalar_write(g->type, (double)index, to); break;
    case PERMUTATION: gml_scalar_write(g->type, permuted((uint32_t)index, g->scalars, g->seed), to); break;
    case LIST: memcpy(to, (const char *)(g + 1) + index % g->list_length * bytes, bytes); break;
    default:
        bits = gml_random_bits(g->seed, (uint32_t)index) | (uint64_t)gml_random_bits(~g->seed, (uint32_t)index) << 32;
        bits = g->wide_low + (g->span ? multiply_high(bits, g->span) : bits);
        memcpy(to, &bits, bytes);
    }
}

static void generate(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const generator *g = in->args;
    size_t bytes = gml_type_bytes(g->type);
    for (size_t i = 0; i < count * g->components; i++)
        write_scalar(g, first * g->components + i, bytes, (char *)out + i * bytes);
}

static void store(gml_user_case *user, gml_value value, gml_type type, void *to) {
    gml_error error;
    if (!gml_value_store(value, type, to, &error))
        gml_user_reject(user, "init: %s %s", gml_type_name(type).text, error.text);
}

static void set_range(gml_user_case *user, const gml_given bounds[2], generator *g) {
    const gml_value low = gml_user_number(user, bounds[0].number, "init");
    const gml_value high = gml_user_number(user, bounds[1].number, "init");
    bool is_float = gml_type_kind(g->type) == 'f';
    uint64_t first = 0;
    uint64_t last = 0;
    if (!gml_value_is_less(low, high))
        gml_user_reject(user, "init: the range [%s, %s) is empty", gml_value_label(low).text,
                        gml_value_label(high).text);
    store(user, low, g->type, &first);
    store(user, gml_value_add(high, (gml_value){.number = is_float ? 0 : -1}), g->type, &last);
    if (is_float || (low.number >= -0x1p32 && high.number <= 0x1p32 && high.number - low.number <= 0x1p32)) {
        *g = (generator){BETWEEN, g->type, g->components, g->seed, g->scalars, low.number, high.number};
        return;
    }
    g->source = BETWEEN_WIDE;
    g->wide_low = first;
    g->span = last - first + 1;
}

/* In a table of addresses, each item of the list fills 64 bits, whether the type is u64 or a pair of words. */
static const generator *with_list(gml_user_case *user, const gml_custom_init *init, generator head) {
    gml_type type = init->kind == GML_INIT_ADDRESSES ? GML_U64 : head.type;
    size_t bytes = gml_type_bytes(type);
    head.source = LIST;
    head.list_length = init->count * bytes / gml_type_bytes(head.type);
    generator *g = gml_arena_allocate(&user->c->arena, 1, sizeof *g + init->count * bytes);
    *g = head;
    const char *word = init->values->number ? init->values->number->text : NULL;
    if (init->count == 1 && word && gml_is_identifier(word) && !gml_point_find(&user->scope, word))
        gml_user_reject(user, "init: '%s' is not random, zero, index, permutation or an axis", word);
    if (head.list_length && head.scalars % head.list_length)
        gml_user_reject(user, "init: a list of %zu values does not repeat evenly in %llu", init->count,
                        (unsigned long long)(g->scalars * gml_type_bytes(head.type) / bytes));
    for (size_t i = 0; i < init->count; i++)
        store(user, gml_user_number(user, init->values[i].number, "init"), type, (char *)(g + 1) + i * bytes);
    return g;
}

/* A float holds every whole number only up to a point. */
static bool counts_to(gml_type type, uint64_t last) {
    uint64_t stored = 0;
    gml_scalar_write(type, (double)(last | 1), &stored);
    return gml_scalar_fits(type, (double)last) && gml_scalar_read(type, &stored) == (double)(last | 1);
}

static const generator *choose_generator(gml_user_case *user, const gml_custom_init *init, generator head) {
    switch (init->kind) {
    case GML_INIT_RANDOM:
        if (gml_type_kind(head.type) == 'f')
            head = (generator){BETWEEN, head.type, head.components, head.seed, head.scalars, -1, 1};
        break;
    case GML_INIT_BETWEEN: set_range(user, init->values, &head); break;
    case GML_INIT_INDEX: head.source = INDEX; break;
    case GML_INIT_PERMUTATION:
        head.source = PERMUTATION;
        if (head.scalars > 1ULL << 31 || !counts_to(head.type, head.scalars - 1))
            gml_user_reject(user, "init: %s cannot hold a permutation of %llu", gml_type_name(head.type).text,
                            (unsigned long long)head.scalars);
        break;
    default: return with_list(user, init, head);
    }
    return gml_arena_copy(&user->c->arena, &head, sizeof head);
}

const gml_array *gml_initial_values(gml_user_case *user, const gml_user_buffer *buffer, uint32_t index) {
    const gml_field_layout *field = &buffer->layout.fields[index];
    const gml_custom_init *init = &buffer->spec->fields[index].init;
    uint64_t count = buffer->layout.count;
    if (init->kind == GML_INIT_NONE)
        return NULL;
    if (init->kind == GML_INIT_FILE)
        return gml_file_values(user, init->file, field, count);
    const char *name = buffer->spec->fields[index].name;
    uint32_t seed = gml_seed(user->c, (uint32_t)gml_hash(GML_HASH_START, name, strlen(name)));
    if (init->kind == GML_INIT_RANDOM && gml_type_bytes(field->type) == 4) /* the same values, made on the device */
        return gml_random(user->c, seed, count * field->components,
                          field->type == GML_F32 ? GML_RANDOM_REALS : GML_RANDOM_BITS);
    const generator *g = choose_generator(
        user, init, (generator){WHOLE_RANGE, field->type, field->components, seed, count * field->components});
    return gml_recipe(user->c, &(gml_array_desc){count, field->type, field->components, generate,
                                                 .args = {g, sizeof *g + g->list_length * gml_type_bytes(g->type)}});
}
