/* The `type` or the `fields` whose layout is that of the shader's block. */
#include "manifest/custom/custom.h"
#include "manifest/infer/inferring.h"

gml_label gml_vector_name(gml_type type, uint32_t components) {
    return components > 1 ? gml_label_format("%sx%u", gml_type_name(type).text, components) : gml_type_name(type);
}

static bool rules_fit(const gml_block_shape *shape, gml_layout_rules rules) {
    gml_field_layout placed[GML_MAX_FIELDS];
    for (size_t i = 0; i < shape->field_count; i++)
        placed[i] = (gml_field_layout){.type = shape->fields[i].type, .components = shape->fields[i].components};
    const uint64_t stride = gml_place_struct(placed, (uint32_t)shape->field_count, 0, rules);
    bool fits = stride == shape->stride || (shape->length == 1 && stride > shape->stride);
    for (size_t i = 0; i < shape->field_count; i++)
        fits &= placed[i].offset == shape->fields[i].offset;
    return fits;
}

static cJSON *add_field(cJSON *fields, const char *name, gml_type type, uint32_t components) {
    cJSON *field = cJSON_CreateObject();
    cJSON_AddStringToObject(field, "name", *name ? name : "value");
    cJSON_AddStringToObject(field, "type", gml_vector_name(type, components).text);
    cJSON_AddItemToArray(fields, field);
    return field;
}

static void add_padding(cJSON *fields, uint32_t from, uint32_t to) {
    while (from < to && cJSON_GetArraySize(fields) <= GML_MAX_FIELDS) {
        const uint32_t bytes = from % 4 || to - from < 4 ? 1 : 4;
        const uint32_t components = bytes == 4 ? GML_MIN((to - from) / 4, 4) : 1;
        cJSON *field =
            add_field(fields, gml_label_format("padding_%u", from).text, gml_type_of('u', bytes), components);
        cJSON_AddFalseToObject(field, "check");
        from += bytes * components;
    }
}

/* Where no rules give the shader's offsets, as with nested structs, the padding is spelt out. NULL for too many. */
static cJSON *list_fields(const gml_block_shape *shape, bool with_padding) {
    cJSON *fields = cJSON_CreateArray();
    uint32_t end = 0;
    for (const gml_declared_field *field = shape->fields; field < shape->fields + shape->field_count; field++) {
        add_padding(fields, end, with_padding ? field->offset : 0);
        add_field(fields, field->name, field->type, field->components);
        end = field->offset + field->components * (uint32_t)gml_type_bytes(field->type);
    }
    add_padding(fields, end, with_padding ? shape->stride : 0);
    if (cJSON_GetArraySize(fields) <= GML_MAX_FIELDS)
        return fields;
    cJSON_Delete(fields);
    return NULL;
}

static bool add_records(const gml_resource_use *use, cJSON *buffer) {
    static const gml_layout_rules order[] = {GML_STD430, GML_SCALAR, GML_STD140};
    const gml_block_shape *shape = &use->shape;
    size_t choice = 0;
    while (choice < GML_COUNT(order) && !rules_fit(shape, order[choice]))
        choice++;
    const bool fits = choice < GML_COUNT(order);
    if (fits && !shape->is_record) {
        const gml_type type = use->are_float_bits && shape->fields->type == GML_U32 ? GML_F32 : shape->fields->type;
        cJSON_AddStringToObject(buffer, "type", gml_vector_name(type, shape->fields->components).text);
    } else if (!cJSON_AddItemToObject(buffer, "fields", list_fields(shape, !fits))) {
        return false;
    }
    if (choice)
        cJSON_AddStringToObject(buffer, "rules", fits && order[choice] == GML_STD140 ? "std140" : "scalar");
    return true;
}

/* Random values of its narrowest float are finite in any wider one, and serve as integers that index nothing. */
static gml_type stand_in_type(const gml_resource_use *use) {
    static const gml_type floats[] = {GML_F16, GML_F32};
    const gml_block_shape *shape = &use->shape;
    const bool is_plain_input =
        !use->writes && !use->indexes && !use->index_limit && !use->ends_loops && !shape->has_lone_integer;
    for (size_t i = 0; is_plain_input && i < GML_COUNT(floats); i++)
        if (shape->types >> floats[i] & 1)
            return floats[i];
    return GML_TYPE_COUNT;
}

/* A head before the array, or too many fields: the block is taken as scalars of one type, or else as words. */
static gml_element_type add_scalars(const gml_resource_use *use, cJSON *buffer) {
    const gml_block_shape *shape = &use->shape;
    gml_type type = 0;
    while (type < GML_TYPE_COUNT && shape->types != 1U << type)
        type++;
    if (type == GML_TYPE_COUNT)
        type = stand_in_type(use);
    const bool is_opaque = type == GML_TYPE_COUNT;
    if (is_opaque)
        type = (shape->stride | shape->head_bytes) % 4 ? GML_U8 : GML_U32;
    const uint32_t bytes = (uint32_t)gml_type_bytes(type);
    cJSON_AddStringToObject(buffer, "type", gml_type_name(type).text);
    return (gml_element_type){(uint32_t)GML_MAX(gml_ceil_div(shape->stride, bytes), 1), shape->head_bytes / bytes,
                              is_opaque, true};
}

gml_element_type gml_infer_type(const gml_resource_use *use, cJSON *buffer) {
    if (use->shape.field_count && !use->shape.head_bytes && add_records(use, buffer))
        return (gml_element_type){1};
    return add_scalars(use, buffer);
}
