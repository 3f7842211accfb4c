/* Gives each of a shader's bindings its buffer. */
#include "manifest/custom/custom.h"

#include <string.h>

#define MAX_SET 255
#define ANYWHERE UINT32_MAX

typedef struct placed {
    gml_user_buffer *buffer; /* NULL for a gap */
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
    gml_user_buffer *buffer = given->buffer ? gml_user_buffer_of(user, given->buffer) : NULL;
    uint32_t set = (uint32_t)gml_user_whole(user, given->set, "set", 0, 0, MAX_SET);
    uint32_t first = (uint32_t)gml_user_whole(user, given->binding, "binding", 0, 0, 65535);
    for (uint32_t part = 0; part < GML_MAX(buffer ? buffer->layout.part_count : 1, 1); part++) {
        placed item = {buffer, part, set, given->binding ? first + part : ANYWHERE};
        if (given->binding && find_placed(all, item.set, item.binding))
            gml_user_reject(user, "two buffers are at set %u, binding %u", item.set, item.binding);
        *GML_APPEND(arena, all->items, all->count) = item;
    }
}

/* Those without a binding take the free ones of their set, in order. */
static placement place_buffers(gml_user_case *user, gml_arena *arena, gml_custom_bindings bindings) {
    placement all = {0};
    for (size_t i = 0; i < bindings.count; i++)
        place(user, arena, &all, &bindings.items[i]);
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

static void repeat_bytes(const gml_ingredients *in, size_t first, size_t count, void *out) {
    memcpy(out, (const char *)in->args + first, count);
}

static gml_slot uniform_block(gml_user_case *user, const gml_user_buffer *buffer, const gml_block *block) {
    gml_resource_desc desc = {.name = buffer->spec->name};
    gml_bytes bytes = gml_fill_block(user, block, buffer->spec->values, desc.name, &desc.addresses);
    desc.data = gml_recipe(user->c, &(gml_array_desc){bytes.size, GML_U8, .make = repeat_bytes, .args = bytes});
    return gml_resource(user->c, &desc);
}

/* NULL, or what the shader wants that the buffer is not. */
static const char *mismatch(const gml_shader_binding *declared, const gml_user_buffer *buffer) {
    const uint32_t *extent = buffer->shape.extent;
    if (!buffer->layout.part_count)
        return declared->descriptor == GML_UNIFORM_BUFFER ? NULL : "no uniform block, so it takes no 'values'";
    if (!gml_is_image_descriptor(declared->descriptor) && extent[0])
        return "a buffer, with a 'count'";
    if (gml_is_image_descriptor(declared->descriptor) && (!extent[0] || declared->dimensions != (extent[2] ? 3U : 2U)))
        return declared->dimensions == 3 ? "an image with an 'extent' of 3 sides"
                                         : "an image with an 'extent' of 2 sides";
    if (declared->descriptor < GML_TEXEL_BUFFER)
        return NULL;
    const gml_format_facts *format = gml_format_about(buffer->shape.format);
    if (declared->format != GML_FORMAT_COUNT && (!buffer->spec->is_texels || declared->format != buffer->shape.format))
        return gml_format_about(declared->format)->name;
    bool alike =
        buffer->spec->is_texels && declared->texel_kind == (format->seen_as_floats ? 'f' : gml_type_kind(format->type));
    return alike ? NULL : "in a 'format' of another kind of number";
}

/* A buffer is padded to whole words, which .length() of 8- and 16-bit elements would count. */
static gml_slot bound_range(const gml_user_case *user, gml_slot whole, const gml_shader_binding *declared) {
    return declared->length_is_read ? gml_slice(whole, 0, user->c->resources[whole.id - 1].bytes) : whole;
}

void gml_bind_resources(gml_user_case *user, gml_custom_bindings bindings, const gml_shader *shader,
                        gml_dispatch_desc *dispatch) {
    gml_arena scratch = {0};
    const placement all = place_buffers(user, &scratch, bindings);
    if (shader->binding_count > GML_MAX_SLOTS)
        gml_user_reject(user, "the shader is past the limit of %d bindings", GML_MAX_SLOTS);
    for (size_t i = 0; i < shader->binding_count && !gml_user_stopped(user); i++) {
        const gml_shader_binding *declared = &shader->bindings[i];
        const placed *found = find_placed(&all, declared->set, declared->binding);
        const char *wanted = found && found->buffer ? mismatch(declared, found->buffer) : NULL;
        if (!found || !found->buffer)
            gml_user_reject(user, "the shader uses set %u, binding %u (%s), where the manifest has no buffer",
                            declared->set, declared->binding, declared->name);
        else if (wanted)
            gml_user_reject(user, "'%s' does not suit set %u, binding %u (%s), which is %s", found->buffer->spec->name,
                            declared->set, declared->binding, declared->name, wanted);
        else
            dispatch->slots[declared->slot] = found->buffer->layout.part_count
                                                  ? bound_range(user, found->buffer->parts[found->part], declared)
                                                  : uniform_block(user, found->buffer, &declared->block);
    }
    gml_arena_free(&scratch);
}
