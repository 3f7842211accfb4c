/* An image's layers and mips. Each mip is a buffer of its own, named as in "pyramid.mip2", with its own role. */
#include "manifest/custom/custom.h"

#include <string.h>

#define MAX_LAYERS 65535

static uint32_t all_mips(const uint32_t extent[3]) {
    uint32_t mips = 0;
    for (uint32_t sides = extent[0] | extent[1] | extent[2]; sides; sides >>= 1)
        mips++;
    return mips;
}

static void become_mip(gml_user_case *user, gml_user_buffer *level, uint32_t mip, bool has_init) {
    gml_arena *arena = &user->c->arena;
    gml_custom_buffer *spec = gml_arena_copy(arena, level->spec, sizeof *spec);
    spec->fields = gml_arena_copy(arena, spec->fields, sizeof *spec->fields);
    spec->name = spec->fields->name = gml_arena_format(arena, "%s.mip%u", spec->name, mip);
    if (!has_init)
        spec->fields->init = (gml_custom_init){GML_INIT_NONE};
    level->spec = spec;
    level->shape.mip = mip;
    for (size_t axis = 0; axis < 3; axis++)
        level->shape.extent[axis] = gml_mip_side(level->shape.extent[axis], mip);
    level->layout.count = gml_image_texels(level->shape.extent, level->shape.layers);
}

void gml_size_image(gml_user_case *user, gml_user_buffer *buffer) {
    const gml_custom_buffer *spec = buffer->spec;
    gml_resource_desc *shape = &buffer->shape;
    for (size_t axis = 0; axis < 3 && spec->extent.sides[axis]; axis++)
        shape->extent[axis] = (uint32_t)gml_user_whole(user, spec->extent.sides[axis], "extent", 1, 1, 1 << 17);
    shape->layers = (uint32_t)gml_user_whole(user, spec->layers, "layers", 0, 1, MAX_LAYERS);
    buffer->layout.count = gml_image_texels(shape->extent, shape->layers);
    if (!spec->mips && !spec->has_all_mips)
        return;
    uint32_t most = all_mips(shape->extent);
    shape->mips = (uint32_t)gml_user_whole(user, spec->mips, "mips", most, 1, most);
    bool is_written = spec->output || spec->scratch;
    uint64_t with_init =
        gml_user_whole(user, spec->init_mips, "init_mips", is_written ? 1 : shape->mips, 1, UINT32_MAX);
    if (gml_user_stopped(user))
        return;
    buffer->smaller_mips = gml_arena_allocate(&user->c->arena, shape->mips, sizeof *buffer);
    for (uint32_t mip = shape->mips; mip-- > 0;) { /* the first last, since the others are copies of it */
        *gml_user_mip(buffer, mip) = *buffer;
        become_mip(user, gml_user_mip(buffer, mip), mip, mip < with_init);
    }
}

void gml_for_each_mip(gml_user_case *user, gml_user_buffer *buffer, void (*visit)(gml_user_case *, gml_user_buffer *)) {
    if (!buffer->smaller_mips) {
        visit(user, buffer);
        return;
    }
    const gml_params axes = user->scope.axes;
    gml_param *names = gml_arena_allocate(&user->c->arena, axes.count + 1, sizeof *names);
    for (size_t i = 0; i < axes.count; i++)
        names[i + 1] = axes.items[i];
    user->scope.axes = (gml_params){names, axes.count + 1};
    for (uint32_t mip = 0; mip < buffer->shape.mips && !gml_user_stopped(user); mip++) {
        names[0] = (gml_param){"mip", {.number = mip}};
        user->buffer_name = gml_user_mip(buffer, mip)->spec->name;
        visit(user, gml_user_mip(buffer, mip));
    }
    user->scope.axes = axes;
}

void gml_image_shape(const gml_user_buffer *buffer, uint32_t sides[3]) {
    memcpy(sides, buffer->shape.extent, sizeof buffer->shape.extent);
    if (buffer->shape.layers)
        sides[gml_image_dimensions(sides)] = buffer->shape.layers;
}
