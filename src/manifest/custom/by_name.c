/* The key `bind_by_name`: a buffer goes where the shader has its name, and must hold what the shader declares. */
#include "manifest/custom/custom.h"

#include <string.h>

/* 0 for none. The variable's or the block's own name counts more than a member's, which many blocks may share. */
static unsigned closeness(const gml_shader_binding *declared, const char *name) {
    const gml_declaration *all = &declared->declaration;
    for (size_t i = 0; i < all->name_count; i++)
        if (strcmp(all->names[i], name) == 0)
            return i ? 1 : 2;
    return 0;
}

const gml_shader_binding *gml_binding_named(const gml_shader *shader, const char *name) {
    const gml_shader_binding *found = NULL;
    unsigned best = 0;
    for (size_t i = 0; i < shader->binding_count; i++) {
        unsigned each = closeness(&shader->bindings[i], name);
        if (each >= best)
            found = each > best ? &shader->bindings[i] : NULL;
        best = GML_MAX(best, each);
    }
    return found;
}

/* A sign changes no bit. */
static bool declares(uint32_t types, gml_type wanted) {
    for (gml_type type = 0; type < GML_TYPE_COUNT; type++)
        if (types >> type & 1 && gml_type_bytes(type) == gml_type_bytes(wanted) &&
            (gml_type_kind(type) == 'f') == (gml_type_kind(wanted) == 'f'))
            return true;
    return false;
}

static gml_label type_list(uint32_t types) {
    gml_label list = {""};
    for (gml_type type = 0; type < GML_TYPE_COUNT; type++)
        if (types >> type & 1)
            list = gml_label_format("%s%s%s", list.text, *list.text ? " and " : "", gml_type_name(type).text);
    return list;
}

static void check_stride(gml_user_case *user, const gml_user_buffer *buffer, const gml_field_layout *field,
                         const gml_shader_binding *declared) {
    const gml_declaration *wanted = &declared->declaration;
    const gml_record_layout *layout = &buffer->layout;
    const char *name = buffer->spec->name;
    const uint64_t stride = field->block == 1 ? field->block_stride : field->stride;
    const bool is_records = layout->field_count > layout->part_count;
    if (!wanted->stride || (is_records && field->block > 1) || stride == wanted->stride)
        return;
    if (wanted->holds_triples && field->components == 1 && wanted->stride > 3 * gml_field_bytes(field))
        gml_user_reject(
            user, "the shader's %s holds 3-vectors, padded to 4; give '%s' the type %sx3, or %sx4 if it is padded",
            declared->name, name, gml_type_name(field->type).text, gml_type_name(field->type).text);
    else if ((is_records && wanted->holds_structs) || (field->components == 3 && wanted->holds_triples))
        gml_user_reject(
            user,
            "an element of '%s' takes %llu bytes, but one of the shader's %s takes %u; check the fields and 'rules'",
            name, (unsigned long long)stride, declared->name, wanted->stride);
}

void gml_check_declaration(gml_user_case *user, const gml_user_buffer *buffer, uint32_t part,
                           const gml_shader_binding *declared) {
    const uint32_t types = declared->declaration.types;
    for (uint32_t i = 0; types && i < buffer->layout.field_count; i++) {
        const gml_field_layout *field = &buffer->layout.fields[i];
        const gml_custom_field *spec = &buffer->spec->fields[i];
        if (field->part != part || spec->init.kind == GML_INIT_ADDRESSES)
            continue;
        if (!declares(types, field->type))
            gml_user_reject(
                user, "'%s' is %s, but the shader's %s holds %s; convert it or, to pass its bits, view it as that",
                spec->name, gml_type_name(field->type).text, declared->name, type_list(types).text);
        check_stride(user, buffer, field, declared);
    }
}
