/* What one of a shader's bindings gets: a buffer, a block, a sampler, a part of an image, or an array of those. */
#include "manifest/custom/custom.h"

#include <string.h>

static void repeat_bytes(const gml_ingredients *in, size_t first, size_t count, void *out) {
    memcpy(out, (const char *)in->args + first, count);
}

static gml_slot uniform_block(gml_user_case *user, const gml_user_buffer *buffer, const gml_block *block) {
    gml_resource_desc desc = {.name = buffer->spec->name};
    gml_bytes bytes = gml_fill_block(user, block, buffer->spec->values, desc.name, &desc.addresses);
    desc.data = gml_recipe(user->c, &(gml_array_desc){bytes.size, GML_U8, .make = repeat_bytes, .args = bytes});
    return gml_resource(user->c, &desc);
}

/* Each of these three gives NULL, or what the shader wants that the buffer is not. */
static const char *shape_mismatch(const gml_shader_binding *declared, const gml_resource_desc *shape,
                                  bool picks_layer) {
    static const char *const images[] = {"an image with an 'extent' of 1 side", "an image with an 'extent' of 2 sides",
                                         "an image with an 'extent' of 3 sides"};
    if (!gml_is_image_descriptor(declared->descriptor))
        return shape->extent[0] ? "a buffer, with a 'count'" : NULL;
    if (declared->dimensions != gml_image_dimensions(shape->extent))
        return images[declared->dimensions - 1];
    if (declared->is_cube && !gml_can_be_cube(shape->extent, shape->layers))
        return "a cube map: a square image with 6 'layers' for each cube";
    if (!declared->is_layered && !picks_layer && shape->layers > (declared->is_cube ? GML_CUBE_FACES : 1))
        return "no array image, so its binding must pick a 'layer'";
    return NULL;
}

static const char *format_mismatch(const gml_shader_binding *declared, const gml_custom_buffer *spec) {
    const gml_format_facts *format = gml_format_about(spec->format);
    if (declared->format != GML_FORMAT_COUNT &&
        (!spec->is_texels || declared->format != gml_storage_format(spec->format)))
        return gml_format_about(declared->format)->name;
    bool alike =
        spec->is_texels && declared->texel_kind == (format->seen_as_floats ? 'f' : gml_type_kind(format->type));
    return alike ? NULL : "in a 'format' of another kind of number";
}

static const char *mismatch(const gml_shader_binding *declared, const gml_user_buffer *buffer, bool picks_layer) {
    if (declared->descriptor == GML_SAMPLER)
        return buffer->spec->is_sampler ? NULL : "a sampler, with \"type\": \"sampler\"";
    if (buffer->spec->is_sampler)
        return "no separate sampler";
    if (buffer->spec->values)
        return declared->descriptor == GML_UNIFORM_BUFFER ? NULL : "no uniform block, so it takes no 'values'";
    const char *wanted = shape_mismatch(declared, &buffer->shape, picks_layer);
    return wanted || !gml_has_texels(declared->descriptor) ? wanted : format_mismatch(declared, buffer->spec);
}

static uint32_t first_mip(gml_user_case *user, const gml_custom_binding *given) {
    uint32_t mips = gml_user_mips(gml_user_buffer_of(user, given->buffer));
    return (uint32_t)gml_user_whole(user, given->mip, "mip", 0, 0, mips - 1);
}

/* How many mips it binds, from the first on. */
static uint32_t mip_count(gml_user_case *user, const gml_custom_binding *given) {
    uint32_t left = gml_user_mips(gml_user_buffer_of(user, given->buffer)) - first_mip(user, given);
    return (uint32_t)gml_user_whole(user, given->mips, "mips", left, 1, left);
}

static gml_slot image_slot(gml_user_case *user, const gml_custom_binding *given, const gml_shader_binding *declared,
                           uint32_t mip, uint32_t mips) {
    gml_user_buffer *buffer = gml_user_buffer_of(user, given->buffer);
    uint32_t least = declared->is_cube ? GML_CUBE_FACES : 1;
    uint64_t layer = gml_user_whole(user, given->layer, "layer", 0, 0, GML_MAX(buffer->shape.layers, 1) - least);
    if (layer % least)
        gml_user_reject(user, "a cube map's 'layer' is a multiple of %d", GML_CUBE_FACES);
    gml_slot slot = gml_user_mip(buffer, mip)->parts[0];
    slot.use = (gml_image_use){(uint16_t)layer, declared->descriptor == GML_STORAGE_IMAGE ? 0 : (uint8_t)mips};
    return slot;
}

/* A buffer is padded to whole words, which the size of 8- and 16-bit elements or texels would count. */
static gml_slot buffer_slot(const gml_user_case *user, gml_slot whole, const gml_shader_binding *declared) {
    bool is_measured = declared->length_is_read || gml_has_texels(declared->descriptor);
    return is_measured ? gml_slice(whole, 0, user->c->resources[whole.id - 1].bytes) : whole;
}

static gml_slot one_slot(gml_user_case *user, const gml_custom_binding *given, uint32_t part,
                         const gml_shader_binding *declared) {
    const gml_user_buffer *buffer = gml_user_buffer_of(user, given->buffer);
    const gml_custom_buffer *spec = buffer->spec;
    const char *wanted = mismatch(declared, buffer, given->layer);
    if (wanted)
        gml_user_reject(user, "'%s' does not suit set %u, binding %u (%s), which is %s", given->buffer->name,
                        declared->set, declared->binding, declared->name, wanted);
    if (!buffer->shape.extent[0] && (given->mip || given->mips || given->layer))
        gml_user_reject(user, "'%s' is no image, so its binding takes no 'mip', 'mips' or 'layer'", spec->name);
    if (user->variant->bind_by_name && !spec->is_texels)
        gml_check_declaration(user, buffer, part, declared);
    if (gml_user_stopped(user))
        return (gml_slot){0};
    if (spec->is_sampler)
        return (gml_slot){.use.sampler = gml_sampler_of(spec->filtered, spec->blends_mips, spec->border)};
    if (buffer->shape.extent[0])
        return image_slot(user, given, declared, first_mip(user, given), mip_count(user, given));
    return spec->values ? uniform_block(user, buffer, &declared->block)
                        : buffer_slot(user, buffer->parts[part], declared);
}

static uint32_t elements_given(gml_user_case *user, const gml_custom_binding *given) {
    return given->element_count ? (uint32_t)given->element_count : mip_count(user, given);
}

uint32_t gml_longest_array(gml_user_case *user, gml_custom_bindings bindings) {
    uint32_t longest = 1;
    for (size_t i = 0; i < bindings.count; i++) {
        const gml_custom_binding *given = &bindings.items[i];
        uint32_t mips = given->buffer ? gml_user_mips(gml_user_buffer_of(user, given->buffer)) : 1;
        longest = GML_MAX(longest, given->element_count ? (uint32_t)given->element_count : mips);
    }
    return longest;
}

/* One image stands for the list of its mips. The last element fills the rest, since each must be valid. */
static void fill_array(gml_user_case *user, const gml_custom_binding *given, uint32_t part,
                       const gml_shader_binding *declared, gml_slot *elements) {
    uint32_t count = elements_given(user, given);
    if (given->element_count > declared->length)
        gml_user_reject(user, "set %u, binding %u (%s) is an array of %u, but %u are listed", declared->set,
                        declared->binding, declared->name, declared->length, count);
    for (uint32_t i = 0; i < declared->length && !gml_user_stopped(user); i++) {
        const gml_custom_binding *element = given->element_count && i < count ? &given->elements[i] : given;
        elements[i] = i < count ? one_slot(user, element, part, declared) : elements[i - 1];
        if (i < count && !given->element_count && gml_is_image_descriptor(declared->descriptor) &&
            !gml_user_stopped(user))
            elements[i] = image_slot(user, given, declared, first_mip(user, given) + i, 1);
    }
}

void gml_fill_binding(gml_user_case *user, const gml_custom_binding *given, uint32_t part,
                      const gml_shader_binding *declared, gml_slot *slot, gml_slot *elements) {
    for (size_t i = 0; i < given->element_count; i++)
        if (gml_user_buffer_of(user, given->elements[i].buffer)->layout.part_count > 1)
            gml_user_reject(user, "'%s' is not one buffer, so it cannot be in a list", given->elements[i].buffer->name);
    if (!declared->length && given->element_count > 1)
        gml_user_reject(user, "set %u, binding %u (%s) is no array of descriptors, but %zu are listed", declared->set,
                        declared->binding, declared->name, given->element_count);
    if (declared->length)
        fill_array(user, given, part, declared, elements + declared->first_element);
    else
        *slot = one_slot(user, given->element_count ? given->elements : given, part, declared);
}
