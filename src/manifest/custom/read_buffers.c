/* Reads `buffers`. A variant's entry and the experiment's entry of the same name make one buffer. */
#include "manifest/custom/reader.h"

#include <string.h>

typedef struct entries {
    const cJSON *own, *shared; /* either may be NULL */
} entries;

static void read_format(gml_reader *reader, const gml_owners *owners, gml_custom_buffer *buffer) {
    const char *name = gml_text_setting(owners, "format");
    gml_nearest nearest = {.typed = name};
    gml_format format = 0;
    for (; format < GML_FORMAT_COUNT && !gml_respell((char *)name, gml_format_about(format)->name); format++)
        gml_nearest_offer(&nearest, gml_format_about(format)->name);
    if (format == GML_FORMAT_COUNT) {
        gml_read_mistake(reader, "unknown format '%s'%s", name, gml_nearest_hint(&nearest).text);
        format = GML_R32_UINT;
    }
    buffer->format = format;
    buffer->fields[0].type = gml_format_about(format)->type;
    buffer->fields[0].components = gml_format_about(format)->channels;
}

static void read_fields(gml_reader *reader, const gml_owners *owners, const gml_owners *variant,
                        gml_custom_buffer *buffer) {
    const cJSON *listed = gml_setting(owners, "fields");
    GML_EACH (entry, listed) {
        const char *name = gml_arena_format(reader->arena, "%s.%s", buffer->name, gml_json_text(entry, "name"));
        for (size_t i = 0; i < buffer->field_count; i++)
            if (strcmp(buffer->fields[i].name, name) == 0)
                gml_read_mistake(reader, "the field '%s' is listed twice", gml_json_text(entry, "name"));
        gml_custom_field *field = GML_APPEND(reader->arena, buffer->fields, buffer->field_count);
        field->name = name;
        gml_read_type(reader, gml_json_text(entry, "type"), field);
        gml_read_field(reader, &(gml_owners){entry, owners}, variant, field);
    }
    if (listed)
        return;
    GML_APPEND(reader->arena, buffer->fields, buffer->field_count)->name = buffer->name;
    if (buffer->is_texels)
        read_format(reader, owners, buffer);
    else
        gml_read_type(reader, gml_text_setting(owners, "type"), buffer->fields);
    gml_read_field(reader, &(gml_owners){NULL, owners}, variant, buffer->fields);
}

/* Of what must hold for all fields or for none. */
static void check_fields(gml_reader *reader, const gml_owners *owners, gml_custom_buffer *buffer) {
    size_t with_init = 0;
    size_t with_expect = 0;
    size_t checked_without_expect = 0;
    for (const gml_custom_field *field = buffer->fields; field < buffer->fields + buffer->field_count; field++) {
        bool is_checked = field->rules.ignored_components != (1U << field->components) - 1;
        buffer->checked |= is_checked;
        with_init += field->init.kind != GML_INIT_NONE;
        with_expect += field->expect != NULL;
        checked_without_expect += is_checked && !field->expect;
    }
    if (with_init && with_init < buffer->field_count)
        gml_read_mistake(reader, "only some fields have an 'init'; give the buffer one for the rest");
    if (with_expect && !buffer->output)
        gml_read_mistake(reader, "it has an 'expect', but is not an 'output'");
    if ((with_expect && checked_without_expect) ||
        (buffer->checked && gml_setting(owners, "fields") && gml_setting(owners, "expect")))
        gml_read_mistake(reader, "give each field an 'expect' of its own, or none");
}

/* A variant's or the experiment's setting applies to records only. */
static void read_layout(gml_reader *reader, entries entry, bool is_records, const gml_owners *variant,
                        gml_custom_buffer *buffer) {
    const gml_owners shared = {entry.shared, is_records ? variant->outer : NULL};
    const gml_owners owners = {entry.own, &(gml_owners){is_records ? variant->object : NULL, &shared}};
    const char *rules = gml_text_setting(&owners, "rules");
    buffer->layout = gml_read_template(reader, gml_setting(&owners, "layout"));
    if (rules ? strcmp(rules, "scalar") == 0 : buffer->is_texels)
        buffer->rules = GML_SCALAR;
    else if (rules && strcmp(rules, "std140") == 0)
        buffer->rules = GML_STD140;
}

static gml_custom_binding read_buffer(gml_reader *reader, entries entry, const gml_owners *variant,
                                      gml_custom_buffer *buffer) {
    const gml_owners owners = {entry.own, &(gml_owners){entry.shared}};
    const gml_custom_binding binding = {buffer, gml_read_number(reader, gml_setting(&owners, "set")),
                                        gml_read_number(reader, gml_setting(&owners, "binding"))};
    buffer->values = gml_read_layers(reader, &owners, "values");
    if (buffer->values && gml_setting(&owners, "expect"))
        gml_read_mistake(reader, "it has an 'expect', but is a uniform block");
    if (buffer->values || gml_read_sampler(reader, &owners, buffer))
        return binding;
    bool is_records = gml_setting(&owners, "fields");
    buffer->count = gml_read_number(reader, gml_setting(&owners, "count"));
    buffer->extent = gml_read_sides(reader, gml_setting(&owners, "extent"));
    buffer->is_texels = gml_setting(&owners, "format");
    bool is_image = buffer->extent.sides[0];
    if (is_image == (buffer->count != NULL) || (is_image && !buffer->is_texels) || (buffer->is_texels && is_records))
        gml_read_mistake(reader, "give a 'count' with a 'type' or 'fields'; for an image, an 'extent' with a 'format'");
    gml_read_mips_and_layers(reader, &owners, buffer);
    buffer->scratch = cJSON_IsTrue(gml_setting(&owners, "scratch"));
    buffer->output = cJSON_IsTrue(gml_setting(&owners, "output"));
    buffer->unordered = cJSON_IsTrue(gml_setting(&owners, "unordered"));
    buffer->partial = cJSON_IsTrue(gml_setting(&owners, "partial"));
    if (buffer->output)
        buffer->counter = gml_read_buffer_name(reader, gml_text_setting(&owners, "valid_up_to"));
    read_fields(reader, &owners, variant, buffer);
    reader->item_count += buffer->field_count;
    check_fields(reader, &owners, buffer);
    read_layout(reader, entry, is_records, variant, buffer);
    return binding;
}

static void collect(gml_reader *reader, const cJSON *owner, entries *all) {
    gml_custom_variant *variant = reader->variant;
    const cJSON *listed = gml_json(owner, "buffers");
    GML_EACH (entry, listed) {
        const char *name = gml_json_text(entry, "name");
        size_t index = 0;
        while (index < variant->buffer_count && strcmp(variant->buffers[index].name, name) != 0)
            index++;
        if (index == variant->buffer_count)
            GML_APPEND(reader->arena, variant->buffers, variant->buffer_count)->name = name;
        const cJSON **place = owner == reader->experiment ? &all[index].shared : &all[index].own;
        if (*place)
            gml_read_mistake(reader, "the buffer '%s' is listed twice", name);
        *place = entry;
    }
}

static void check_counters(gml_reader *reader) {
    for (size_t i = 0; i < reader->variant->buffer_count; i++) {
        const gml_custom_buffer *buffer = &reader->variant->buffers[i];
        const gml_custom_buffer *counter = buffer->counter;
        if (counter && (counter->field_count != 1 || gml_type_kind(counter->fields[0].type) == 'f'))
            gml_read_mistake(reader, "buffer %s: the counter '%s' is not a buffer of integers", buffer->name,
                             counter->name);
    }
}

gml_custom_bindings gml_read_buffers(gml_reader *reader, const gml_owners *variant) {
    entries all[2 * GML_MAX_KEYS] = {0}; /* the schema lets each of the two lists hold that many */
    gml_custom_bindings bindings = {0};
    reader->place = NULL;
    collect(reader, reader->experiment, all);
    collect(reader, variant->object, all);
    for (size_t i = 0; i < reader->variant->buffer_count; i++) {
        gml_custom_buffer *buffer = &reader->variant->buffers[i];
        reader->place = gml_arena_format(reader->arena, "buffer %s", buffer->name);
        *GML_APPEND(reader->arena, bindings.items, bindings.count) = read_buffer(reader, all[i], variant, buffer);
    }
    reader->place = NULL;
    check_counters(reader);
    return bindings;
}
