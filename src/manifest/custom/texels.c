/* Formats whose channels share a word. Their `init` gives each channel by itself, as their outputs are compared. */
#include "base/os.h"
#include "manifest/custom/custom.h"

#include <stdlib.h>

static void pack_texels(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_field_layout *field = in->args;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] =
            gml_pack_texel(field->packing, (const uint16_t *)in->from[0] + (first + i) * field->components);
}

/* A recipe cannot fail, so the values are made once more here to be looked at. */
static void check_channels(gml_user_case *user, const gml_user_buffer *buffer, const gml_array *values) {
    const gml_field_layout *field = buffer->layout.fields;
    uint16_t *channels = gml_os_allocate_large(gml_array_bytes(values));
    if (!channels) {
        gml_skip(user->c, "the host has no memory for the init of %s", buffer->spec->name);
        return;
    }
    values->desc.make(&(gml_ingredients){values->desc.args.data}, 0, values->desc.count, channels);
    for (size_t i = 0; i < values->desc.count && !gml_user_stopped(user); i++)
        for (uint32_t k = 0; k < field->components; k++) {
            const uint16_t *value = &channels[i * field->components + k];
            if (!gml_channel_fits(field->packing, k, *value))
                gml_user_reject(user, "init: channel %c of %s cannot hold %s", "rgba"[k],
                                gml_format_about(buffer->shape.format) -> name,
                                gml_scalar_label(field->type, value).text);
        }
    free(channels);
}

const gml_array *gml_packed_texels(gml_user_case *user, const gml_user_buffer *buffer, const gml_array *values) {
    gml_init_kind init = buffer->spec->fields->init.kind;
    if (init != GML_INIT_RANDOM && init != GML_INIT_INDEX && !gml_user_stopped(user))
        check_channels(user, buffer, values);
    return gml_recipe(user->c, &(gml_array_desc){buffer->layout.count, GML_U32, .make = pack_texels,
                                                 .args = GML_BYTES(buffer->layout.fields[0]), .from = {values}});
}

/* A device may round a stored value either way, so one step of the format passes. */
gml_field_rules gml_default_texel_rules(gml_format format, gml_field_rules rules) {
    const gml_format_facts *about = gml_format_about(format);
    if (format == GML_RG11_B10_FLOAT) {
        rules.kind = GML_TOLERANCE_NUMPY;
        rules.rtol = 0x1p-5;
        rules.atol = 0x1p-19;
    } else if (about->seen_as_floats && gml_type_kind(about->type) != 'f') {
        rules.kind = GML_TOLERANCE_SCALED;
        rules.tolerance = 1;
    }
    return rules;
}
