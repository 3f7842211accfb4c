#include "base/file.h"
#include "manifest/infer/inferring.h"

#include <stdlib.h>

static void append_init(gml_arena *arena, gml_text *text, const cJSON *init) {
    const cJSON *range = gml_json(init, "random");
    if (cJSON_GetArraySize(range) == 2)
        gml_text_append(text, "random in [%s, %s)", gml_amount_text(arena, range->child),
                        gml_amount_text(arena, range->child->next));
    else if (gml_json_text(init, "file"))
        gml_text_append(text, "from %s", gml_path_name(gml_json_text(init, "file")));
    else
        gml_text_append(text, "%s", init->child ? "as given" : gml_amount_text(arena, init));
}

static void append_shape(gml_arena *arena, gml_text *text, const cJSON *buffer) {
    const cJSON *fields = gml_json(buffer, "fields");
    const cJSON *type = gml_json(buffer, gml_json(buffer, "format") ? "format" : "type");
    if (gml_json(buffer, "count"))
        gml_text_append(text, "%s x ", gml_amount_text(arena, gml_json(buffer, "count")));
    GML_EACH (side, gml_json(buffer, "extent"))
        gml_text_append(text, "%s%s", gml_amount_text(arena, side), side->next ? " x " : " texels of ");
    if (type)
        gml_text_append(text, "%s", gml_amount_text(arena, type));
    GML_EACH (field, fields) {
        gml_text_append(text, "%s%s %s", field == fields->child ? "{" : ", ", gml_json_text(field, "type"),
                        gml_json_text(field, "name"));
        if (gml_json(field, "init")) {
            gml_text_append(text, ": ");
            append_init(arena, text, gml_json(field, "init"));
        }
        gml_text_append(text, "%s", field->next ? "" : "}");
    }
    if (gml_json(buffer, "layers"))
        gml_text_append(text, " in %s layers", gml_amount_text(arena, gml_json(buffer, "layers")));
}

const char *gml_buffer_summary(gml_arena *arena, const cJSON *buffer) {
    const cJSON *init = gml_json(buffer, "init");
    const char *expected = gml_json_text(gml_json(buffer, "expect"), "file");
    gml_text text = {0};
    if (cJSON_IsTrue(gml_json(buffer, "output")))
        gml_text_append(&text, init ? "updated in place, " : "output, ");
    else
        gml_text_append(&text, cJSON_IsTrue(gml_json(buffer, "scratch")) ? "scratch, " : "input, ");
    append_shape(arena, &text, buffer);
    if (init) {
        gml_text_append(&text, ", ");
        append_init(arena, &text, init);
    }
    if (cJSON_IsTrue(gml_json(buffer, "partial")))
        gml_text_append(&text, ", may be partly written");
    if (cJSON_IsTrue(gml_json(buffer, "unordered")))
        gml_text_append(&text, ", in any order");
    if (expected)
        gml_text_append(&text, ", checked against %s", gml_path_name(expected));
    const char *summary = gml_arena_format(arena, "%s", text.data);
    free(text.data);
    return summary;
}
