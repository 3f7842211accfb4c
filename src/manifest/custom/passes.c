/* A variant's passes as steps: loops, repeats and swaps. */
#include "manifest/custom/custom.h"

#include <math.h>
#include <string.h>

#define MAX_STEPS 10000
#define MAX_TURNS (100 * (size_t)MAX_STEPS) /* of loops, which may run without adding a step */

static void swap_parts(gml_user_case *user, gml_user_buffer *a, gml_user_buffer *b) {
    for (uint32_t part = 0; part < a->layout.part_count; part++) {
        gml_slot slot = a->parts[part];
        a->parts[part] = b->parts[part];
        b->parts[part] = slot;
        user->c->resources[slot.id - 1].overwritten = user->c->resources[a->parts[part].id - 1].overwritten = true;
    }
}

static void swap_buffers(gml_user_case *user, gml_custom_swap pair) {
    gml_user_buffer *a = gml_user_buffer_of(user, pair.a);
    gml_user_buffer *b = gml_user_buffer_of(user, pair.b);
    if (!a->layout.part_count || a->layout.part_count != b->layout.part_count ||
        memcmp(a->shape.extent, b->shape.extent, sizeof a->shape.extent) != 0 || a->shape.format != b->shape.format ||
        a->shape.layers != b->shape.layers || gml_user_mips(a) != gml_user_mips(b))
        gml_user_reject(user, "'%s' and '%s' are too unlike to swap", pair.a->name, pair.b->name);
    for (uint32_t mip = 0; mip < gml_user_mips(a) && !gml_user_stopped(user); mip++)
        swap_parts(user, gml_user_mip(a, mip), gml_user_mip(b, mip));
}

/* A whole number is the word itself. One that is written as a float is a value of the buffer's type. */
static uint32_t clearing_word(gml_user_case *user, const gml_custom_pass *pass) {
    const gml_value value = gml_user_number(user, pass->value, "value");
    gml_type type = pass->clear->field_count == 1 ? pass->clear->fields[0].type : GML_U32;
    if (gml_type_kind(type) != 'f' || value.number == 0 || (!value.is_real && value.number == floor(value.number)))
        return (uint32_t)gml_user_within(user, value, "value", 0, UINT32_MAX);
    uint32_t word = 0;
    gml_error error = {"is wider than the word that a clear repeats"};
    if (type == GML_F64 || !gml_value_store(value, type, &word, &error))
        gml_user_reject(user, "value: %s %s", gml_type_name(type).text, error.text);
    return type == GML_F16 ? word << 16 | word : word;
}

static void add_clear(gml_user_case *user, const gml_custom_pass *pass) {
    gml_slot slot = gml_user_one_buffer(user, pass->clear);
    uint32_t word = clearing_word(user, pass);
    if (gml_user_stopped(user))
        return;
    user->c->resources[slot.id - 1].overwritten = true;
    gml_fill(user->c, slot, word);
}

static void add_pass(gml_user_case *user, const gml_custom_pass *pass, size_t *turns);

static void add_turn(gml_user_case *user, const gml_custom_pass *pass, size_t *turns) {
    gml_stage(user->c, pass->stage);
    if (pass->clear)
        add_clear(user, pass);
    else if (pass->dispatch)
        gml_describe_dispatch(user, pass->dispatch);
    for (size_t i = 0; i < pass->pass_count; i++)
        add_pass(user, &pass->passes[i], turns);
    user->place = pass->place;
    for (size_t i = 0; i < pass->swap_count; i++)
        swap_buffers(user, pass->swaps[i]);
    if (user->c->step_count > MAX_STEPS || ++*turns > MAX_TURNS)
        gml_user_reject(user, "the passes are past the limit of %d steps", MAX_STEPS);
}

/* The scope has room before its first name, where an index hides those of the loops around it. */
static gml_value *add_index(gml_user_case *user, const char *name) {
    user->scope.axes.count++;
    *--user->scope.axes.items = (gml_param){name};
    return &user->scope.axes.items->value;
}

static void add_pass(gml_user_case *user, const gml_custom_pass *pass, size_t *turns) {
    const gml_params outside = user->scope.axes;
    gml_value unnamed;
    user->place = pass->place;
    uint64_t repeats = gml_user_whole(user, pass->repeat, "repeat", 1, 0, MAX_STEPS);
    gml_value *index = pass->repeat ? add_index(user, "repeat_index") : &unnamed;
    gml_value *named = pass->index ? add_index(user, pass->index) : &unnamed;
    for (uint64_t turn = 0; turn < repeats && !gml_user_stopped(user); turn++) {
        *index = *named = (gml_value){.number = (double)turn};
        add_turn(user, pass, turns);
    }
    user->scope.axes = outside;
}

void gml_describe_passes(gml_user_case *user) {
    enum { ROOM = 1 + 2 * (GML_MAX_LOOP_DEPTH + 1) };
    const gml_params axes = user->scope.axes;
    gml_param *scope = gml_arena_allocate(&user->c->arena, ROOM + axes.count, sizeof *scope);
    user->scope.axes.items = memcpy(scope + ROOM, axes.items, axes.count * sizeof *scope);
    if (!gml_point_find(&user->scope, "repeat_index"))
        add_index(user, "repeat_index");
    size_t turns = 0;
    for (size_t i = 0; i < user->variant->pass_count && !gml_user_stopped(user); i++)
        add_pass(user, &user->variant->passes[i], &turns);
    user->scope.axes = axes;
    user->place = NULL;
}
