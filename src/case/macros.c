#include "case/macros.h"

#include <string.h>

static size_t name_length(const char *macro) { return strcspn(macro, " ("); }

void gml_macro_add(gml_arena *arena, gml_params *macros, gml_param macro) {
    size_t length = name_length(macro.name);
    for (size_t i = 0; i < macros->count; i++)
        if (strncmp(macros->items[i].name, macro.name, length) == 0 && name_length(macros->items[i].name) == length)
            return;
    *GML_APPEND(arena, macros->items, macros->count) = macro;
}

const char *gml_macro_word(const gml_param *macro) {
    const char *text = macro->value.text;
    return text && gml_is_identifier(text) && gml_is_identifier(macro->name) ? text : NULL;
}

const char *gml_device_macros(gml_arena *arena, const gml_device *device) {
    const char *lines =
        gml_arena_format(arena, "#define MAX_WORKGROUP %u\n#define MAX_SHARED_BYTES %u\n#define DEFAULT_WORKGROUP %u\n",
                         device->max_workgroup_threads, device->max_shared_bytes, gml_device_default_workgroup(device));
    for (gml_feature feature = 0; feature < GML_FEATURE_COUNT; feature++)
        lines =
            gml_arena_format(arena, "%s#define HAS_%s %d\n", lines, gml_feature_name(feature), device->has[feature]);
    return lines;
}

/* A macro of the same name would break the constant's declaration. */
static bool names_a_constant(const gml_foreign_shader *foreign, const char *name) {
    for (size_t i = 0; foreign && i < foreign->constant_count; i++)
        if (foreign->constants[i].name && strcmp(foreign->constants[i].name, name) == 0)
            return true;
    return false;
}

gml_params gml_dispatch_macros(gml_arena *arena, const gml_point *point, const gml_dispatch_desc *dispatch) {
    gml_params macros = {0};
    for (size_t i = 0; i < GML_MAX_MACROS && dispatch->macros[i].name; i++)
        gml_macro_add(arena, &macros,
                      (gml_param){dispatch->macros[i].name, {.number = (double)dispatch->macros[i].value}});
    for (size_t i = 0; i < dispatch->defines.count; i++)
        gml_macro_add(arena, &macros, dispatch->defines.items[i]);
    if (dispatch->only_these_macros)
        return macros;
    for (size_t i = 0; i < point->axes.count; i++)
        if (gml_is_macro_name(point->axes.items[i].name) &&
            !names_a_constant(dispatch->foreign, point->axes.items[i].name))
            gml_macro_add(arena, &macros, point->axes.items[i]);
    for (size_t i = 0; i < point->defines.count; i++) {
        const char *name = point->defines.items[i].name;
        if (dispatch->foreign || gml_is_macro_name(name))
            gml_macro_add(arena, &macros, (gml_param){name, *gml_point_find(point, name)});
    }
    return macros;
}

/* A compiler would wrap a plain integer past 31 bits. glslang refuses a 64-bit literal in a line that comes before the
   shader's #extension, so that is built from two words. Empty for a text that stays as it is. */
static gml_label spell_number(gml_value value) {
    const gml_value number = gml_value_numeric(value);
    uint64_t magnitude = 0;
    bool is_integer = !number.is_real && gml_value_magnitude(number, &magnitude);
    bool is_negative = number.number < 0;
    uint64_t bits = is_negative ? 0 - magnitude : magnitude;
    if (is_integer && (is_negative ? number.number < INT32_MIN && bits > INT64_MAX : bits > UINT32_MAX))
        return gml_label_format("%s(uint64_t(%uu) << 32 | uint64_t(%uu))", is_negative ? "int64_t" : "",
                                (unsigned)(bits >> 32), (unsigned)bits);
    if (value.text)
        return (gml_label){""};
    return gml_label_format("%s%s", gml_value_literal(value).text, is_integer && number.number > INT32_MAX ? "u" : "");
}

gml_text gml_macro_lines(const gml_point *point, const gml_dispatch_desc *dispatch) {
    gml_arena arena = {0};
    const gml_params macros = gml_dispatch_macros(&arena, point, dispatch);
    gml_text lines = {0};
    gml_text_append(&lines, "%s", "");
    for (size_t i = 0; i < macros.count; i++) {
        const gml_param *macro = &macros.items[i];
        const gml_label number = spell_number(macro->value);
        gml_text_append(&lines, "#define %.*s%s %s\n", (int)name_length(macro->name), macro->name,
                        macro->name + strcspn(macro->name, "("), *number.text ? number.text : macro->value.text);
        if (gml_macro_word(macro))
            gml_text_append(&lines, "#define %s_%s 1\n", macro->name, macro->value.text);
    }
    gml_arena_free(&arena);
    return lines;
}

const char *gml_whole_floats_as_integers(gml_arena *arena, const char *lines) {
    char *copy = gml_arena_format(arena, "%s", lines);
    for (char *line = copy; *line; line = strchr(line, '\n') + 1) {
        char *value = strchr(line + strlen("#define "), ' ') + 1;
        size_t digits = strspn(value, "-0123456789");
        if (digits && strncmp(value + digits, ".0\n", 3) == 0)
            value[digits] = value[digits + 1] = ' ';
    }
    return copy;
}
