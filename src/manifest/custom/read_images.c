/* Reads what only images, samplers and their bindings have. */
#include "manifest/custom/reader.h"

#include <string.h>

static bool says(const gml_owners *owners, const char *key, const char *word) {
    const char *text = gml_text_setting(owners, key);
    return text && strcmp(text, word) == 0;
}

static void read_sampling(const gml_owners *owners, gml_custom_buffer *buffer) {
    static const char *const borders[] = {[GML_BORDER_CLAMP] = "clamp",
                                          [GML_BORDER_WRAP] = "wrap",
                                          [GML_BORDER_ZERO] = "zero",
                                          [GML_BORDER_MIRROR] = "mirror"};
    buffer->filtered = says(owners, "filter", "linear");
    buffer->blends_mips = gml_setting(owners, "mip_filter") ? says(owners, "mip_filter", "linear") : buffer->filtered;
    for (gml_border border = 0; border < GML_COUNT(borders); border++)
        if (says(owners, "border", borders[border]))
            buffer->border = border;
}

bool gml_read_sampler(gml_reader *reader, const gml_owners *owners, gml_custom_buffer *buffer) {
    static const char *const others[] = {"count",  "extent", "format", "fields", "init",
                                         "output", "expect", "mips",   "layers"};
    const char *type = gml_text_setting(owners, "type");
    buffer->is_sampler = type && gml_respell((char *)type, "sampler");
    for (size_t i = 0; buffer->is_sampler && i < GML_COUNT(others); i++)
        if (gml_setting(owners, others[i]))
            gml_read_mistake(reader, "a sampler takes no '%s'", others[i]);
    read_sampling(owners, buffer);
    return buffer->is_sampler;
}

void gml_read_mips_and_layers(gml_reader *reader, const gml_owners *owners, gml_custom_buffer *buffer) {
    const cJSON *mips = gml_setting(owners, "mips");
    buffer->has_all_mips = cJSON_IsString(mips) && gml_respell(mips->valuestring, "all");
    buffer->mips = buffer->has_all_mips ? NULL : gml_read_number(reader, mips);
    buffer->init_mips = gml_read_number(reader, gml_setting(owners, "init_mips"));
    buffer->layers = gml_read_number(reader, gml_setting(owners, "layers"));
    if ((mips || buffer->layers) && !buffer->extent.sides[0])
        gml_read_mistake(reader, "only an image, with an 'extent', has 'mips' or 'layers'");
    if (buffer->layers && buffer->extent.sides[2])
        gml_read_mistake(reader, "a 3D image has no 'layers'");
    if (buffer->init_mips && !(mips && gml_setting(owners, "init")))
        gml_read_mistake(reader, "'init_mips' needs 'mips' and an 'init'");
}

/* What an array gives beside its list holds for each element that does not give it itself. */
static gml_custom_binding read_element(gml_reader *reader, const cJSON *item, const gml_owners *outer) {
    const gml_owners owners = {cJSON_IsObject(item) ? item : NULL, outer};
    const char *name = cJSON_IsObject(item) ? gml_json_text(item, "buffer") : cJSON_GetStringValue(item);
    return (gml_custom_binding){gml_read_buffer_name(reader, name),
                                .mip = gml_read_number(reader, gml_setting(&owners, "mip")),
                                .mips = gml_read_number(reader, gml_setting(&owners, "mips")),
                                .layer = gml_read_number(reader, gml_setting(&owners, "layer"))};
}

gml_custom_binding gml_read_binding(gml_reader *reader, const cJSON *item) {
    const cJSON *object = cJSON_IsObject(item) ? item : NULL;
    const cJSON *list = object ? gml_json(object, "buffer") : item;
    gml_custom_binding binding = {0};
    if (cJSON_IsArray(list)) {
        reader->item_count += (size_t)cJSON_GetArraySize(list);
        GML_EACH (element, list)
            *GML_APPEND(reader->arena, binding.elements, binding.element_count) =
                read_element(reader, element, &(gml_owners){object});
        binding.buffer = binding.element_count ? binding.elements[0].buffer : NULL;
    } else
        binding = read_element(reader, item, NULL);
    binding.set = gml_read_number(reader, gml_json(object, "set"));
    binding.binding = gml_read_number(reader, gml_json(object, "binding"));
    return binding;
}
