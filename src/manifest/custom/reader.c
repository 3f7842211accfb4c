#include "manifest/custom/reader.h"

#include <string.h>

static gml_ceiling read_ceiling(const char *wanted) {
    static const char *const names[] = {"copy", "read", "write", "fp32"};
    gml_ceiling ceiling = 0;
    while (ceiling < GML_CEILING_NONE && !(wanted && strcmp(wanted, names[ceiling]) == 0))
        ceiling++;
    return ceiling;
}

const gml_custom_variant *gml_read_variant(gml_reader *reader, const cJSON *variant) {
    const gml_owners owners = {variant, &(gml_owners){reader->experiment}};
    const gml_custom_variant start = {gml_json_text(reader->experiment, "id"),
                                      gml_json_text(variant, "name"),
                                      .bytes = gml_read_number(reader, gml_setting(&owners, "bytes")),
                                      .flops = gml_read_number(reader, gml_setting(&owners, "flops")),
                                      .items = gml_read_number(reader, gml_setting(&owners, "items")),
                                      .ceiling = read_ceiling(gml_text_setting(&owners, "ceiling")),
                                      .yardstick = cJSON_IsTrue(gml_json(variant, "yardstick")),
                                      .bind_by_name = cJSON_IsTrue(gml_setting(&owners, "bind_by_name")),
                                      .allow_unchanged = cJSON_IsTrue(gml_setting(&owners, "allow_unchanged"))};
    reader->variant = gml_arena_copy(reader->arena, &start, sizeof start);
    gml_read_passes(reader, &owners, gml_read_buffers(reader, &owners));
    return reader->variant;
}
