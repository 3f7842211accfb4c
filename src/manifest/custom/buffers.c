/* The manifest's `buffers`, as resources. */
#include "manifest/custom/custom.h"

#include <string.h>

/* "f32", "f32x4", or GLSL's "vec4", "uint", "u16vec2". */
static void read_type(gml_user_case *user, const char *text, gml_field_layout *field) {
    static const char *const glsl[GML_TYPE_COUNT][2] = {[GML_F32] = {"float", "vec"},
                                                        [GML_I32] = {"int", "ivec"},
                                                        [GML_U32] = {"uint", "uvec"},
                                                        [GML_F64] = {"double", "dvec"}};
    *field = (gml_field_layout){.type = GML_U32, .components = 1};
    for (gml_type type = 0; text && type < GML_TYPE_COUNT; type++)
        for (uint32_t n = 1; n <= 4; n++) {
            gml_label name = gml_type_name(type);
            const gml_label spellings[] = {
                n == 1 ? name : gml_label_format("%sx%u", name.text, n), gml_label_format("%svec%u", name.text, n),
                gml_label_format(n == 1 ? "%s" : "%s%u", glsl[type][0] ? glsl[type][n > 1] : "?", n)};
            for (size_t i = 0; i < GML_COUNT(spellings); i++)
                if (gml_same_letters(text, spellings[i].text)) {
                    *field = (gml_field_layout){.type = type, .components = n};
                    return;
                }
        }
    gml_user_reject(user, "give a 'type' such as u8, i32, f16 or f32x4%s%s", text ? ", not " : "", text ? text : "");
}

static void read_format(gml_user_case *user, gml_user_buffer *buffer, const char *name) {
    gml_nearest nearest = {.typed = name};
    gml_format format = 0;
    for (; format < GML_FORMAT_COUNT && !gml_same_letters(name, gml_format_about(format)->name); format++)
        gml_nearest_offer(&nearest, gml_format_about(format)->name);
    if (format == GML_FORMAT_COUNT) {
        gml_user_reject(user, "unknown format '%s'%s", name, gml_nearest_hint(&nearest).text);
        format = GML_R32_UINT;
    }
    const char *border = cJSON_GetStringValue(gml_buffer_setting(buffer, "border"));
    const char *filter = cJSON_GetStringValue(gml_buffer_setting(buffer, "filter"));
    buffer->is_texels = true;
    buffer->shape.format = format;
    buffer->shape.filtered = filter && strcmp(filter, "linear") == 0;
    if (border && strcmp(border, "clamp") != 0)
        buffer->shape.border = strcmp(border, "wrap") == 0 ? GML_BORDER_WRAP : GML_BORDER_ZERO;
    buffer->layout.fields[0] =
        (gml_field_layout){.type = gml_format_about(format)->type, .components = gml_format_about(format)->channels};
}

static void read_shape(gml_user_case *user, gml_user_buffer *buffer) {
    gml_record_layout *layout = &buffer->layout;
    const cJSON *extent = gml_buffer_setting(buffer, "extent");
    const cJSON *format = gml_buffer_setting(buffer, "format");
    const cJSON *count = gml_buffer_setting(buffer, "count");
    buffer->fields = gml_buffer_setting(buffer, "fields");
    if (!extent == !count || (extent && !format) || (format && buffer->fields))
        gml_user_reject(user, "give a 'count' with a 'type' or 'fields'; for an image, an 'extent' with a 'format'");
    layout->count = gml_user_whole(user, count, "count", 1, 1, UINT32_MAX);
    size_t axis = 0;
    GML_EACH (side, extent) {
        buffer->shape.extent[axis] = (uint32_t)gml_user_whole(user, side, "extent", 1, 1, 1 << 17);
        layout->count *= buffer->shape.extent[axis++];
    }
    GML_EACH (field, buffer->fields) {
        buffer->field_names[layout->field_count] =
            gml_arena_format(&user->c->arena, "%s.%s", buffer->name, gml_json_text(field, "name"));
        for (uint32_t i = 0; i < layout->field_count; i++)
            if (strcmp(buffer->field_names[i], buffer->field_names[layout->field_count]) == 0)
                gml_user_reject(user, "the field '%s' is listed twice", gml_json_text(field, "name"));
        read_type(user, gml_json_text(field, "type"), &layout->fields[layout->field_count++]);
    }
    if (buffer->fields)
        return;
    buffer->field_names[layout->field_count++] = buffer->name;
    if (format)
        read_format(user, buffer, format->valuestring);
    else
        read_type(user, cJSON_GetStringValue(gml_buffer_setting(buffer, "type")), &layout->fields[0]);
}

static void create_parts(gml_user_case *user, gml_user_buffer *buffer) {
    const gml_record_layout *layout = &buffer->layout;
    uint64_t part_bytes[GML_MAX_FIELDS] = {0};
    const gml_array *values[GML_MAX_FIELDS] = {0};
    uint32_t with_values = 0;
    gml_lay_out(user, buffer, part_bytes);
    for (uint32_t i = 0; i < layout->field_count; i++)
        with_values += (values[i] = gml_initial_values(user, buffer, i)) != NULL;
    if (with_values && with_values < layout->field_count)
        gml_user_reject(user, "only some fields have an 'init'; give the buffer one for the rest");
    for (uint32_t part = 0; part < layout->part_count && !gml_user_stopped(user); part++) {
        gml_resource_desc desc = buffer->shape;
        desc.name = layout->part_count > 1 ? buffer->field_names[part] : buffer->name;
        desc.bytes = part_bytes[part];
        desc.data = with_values ? gml_pack_part(user->c, layout, part, desc.bytes, values) : NULL;
        desc.overwritten = cJSON_IsTrue(gml_buffer_setting(buffer, "scratch"));
        buffer->parts[part] = gml_resource(user->c, &desc);
    }
}

static void collect(gml_user_case *user, const cJSON *owner) {
    const cJSON *entries = gml_json(owner, "buffers");
    GML_EACH (entry, entries) {
        const char *name = gml_json_text(entry, "name");
        size_t index = 0;
        while (index < user->buffer_count && strcmp(user->buffers[index].name, name) != 0)
            index++;
        if (index == user->buffer_count)
            GML_APPEND(&user->c->arena, user->buffers, user->buffer_count)->name = name;
        const cJSON **place = owner == user->scope.entry ? &user->buffers[index].shared : &user->buffers[index].own;
        if (*place)
            gml_user_reject(user, "the buffer '%s' is listed twice", name);
        *place = entry;
    }
}

void gml_describe_buffers(gml_user_case *user) {
    collect(user, user->scope.entry);
    collect(user, user->scope.variant);
    for (size_t i = 0; i < user->buffer_count && !gml_user_stopped(user); i++) {
        gml_user_buffer *buffer = &user->buffers[i];
        user->place = gml_arena_format(&user->c->arena, "buffer %s", buffer->name);
        if (gml_buffer_setting(buffer, "values")) /* a uniform block, which each pass lays out as its shader says */
            continue;
        read_shape(user, buffer);
        if (!gml_user_stopped(user))
            create_parts(user, buffer);
    }
}
