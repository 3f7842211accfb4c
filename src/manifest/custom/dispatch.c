/* One run of a pass's shader, as a step. */
#include "case/macros.h"
#include "manifest/custom/custom.h"

#include <math.h>

gml_constant gml_constant_named(const char *key) {
    gml_value id = gml_value_numeric((gml_value){.text = key});
    uint64_t whole = 0;
    bool is_id = (!id.text || gml_value_parse(key, &id)) && id.number >= 0 && gml_value_magnitude(id, &whole) &&
                 whole <= UINT32_MAX;
    return (gml_constant){.id = (uint32_t)whole, .name = is_id ? NULL : key, .optional = true};
}

/* The outermost first, since the later of two stands. */
static void add_constants(gml_user_case *user, gml_foreign_shader *foreign, const gml_layer *layer) {
    if (!layer)
        return;
    add_constants(user, foreign, layer->outer);
    for (size_t i = 0; i < layer->values->count; i++) {
        const gml_given *given = &layer->values->items[i];
        const gml_value value = gml_user_number(user, given->number, "constants");
        gml_constant constant = gml_constant_named(given->name);
        constant.value = value.number;
        if (!gml_value_magnitude(value, &constant.magnitude) && value.rounded && fabs(value.number) <= 0x1p64)
            gml_user_reject(user, "constants: '%s' would be rounded; past 2^53, give a whole number", given->name);
        *GML_APPEND(&user->c->arena, foreign->constants, foreign->constant_count) = constant;
    }
}

/* A pass's macro is worked out if it is an expression over names that the point has, and is else a text. */
static gml_value macro_value(gml_user_case *user, const gml_given *macro) {
    const gml_expression *expression = macro->number;
    gml_value value = {.text = expression->text};
    bool is_text = expression->mistake || !gml_is_identifier(macro->name) || !gml_value_numeric(value).text;
    for (size_t i = 0; i < expression->name_count && !is_text; i++)
        is_text = !gml_point_find(&user->scope, expression->names[i]);
    gml_error error;
    if ((!is_text || !value.text) && !gml_expression_value(expression, gml_user_scope(user), &value, &error))
        gml_user_reject(user, "%s: %s", macro->name, error.text);
    return value;
}

gml_dispatch_desc gml_choose_shader(gml_user_case *user, const gml_custom_dispatch *spec) {
    gml_arena *arena = &user->c->arena;
    gml_foreign_shader *foreign = gml_arena_copy(arena, &spec->foreign, sizeof *foreign);
    gml_dispatch_desc dispatch = {spec->shader, .foreign = foreign};
    foreign->array_length = gml_longest_array(user, spec->bindings);
    add_constants(user, foreign, spec->constants);
    for (size_t axis = 0; axis < 3 && spec->workgroup.sides[0]; axis++)
        foreign->workgroup[axis] =
            (uint32_t)gml_user_whole(user, spec->workgroup.sides[axis], "workgroup", 1, 1, 1 << 20);
    for (const gml_layer *layer = spec->defines; layer; layer = layer->outer)
        for (size_t i = 0; i < layer->values->count; i++)
            gml_macro_add(arena, &dispatch.defines,
                          (gml_param){layer->values->items[i].name, macro_value(user, &layer->values->items[i])});
    dispatch.subgroup_size = (uint32_t)gml_user_whole(user, spec->subgroup_size, "subgroup_size", 0, 1, 128);
    if (dispatch.subgroup_size != gml_floor_pow2(dispatch.subgroup_size))
        gml_user_reject(user, "subgroup_size must be a power of two");
    return dispatch;
}

/* All three sides are set, so that the engine never folds a user's grid. */
static void set_sides(gml_user_case *user, const gml_custom_sides *given, const char *key, uint64_t sides[3]) {
    for (size_t axis = 0; axis < 3 && given->sides[0]; axis++) {
        double side = given->sides[axis] ? ceil(gml_user_number(user, given->sides[axis], key).number) : 1;
        sides[axis] = gml_user_within(user, (gml_value){.number = side}, key, 1, 1ULL << 48);
    }
}

static gml_slot indirect_grid(gml_user_case *user, const gml_custom_dispatch *spec) {
    gml_slot whole = gml_user_one_buffer(user, spec->indirect);
    uint64_t offset = gml_user_whole(user, spec->indirect_offset, "indirect_offset", 0, 0, UINT32_MAX);
    if (offset % 4 || offset + 12 > whole.bytes)
        gml_user_reject(user, "'%s' holds no three words at byte %llu", spec->indirect->name,
                        (unsigned long long)offset);
    return gml_slice(whole, offset, 12);
}

void gml_describe_dispatch(gml_user_case *user, const gml_custom_dispatch *spec) {
    gml_dispatch_desc dispatch = gml_choose_shader(user, spec);
    set_sides(user, &spec->threads, "threads", dispatch.threads);
    set_sides(user, &spec->groups, "groups", dispatch.groups);
    if (spec->indirect)
        dispatch.indirect = indirect_grid(user, spec);
    const gml_shader *shader = gml_reflect(user->c, &dispatch);
    if (!shader)
        return;
    gml_bind_resources(user, spec->bindings, shader, &dispatch);
    dispatch.push = gml_fill_block(user, &shader->push, spec->push, "push", &dispatch.addresses);
    gml_dispatch(user->c, &dispatch);
}
