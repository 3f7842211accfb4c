#include "case/format.h"

#define FACTS(name, glsl, vulkan, spirv, ...) {glsl, __VA_ARGS__},

const gml_format_facts *gml_format_about(gml_format format) {
    static const gml_format_facts facts[] = {GML_FORMATS(FACTS)};
    return &facts[format];
}

size_t gml_format_bytes(gml_format format) {
    const gml_format_facts *about = gml_format_about(format);
    return gml_format_packing(format) ? sizeof(uint32_t) : gml_type_bytes(about->type) * about->channels;
}

gml_packing gml_format_packing(gml_format format) {
    if (format == GML_RGB10_A2_UNORM || format == GML_RGB10_A2_UINT)
        return GML_PACKED_10_10_10_2;
    return format == GML_RG11_B10_FLOAT ? GML_PACKED_11F_11F_10F : GML_UNPACKED;
}

/* The small floats have an f16's exponent, no sign, and fewer bits of fraction. */
static const struct channel {
    uint8_t first_bit, bits, dropped_bits;
} channels_of[][5] = {[GML_PACKED_10_10_10_2] = {{0, 10}, {10, 10}, {20, 10}, {30, 2}},
                      [GML_PACKED_11F_11F_10F] = {{0, 11, 4}, {11, 11, 4}, {22, 10, 5}}};

void gml_unpack_texel(gml_packing packing, uint32_t word, uint16_t *channels) {
    for (const struct channel *each = channels_of[packing]; each->bits; each++)
        *channels++ = (uint16_t)((word >> each->first_bit & ((1U << each->bits) - 1)) << each->dropped_bits);
}

uint32_t gml_pack_texel(gml_packing packing, const uint16_t *channels) {
    uint32_t word = 0;
    for (const struct channel *each = channels_of[packing]; each->bits; each++)
        word |= (*channels++ >> each->dropped_bits & ((1U << each->bits) - 1)) << each->first_bit;
    return word;
}

bool gml_channel_fits(gml_packing packing, uint32_t channel, uint16_t value) {
    const struct channel *each = &channels_of[packing][channel];
    return value >> each->dropped_bits < 1 << each->bits || (each->dropped_bits && value == 0x8000); /* -0 */
}
