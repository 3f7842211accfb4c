/* A variant's buffers, as resources. */
#include "manifest/custom/custom.h"

#define MAX_ADDRESSES 1048576

static void size_buffer(gml_user_case *user, gml_user_buffer *buffer) {
    const gml_custom_buffer *spec = buffer->spec;
    gml_record_layout *layout = &buffer->layout;
    buffer->shape = (gml_resource_desc){
        .format = spec->format, .border = spec->border, .filtered = spec->filtered, .blends_mips = spec->blends_mips};
    layout->count = gml_user_whole(user, spec->count, "count", 1, 1, UINT32_MAX);
    for (const gml_custom_field *field = spec->fields; field < spec->fields + spec->field_count; field++)
        layout->fields[layout->field_count++] = (gml_field_layout){
            .type = field->type, .components = field->components, .packing = gml_format_packing(spec->format)};
    if (spec->extent.sides[0])
        gml_size_image(user, buffer);
}

static void create_parts(gml_user_case *user, gml_user_buffer *buffer) {
    const gml_record_layout *layout = &buffer->layout;
    uint64_t part_bytes[GML_MAX_FIELDS] = {0};
    const gml_array *values[GML_MAX_FIELDS] = {0};
    gml_lay_out(user, buffer, part_bytes);
    for (uint32_t i = 0; i < layout->field_count; i++)
        values[i] = gml_initial_values(user, buffer, i);
    for (uint32_t part = 0; part < layout->part_count && !gml_user_stopped(user); part++) {
        gml_resource_desc desc = buffer->shape;
        desc.name = layout->part_count > 1 ? buffer->spec->fields[part].name : buffer->spec->name;
        desc.bytes = part_bytes[part];
        if (values[0])
            desc.data = layout->fields[0].packing ? gml_packed_texels(user, buffer, values[0])
                                                  : gml_pack_part(user->c, layout, part, desc.bytes, values);
        desc.overwritten = buffer->spec->scratch;
        buffer->parts[part] = gml_resource(user->c, &desc);
    }
}

/* Its `init` has left room for them. */
static void note_addresses(gml_user_case *user, const gml_user_buffer *buffer, uint32_t index) {
    const gml_custom_init *init = &buffer->spec->fields[index].init;
    const gml_field_layout *field = &buffer->layout.fields[index];
    uint64_t in_element = gml_field_bytes(field) / 8;
    uint64_t total = buffer->layout.count * in_element;
    if (total > MAX_ADDRESSES || buffer->parts[field->part].bytes > UINT32_MAX)
        gml_user_reject(user, "init: a table is past the limit of %d addresses in 4 GiB", MAX_ADDRESSES);
    for (size_t listed = 0; listed < init->count && !gml_user_stopped(user); listed++) {
        if (init->values[listed].kind != GML_GIVEN_ADDRESS)
            continue;
        gml_slot target = gml_user_addressed(user, &init->values[listed]);
        gml_addresses *addresses = &user->c->resources[buffer->parts[field->part].id - 1].addresses;
        for (uint64_t i = listed; i < total; i += init->count)
            *GML_APPEND(&user->c->arena, addresses->items, addresses->count) =
                (gml_address){(uint32_t)(gml_field_offset(field, i / in_element) + i % in_element * 8), target.id};
    }
}

void gml_describe_buffers(gml_user_case *user) {
    const gml_custom_variant *variant = user->variant;
    user->buffers = gml_arena_allocate(&user->c->arena, variant->buffer_count, sizeof *user->buffers);
    for (size_t i = 0; i < variant->buffer_count && !gml_user_stopped(user); i++) {
        gml_user_buffer *buffer = &user->buffers[i];
        buffer->spec = &variant->buffers[i];
        user->buffer_name = buffer->spec->name;
        if (buffer->spec->values || buffer->spec->is_sampler) /* each pass lays a block out as its shader says */
            continue;
        size_buffer(user, buffer);
        if (!gml_user_stopped(user))
            gml_for_each_mip(user, buffer, create_parts);
    }
    /* Last, since a table may name a buffer that is listed after it. */
    for (size_t i = 0; i < variant->buffer_count && !gml_user_stopped(user); i++) {
        user->buffer_name = variant->buffers[i].name;
        for (uint32_t field = 0; field < variant->buffers[i].field_count; field++)
            if (variant->buffers[i].fields[field].init.kind == GML_INIT_ADDRESSES)
                note_addresses(user, &user->buffers[i], field);
    }
    user->buffer_name = NULL;
}
