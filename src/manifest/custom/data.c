/* A field's `init`. The values depend on the seed and on the names, never on the layout. */
#include "manifest/custom/custom.h"

#include "../../../shaders/include/shuffle.h"

#include <math.h>
#include <string.h>

typedef enum source { WHOLE_RANGE, BETWEEN, INDEX, PERMUTATION, LIST } source;

typedef struct generator {
    uint32_t source, type, components, seed;
    uint64_t scalars, value_count;
} generator;

/* The bounds, or the list, follow it in memory. */
static double *values_of(const generator *g) { return (double *)(g + 1); }

static uint32_t permuted(uint32_t index, uint64_t count, uint32_t seed) {
    uint32_t bits = gml_bits_for((uint32_t)GML_MIN(count, 1U << 31));
    return gml_shuffle_below(index, (uint32_t)count, bits, seed, 1);
}

static double generated(const generator *g, size_t index) {
    switch (g->source) {
    case BETWEEN: {
        int bits = gml_type_kind(g->type) == 'f' ? 24 : 32; /* more would round up to the open end */
        return values_of(g)[0] + (values_of(g)[1] - values_of(g)[0]) *
                                     ldexp(gml_random_bits(g->seed, (uint32_t)index) >> (32 - bits), -bits);
    }
    case INDEX: return (double)index;
    case PERMUTATION: return permuted((uint32_t)index, g->scalars, g->seed);
    default: return values_of(g)[index % g->value_count];
    }
}

static void generate(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const generator *g = in->args;
    size_t bytes = gml_type_bytes(g->type);
    for (size_t i = 0; i < count * g->components; i++) {
        size_t index = first * g->components + i;
        char *to = (char *)out + i * bytes;
        if (g->source == WHOLE_RANGE)
            memcpy(to,
                   (uint32_t[]){gml_random_bits(g->seed, (uint32_t)index), gml_random_bits(~g->seed, (uint32_t)index)},
                   bytes);
        else
            gml_scalar_write(g->type, generated(g, index), to);
    }
}

static generator *with_values(gml_user_case *user, generator head, const cJSON *values, bool are_bounds) {
    const cJSON *item = cJSON_IsArray(values) ? values->child : values;
    head.value_count = cJSON_IsArray(values) ? (uint64_t)cJSON_GetArraySize(values) : 1;
    generator *g = gml_arena_allocate(&user->c->arena, 1, sizeof *g + head.value_count * sizeof(double));
    *g = head;
    for (size_t i = 0; item && i < g->value_count; i++, item = item->next) {
        values_of(g)[i] = gml_user_number(user, item, "init");
        bool is_open_end = are_bounds && i == 1 && gml_type_kind(g->type) != 'f';
        if (!gml_scalar_fits(g->type, values_of(g)[i] - is_open_end))
            gml_user_reject(user, "init: %s cannot hold %.15g", gml_type_name(g->type).text, values_of(g)[i]);
    }
    if (are_bounds && values_of(g)[0] >= values_of(g)[1])
        gml_user_reject(user, "init: the range [%g, %g) is empty", values_of(g)[0], values_of(g)[1]);
    if (!are_bounds && g->scalars % g->value_count)
        gml_user_reject(user, "init: a list of %llu values does not repeat evenly in %llu",
                        (unsigned long long)g->value_count, (unsigned long long)g->scalars);
    return g;
}

static bool is_word(const cJSON *init, const char *word) {
    return cJSON_IsString(init) && gml_respell(init->valuestring, word);
}

static const generator *choose_generator(gml_user_case *user, generator head, const cJSON *init) {
    cJSON one = {.type = cJSON_Number, .valuedouble = 1};
    cJSON minus_one = {.next = &one, .type = cJSON_Number, .valuedouble = -1};
    bool random_floats = is_word(init, "random") && gml_type_kind(head.type) == 'f';
    if (random_floats || cJSON_IsObject(init)) {
        head.source = BETWEEN;
        return with_values(
            user, head, random_floats ? &(cJSON){.child = &minus_one, .type = cJSON_Array} : gml_json(init, "random"),
            true);
    }
    if (is_word(init, "index") || is_word(init, "permutation")) {
        head.source = is_word(init, "index") ? INDEX : PERMUTATION;
        if (head.source == PERMUTATION &&
            (head.scalars > 1ULL << 31 || !gml_scalar_fits(head.type, (double)head.scalars - 1)))
            gml_user_reject(user, "init: %s cannot hold a permutation of %llu", gml_type_name(head.type).text,
                            (unsigned long long)head.scalars);
    } else if (!is_word(init, "random")) {
        const char *word = is_word(init, "zero") ? NULL : cJSON_GetStringValue(init);
        if (word && gml_is_identifier(word) && !gml_point_find(&user->scope, word))
            gml_user_reject(user, "init: '%s' is not random, zero, index, permutation or an axis", word);
        head.source = LIST;
        return with_values(user, head, is_word(init, "zero") ? &(cJSON){.type = cJSON_Number} : init, false);
    }
    return gml_arena_copy(&user->c->arena, &head, sizeof head);
}

const gml_array *gml_initial_values(gml_user_case *user, const gml_user_buffer *buffer, uint32_t index) {
    const gml_field_layout *field = &buffer->layout.fields[index];
    const cJSON *init = gml_field_setting(buffer, index, "init");
    uint64_t count = buffer->layout.count;
    if (!init)
        return NULL;
    if (cJSON_IsObject(init) && cJSON_GetArraySize(init) != 1) {
        gml_user_reject(user, "init: give either 'random' or 'file'");
        return NULL;
    }
    if (gml_json(init, "file"))
        return gml_file_values(user, gml_json_text(init, "file"), field, count);
    const char *name = buffer->field_names[index];
    uint32_t seed = gml_seed(user->c, (uint32_t)gml_hash(GML_HASH_START, name, strlen(name)));
    if (is_word(init, "random") && gml_type_bytes(field->type) == 4) /* the same values, made on the device */
        return gml_random(user->c, seed, count * field->components,
                          field->type == GML_F32 ? GML_RANDOM_REALS : GML_RANDOM_BITS);
    const generator *g = choose_generator(
        user, (generator){WHOLE_RANGE, field->type, field->components, seed, count * field->components}, init);
    return gml_recipe(user->c, &(gml_array_desc){count, field->type, field->components, generate,
                                                 .args = {g, sizeof *g + g->value_count * sizeof(double)}});
}
