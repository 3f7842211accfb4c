#include "manifest/custom/variant.h"

#include <string.h>

const gml_custom_buffer *gml_custom_buffer_named(const gml_custom_variant *variant, const char *name,
                                                 gml_error *error) {
    for (size_t i = 0; i < variant->buffer_count; i++)
        if (strcmp(variant->buffers[i].name, name) == 0)
            return &variant->buffers[i];
    gml_nearest nearest = {.typed = name};
    for (size_t i = 0; i < variant->buffer_count; i++)
        gml_nearest_offer(&nearest, variant->buffers[i].name);
    gml_error_set(error, false, "there is no buffer '%s'%s", name, gml_nearest_hint(&nearest).text);
    return NULL;
}

const gml_given *gml_given_member(const gml_given *object, const char *name) {
    for (size_t i = 0; object && object->kind == GML_GIVEN_OBJECT && i < object->count; i++)
        if (strcmp(object->items[i].name, name) == 0)
            return &object->items[i];
    return NULL;
}

const char *gml_template_fill(gml_arena *arena, const gml_template *text, gml_scope scope, gml_error *error) {
    const char *filled = text->parts[0].before;
    for (const struct gml_template_part *part = text->parts; part->inside; part++) {
        gml_value value;
        if (!gml_expression_value(part->inside, scope, &value, error)) {
            gml_error_set(error, false, "in braces: %s", error->text);
            return NULL;
        }
        const gml_label number = gml_value_label(value);
        filled = gml_arena_format(arena, "%s%s%s", filled, value.text ? value.text : number.text, part[1].before);
    }
    return filled;
}
