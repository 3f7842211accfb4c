/* The formats of images and texel buffers. */
#pragma once

#include "case/scalar.h"

/* X(name, GLSL's name, Vulkan's, SPIR-V's, type of a channel, channels, whether shaders see it as floats) */
#define GML_FORMATS(X)                                                                                                 \
    X(R32_UINT, "r32ui", R32_UINT, R32ui, GML_U32, 1, false)                                                           \
    X(R32_FLOAT, "r32f", R32_SFLOAT, R32f, GML_F32, 1, true)                                                           \
    X(RGBA8_UNORM, "rgba8", R8G8B8A8_UNORM, Rgba8, GML_U8, 4, true)                                                    \
    X(RGBA32_UINT, "rgba32ui", R32G32B32A32_UINT, Rgba32ui, GML_U32, 4, false)                                         \
    X(RGBA32_FLOAT, "rgba32f", R32G32B32A32_SFLOAT, Rgba32f, GML_F32, 4, true)                                         \
    X(R8_UNORM, "r8", R8_UNORM, R8, GML_U8, 1, true)                                                                   \
    X(RG8_UNORM, "rg8", R8G8_UNORM, Rg8, GML_U8, 2, true)                                                              \
    X(R16_UNORM, "r16", R16_UNORM, R16, GML_U16, 1, true)                                                              \
    X(RGBA16_UNORM, "rgba16", R16G16B16A16_UNORM, Rgba16, GML_U16, 4, true)                                            \
    X(R16_FLOAT, "r16f", R16_SFLOAT, R16f, GML_F16, 1, true)                                                           \
    X(RG16_FLOAT, "rg16f", R16G16_SFLOAT, Rg16f, GML_F16, 2, true)                                                     \
    X(RGBA16_FLOAT, "rgba16f", R16G16B16A16_SFLOAT, Rgba16f, GML_F16, 4, true)                                         \
    X(RG32_FLOAT, "rg32f", R32G32_SFLOAT, Rg32f, GML_F32, 2, true)                                                     \
    X(R8_UINT, "r8ui", R8_UINT, R8ui, GML_U8, 1, false)                                                                \
    X(RGBA8_UINT, "rgba8ui", R8G8B8A8_UINT, Rgba8ui, GML_U8, 4, false)                                                 \
    X(R16_UINT, "r16ui", R16_UINT, R16ui, GML_U16, 1, false)                                                           \
    X(R32_INT, "r32i", R32_SINT, R32i, GML_I32, 1, false)                                                              \
    X(RGBA32_INT, "rgba32i", R32G32B32A32_SINT, Rgba32i, GML_I32, 4, false)                                            \
    X(RG32_UINT, "rg32ui", R32G32_UINT, Rg32ui, GML_U32, 2, false)                                                     \
    X(RG32_INT, "rg32i", R32G32_SINT, Rg32i, GML_I32, 2, false)                                                        \
    X(RG16_UNORM, "rg16", R16G16_UNORM, Rg16, GML_U16, 2, true)                                                        \
    X(RG16_UINT, "rg16ui", R16G16_UINT, Rg16ui, GML_U16, 2, false)                                                     \
    X(RGBA16_UINT, "rgba16ui", R16G16B16A16_UINT, Rgba16ui, GML_U16, 4, false)                                         \
    X(RG8_UINT, "rg8ui", R8G8_UINT, Rg8ui, GML_U8, 2, false)                                                           \
    X(R8_INT, "r8i", R8_SINT, R8i, GML_I8, 1, false)                                                                   \
    X(R8_SNORM, "r8_snorm", R8_SNORM, R8Snorm, GML_I8, 1, true)                                                        \
    X(RG8_INT, "rg8i", R8G8_SINT, Rg8i, GML_I8, 2, false)                                                              \
    X(RG8_SNORM, "rg8_snorm", R8G8_SNORM, Rg8Snorm, GML_I8, 2, true)                                                   \
    X(RGBA8_INT, "rgba8i", R8G8B8A8_SINT, Rgba8i, GML_I8, 4, false)                                                    \
    X(RGBA8_SNORM, "rgba8_snorm", R8G8B8A8_SNORM, Rgba8Snorm, GML_I8, 4, true)                                         \
    X(R16_INT, "r16i", R16_SINT, R16i, GML_I16, 1, false)                                                              \
    X(R16_SNORM, "r16_snorm", R16_SNORM, R16Snorm, GML_I16, 1, true)                                                   \
    X(RG16_INT, "rg16i", R16G16_SINT, Rg16i, GML_I16, 2, false)                                                        \
    X(RG16_SNORM, "rg16_snorm", R16G16_SNORM, Rg16Snorm, GML_I16, 2, true)                                             \
    X(RGBA16_INT, "rgba16i", R16G16B16A16_SINT, Rgba16i, GML_I16, 4, false)                                            \
    X(RGBA16_SNORM, "rgba16_snorm", R16G16B16A16_SNORM, Rgba16Snorm, GML_I16, 4, true)                                 \
    X(RGBA8_SRGB, "rgba8_srgb", R8G8B8A8_SRGB, Rgba8, GML_U8, 4, true)                                                 \
    X(RGB10_A2_UNORM, "rgb10_a2", A2B10G10R10_UNORM_PACK32, Rgb10A2, GML_U16, 4, true)                                 \
    X(RGB10_A2_UINT, "rgb10_a2ui", A2B10G10R10_UINT_PACK32, Rgb10a2ui, GML_U16, 4, false)                              \
    X(RG11_B10_FLOAT, "r11f_g11f_b10f", B10G11R11_UFLOAT_PACK32, R11fG11fB10f, GML_F16, 3, true)

typedef enum gml_format {
#define GML_FORMAT_ENUMERATOR(name, ...) GML_##name,
    GML_FORMATS(GML_FORMAT_ENUMERATOR) GML_FORMAT_COUNT
} gml_format;

typedef struct gml_format_facts {
    const char *name;
    gml_type type;
    uint32_t channels;
    bool seen_as_floats;
} gml_format_facts;

const gml_format_facts *gml_format_about(gml_format format);
size_t gml_format_bytes(gml_format format); /* of a texel, as it is stored */
/* The format in which a storage image sees it: devices do not write sRGB, so a shader encodes that itself. */
static inline gml_format gml_storage_format(gml_format format) {
    return format == GML_RGBA8_SRGB ? GML_RGBA8_UNORM : format;
}

/* Several channels in one 32-bit word. Unpacked, each has 16 bits: an integer, or an f16 that holds it exactly. */
typedef enum gml_packing { GML_UNPACKED, GML_PACKED_10_10_10_2, GML_PACKED_11F_11F_10F } gml_packing;

gml_packing gml_format_packing(gml_format format);
void gml_unpack_texel(gml_packing packing, uint32_t word, uint16_t *channels);
/* An integer keeps its low bits. A float loses its sign, and is rounded toward zero. */
uint32_t gml_pack_texel(gml_packing packing, const uint16_t *channels);
/* Whether packing keeps a channel's value, apart from a float's rounding. */
bool gml_channel_fits(gml_packing packing, uint32_t channel, uint16_t value);
