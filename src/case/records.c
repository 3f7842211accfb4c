#include "case/records.h"

#define NO_BLOCKS (1ULL << 40)

gml_record_layout gml_plain_layout(const gml_record_layout *layout) {
    gml_record_layout plain = *layout;
    plain.part_count = plain.field_count;
    for (uint32_t i = 0; i < plain.field_count; i++) {
        const gml_field_layout *field = &layout->fields[i];
        plain.fields[i] =
            (gml_field_layout){0, gml_field_bytes(field), NO_BLOCKS, 0, i, field->type, field->components};
    }
    return plain;
}

bool gml_field_is_left_out(const gml_field_layout *field, const gml_field_rules *rules) {
    uint32_t all = (1U << field->components) - 1;
    return (rules->ignored_components & all) == all;
}

bool gml_field_is_exact(const gml_field_layout *field, const gml_field_rules *rules) {
    if (rules->kind == GML_TOLERANCE_DEFAULT)
        return gml_type_kind(field->type) != 'f';
    return rules->tolerance == 0 && rules->atol == 0 && rules->rtol == 0;
}
