/* Gives each of a shader's bindings its buffer. */
#include "manifest/custom/custom.h"

#include <string.h>

#define MAX_SET 255
#define ANYWHERE UINT32_MAX

typedef struct placed {
    const gml_custom_binding *given;
    uint32_t part, set, binding;
} placed;

typedef struct placement {
    placed *items;
    size_t count;
} placement;

static const placed *find_placed(const placement *all, uint32_t set, uint32_t binding) {
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].set == set && all->items[i].binding == binding)
            return &all->items[i];
    return NULL;
}

static void place(gml_user_case *user, gml_arena *arena, placement *all, const gml_custom_binding *given) {
    const gml_user_buffer *buffer = given->buffer && !given->elements ? gml_user_buffer_of(user, given->buffer) : NULL;
    uint32_t set = (uint32_t)gml_user_whole(user, given->set, "set", 0, 0, MAX_SET);
    uint32_t first = (uint32_t)gml_user_whole(user, given->binding, "binding", 0, 0, 65535);
    for (uint32_t part = 0; part < GML_MAX(buffer ? buffer->layout.part_count : 1, 1); part++) {
        placed item = {given, part, set, given->binding ? first + part : ANYWHERE};
        if (given->binding && find_placed(all, item.set, item.binding))
            gml_user_reject(user, "two buffers are at set %u, binding %u", item.set, item.binding);
        *GML_APPEND(arena, all->items, all->count) = item;
    }
}

/* The parts of separate records go by their fields' names. */
static void place_by_name(gml_user_case *user, placement *all, const gml_shader *shader) {
    for (placed *item = all->items; all->count && item < all->items + all->count; item++) {
        const gml_custom_buffer *spec = item->given->buffer;
        const bool is_part = gml_user_buffer_of(user, spec)->layout.part_count > 1;
        const gml_shader_binding *named =
            gml_binding_named(shader, is_part ? spec->fields[item->part].name + strlen(spec->name) + 1 : spec->name);
        if (named && item->binding == ANYWHERE && !item->given->set && !find_placed(all, named->set, named->binding))
            *item = (placed){item->given, item->part, named->set, named->binding};
    }
}

/* Those without a binding take the free ones of their set, in order. */
static placement place_buffers(gml_user_case *user, gml_arena *arena, gml_custom_bindings bindings,
                               const gml_shader *shader) {
    placement all = {0};
    for (size_t i = 0; i < bindings.count; i++)
        place(user, arena, &all, &bindings.items[i]);
    if (user->variant->bind_by_name && !bindings.are_listed)
        place_by_name(user, &all, shader);
    placement fixed = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].binding != ANYWHERE)
            *GML_APPEND(arena, fixed.items, fixed.count) = all.items[i];
    uint32_t next[MAX_SET + 1] = {0};
    for (placed *item = all.items; all.count && item < all.items + all.count; item++)
        for (; item->binding == ANYWHERE; next[item->set]++)
            if (!find_placed(&fixed, item->set, next[item->set]))
                item->binding = next[item->set];
    return all;
}

void gml_bind_resources(gml_user_case *user, gml_custom_bindings bindings, const gml_shader *shader,
                        gml_dispatch_desc *dispatch) {
    gml_arena scratch = {0};
    const placement all = place_buffers(user, &scratch, bindings, shader);
    gml_slot *elements =
        shader->element_count ? gml_arena_allocate(&user->c->arena, shader->element_count, sizeof *elements) : NULL;
    dispatch->elements = elements;
    dispatch->element_count = shader->element_count;
    if (shader->binding_count > GML_MAX_SLOTS)
        gml_user_reject(user, "the shader is past the limit of %d bindings", GML_MAX_SLOTS);
    for (size_t i = 0; i < shader->binding_count && !gml_user_stopped(user); i++) {
        const gml_shader_binding *declared = &shader->bindings[i];
        const placed *found = find_placed(&all, declared->set, declared->binding);
        if (!found || !found->given->buffer)
            gml_user_reject(user, "the shader uses set %u, binding %u (%s), where the manifest has no buffer",
                            declared->set, declared->binding, declared->name);
        else
            gml_fill_binding(user, found->given, found->part, declared, &dispatch->slots[declared->slot], elements);
    }
    gml_arena_free(&scratch);
}
