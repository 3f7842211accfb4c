/* Reads what many keys hold: numbers, lists, texts with braces, and the names of buffers. */
#include "manifest/custom/reader.h"
#include "manifest/json_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gml_read_mistake(gml_reader *reader, const char *format, ...) {
    if (reader->variant->mistake)
        return;
    gml_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    reader->variant->mistake = gml_arena_format(reader->arena, "%s%s%s", reader->place ? reader->place : "",
                                                reader->place ? ": " : "", cause.text);
}

const cJSON *gml_setting(const gml_owners *owners, const char *key) {
    const cJSON *found = NULL;
    for (; owners && !found; owners = owners->outer)
        found = gml_json(owners->object, key);
    return found;
}

const char *gml_text_setting(const gml_owners *owners, const char *key) {
    return cJSON_GetStringValue(gml_setting(owners, key));
}

/* An entry of a hash table, through which a long list that a thousand variants inherit is read once. */
typedef struct gml_remembered {
    const cJSON *node;
    const void *result;
} remembered;

static remembered *slot_of(const gml_reader *reader, const cJSON *node) {
    const uintptr_t address = (uintptr_t)node;
    size_t index = GML_HASH(GML_HASH_START, address) % reader->remembered_room;
    while (reader->remembered[index].node && reader->remembered[index].node != node)
        index = (index + 1) % reader->remembered_room;
    return &reader->remembered[index];
}

/* Where the node's result is kept; NULL there the first time. A node is only ever read in one way. */
static const void **result_for(gml_reader *reader, const cJSON *node) {
    if (2 * reader->remembered_count >= reader->remembered_room) {
        const gml_reader before = *reader;
        reader->remembered_room = 4 * before.remembered_room + 61;
        reader->remembered = gml_arena_allocate(reader->arena, reader->remembered_room, sizeof(remembered));
        for (size_t i = 0; i < before.remembered_room; i++)
            if (before.remembered[i].node)
                *slot_of(reader, before.remembered[i].node) = before.remembered[i];
    }
    remembered *slot = slot_of(reader, node);
    reader->remembered_count += !slot->node;
    slot->node = node;
    return &slot->result;
}

static const gml_expression *parse(gml_reader *reader, const char *text) {
    return *GML_APPEND(reader->arena, reader->expressions, reader->expression_count) =
               gml_expression_parse(reader->arena, text);
}

static gml_given read_given(gml_reader *reader, const cJSON *node) {
    gml_given given = {GML_GIVEN_NUMBER, node->string, .address_of = gml_json_text(node, "address_of")};
    if (given.address_of) {
        given.kind = GML_GIVEN_ADDRESS;
    } else if (cJSON_IsArray(node) || cJSON_IsObject(node)) {
        given.kind = cJSON_IsArray(node) ? GML_GIVEN_LIST : GML_GIVEN_OBJECT;
        given.items = gml_arena_allocate(reader->arena, (size_t)cJSON_GetArraySize(node), sizeof given);
        GML_EACH (item, node)
            given.items[given.count++] = read_given(reader, item);
    } else if (cJSON_IsNull(node)) {
        given.kind = GML_GIVEN_NULL;
    } else {
        given.number = cJSON_IsString(node) ? parse(reader, node->valuestring)
                                            : gml_expression_of(reader->arena, gml_json_value(node));
    }
    return given;
}

const gml_given *gml_read_given(gml_reader *reader, const cJSON *node) {
    if (!node)
        return NULL;
    const void **result = result_for(reader, node);
    if (!*result) {
        const gml_given given = read_given(reader, node);
        *result = gml_arena_copy(reader->arena, &given, sizeof given);
    }
    return *result;
}

const gml_expression *gml_read_number(gml_reader *reader, const cJSON *node) {
    return node ? gml_read_given(reader, node)->number : NULL;
}

const gml_template *gml_read_template(gml_reader *reader, const cJSON *node) {
    const void **result = node ? result_for(reader, node) : NULL;
    if (!result || *result)
        return result ? *result : NULL;
    gml_arena *arena = reader->arena;
    gml_template *text = gml_arena_allocate(arena, 1, sizeof *text);
    const char *rest = node->valuestring;
    for (const char *open = NULL; (open = strchr(rest, '{')) && strchr(open, '}'); rest = strchr(open, '}') + 1)
        *GML_APPEND(arena, text->parts, text->count) = (struct gml_template_part){
            gml_arena_format(arena, "%.*s", (int)(open - rest), rest),
            parse(reader, gml_arena_format(arena, "%.*s", (int)strcspn(open + 1, "}"), open + 1))};
    GML_APPEND(arena, text->parts, text->count)->before = rest;
    *result = text;
    return text;
}

const gml_layer *gml_read_layers(gml_reader *reader, const gml_owners *owners, const char *key) {
    if (!owners)
        return NULL;
    const gml_layer layer = {gml_read_given(reader, gml_json(owners->object, key)),
                             gml_read_layers(reader, owners->outer, key)};
    return layer.values ? gml_arena_copy(reader->arena, &layer, sizeof layer) : layer.outer;
}

gml_custom_sides gml_read_sides(gml_reader *reader, const cJSON *node) {
    const gml_given *given = gml_read_given(reader, node);
    gml_custom_sides read = {{given ? given->number : NULL}};
    for (size_t i = 0; given && i < given->count; i++)
        read.sides[i] = given->items[i].number;
    return read;
}

const gml_custom_buffer *gml_read_buffer_name(gml_reader *reader, const char *name) {
    gml_error error;
    const gml_custom_buffer *buffer = name ? gml_custom_buffer_named(reader->variant, name, &error) : NULL;
    if (name && !buffer)
        gml_read_mistake(reader, "%s", error.text);
    return buffer;
}
