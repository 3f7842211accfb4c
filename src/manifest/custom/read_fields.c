/* Reads what a field has, and so a plain buffer too: its type, its `init`, and how it is checked. */
#include "manifest/custom/reader.h"

#include <string.h>

/* "f32", "f32x4", or GLSL's "vec4", "uint", "u16vec2". */
void gml_read_type(gml_reader *reader, const char *text, gml_custom_field *field) {
    static const char *const glsl[GML_TYPE_COUNT][2] = {[GML_F32] = {"float", "vec"},
                                                        [GML_I32] = {"int", "ivec"},
                                                        [GML_U32] = {"uint", "uvec"},
                                                        [GML_F64] = {"double", "dvec"}};
    const char *suffix = text ? strpbrk(text, "xXcC") : NULL;
    uint32_t n = field->components = suffix && suffix[1] >= '2' && suffix[1] <= '4' ? (uint32_t)(suffix[1] - '0') : 1;
    for (gml_type type = 0; text && type < GML_TYPE_COUNT; type++) {
        gml_label name = gml_type_name(type);
        const gml_label spellings[] = {
            n == 1 ? name : gml_label_format("%sx%u", name.text, n), gml_label_format("%svec%u", name.text, n),
            gml_label_format(n == 1 ? "%s" : "%s%u", glsl[type][0] ? glsl[type][n > 1] : "?", n)};
        for (size_t i = 0; i < GML_COUNT(spellings); i++)
            if (gml_respell((char *)text, spellings[i].text)) {
                field->type = type;
                return;
            }
    }
    gml_read_mistake(reader, "give a 'type' such as u8, i32, f16 or f32x4%s%s", text ? ", not " : "", text ? text : "");
}

static gml_custom_init read_values(gml_reader *reader, gml_init_kind kind, const cJSON *node) {
    const gml_given *given = gml_read_given(reader, node);
    gml_custom_init init = {kind, given, 1};
    if (given->kind == GML_GIVEN_LIST)
        init = (gml_custom_init){kind, given->items, given->count};
    for (size_t i = 0; i < init.count; i++)
        if (init.values[i].kind == GML_GIVEN_ADDRESS)
            init.kind = GML_INIT_ADDRESSES;
    return init;
}

static gml_custom_init read_init(gml_reader *reader, const cJSON *init) {
    static const cJSON zero = {.type = cJSON_Number};
    static const char *const words[] = {
        [GML_INIT_RANDOM] = "random", [GML_INIT_INDEX] = "index", [GML_INIT_PERMUTATION] = "permutation"};
    if (!init)
        return (gml_custom_init){GML_INIT_NONE};
    for (gml_init_kind kind = 0; cJSON_IsString(init) && kind < GML_COUNT(words); kind++)
        if (words[kind] && gml_respell(init->valuestring, words[kind]))
            return (gml_custom_init){kind};
    if (cJSON_IsObject(init) && cJSON_GetArraySize(init) != 1)
        gml_read_mistake(reader, "init: give one of 'random', 'file' and 'address_of'");
    if (gml_json(init, "file"))
        return (gml_custom_init){GML_INIT_FILE, .file = gml_read_template(reader, gml_json(init, "file"))};
    if (gml_json(init, "random"))
        return read_values(reader, GML_INIT_BETWEEN, gml_json(init, "random"));
    return read_values(reader, GML_INIT_LIST,
                       cJSON_IsString(init) && gml_respell(init->valuestring, "zero") ? &zero : init);
}

/* The nearest owner that has any of the three keys chooses between `tolerance` and numpy's two. */
static void read_tolerance(gml_reader *reader, const gml_owners *owners, gml_custom_field *field) {
    for (; owners; owners = owners->outer) {
        const cJSON *tolerance = gml_json(owners->object, "tolerance");
        const cJSON *atol = gml_json(owners->object, "atol");
        const cJSON *rtol = gml_json(owners->object, "rtol");
        if (tolerance && (atol || rtol))
            gml_read_mistake(reader, "give either 'tolerance', or 'atol' and 'rtol'");
        if (field->rules.kind == GML_TOLERANCE_DEFAULT && (tolerance || atol || rtol)) {
            field->rules.kind = tolerance ? GML_TOLERANCE_SCALED : GML_TOLERANCE_NUMPY;
            field->tolerance = gml_read_number(reader, tolerance);
        }
        if (field->rules.kind != GML_TOLERANCE_NUMPY)
            continue;
        field->atol = field->atol ? field->atol : gml_read_number(reader, atol);
        field->rtol = field->rtol ? field->rtol : gml_read_number(reader, rtol);
    }
}

static void read_ignored(gml_reader *reader, const gml_owners *owners, gml_custom_field *field) {
    static const char letters[] = "xyzwrgba";
    const cJSON *channels = gml_setting(owners, "ignore_channels");
    bool is_shared = owners->object && !gml_json(owners->object, "ignore_channels");
    uint16_t ignored = cJSON_IsFalse(gml_setting(owners, "check")) ? UINT16_MAX : 0;
    GML_EACH (channel, channels) {
        uint32_t component = (uint32_t)(strchr(letters, channel->valuestring[0]) - letters) % 4;
        if (component >= field->components && !is_shared)
            gml_read_mistake(reader, "ignore_channels: '%s' has no channel %s", field->name, channel->valuestring);
        ignored |= 1U << component;
    }
    field->rules.ignored_components = ignored & ((1U << field->components) - 1);
}

void gml_read_field(gml_reader *reader, const gml_owners *owners, const gml_owners *variant, gml_custom_field *field) {
    field->init = read_init(reader, gml_setting(owners, "init"));
    if (field->init.kind == GML_INIT_ADDRESSES &&
        (gml_type_kind(field->type) == 'f' || gml_type_bytes(field->type) < 4 ||
         gml_type_bytes(field->type) * field->components % 8))
        gml_read_mistake(reader, "init: '%s' cannot hold an address; make it u64 or u32x2", field->name);
    field->expect = gml_read_template(reader, gml_json(gml_setting(owners, "expect"), "file"));
    field->rules.allow_nan = cJSON_IsTrue(gml_setting(owners, "allow_nan"));
    read_ignored(reader, owners, field);
    read_tolerance(reader, owners, field);
    if (gml_type_kind(field->type) == 'f')
        read_tolerance(reader, variant, field);
}
