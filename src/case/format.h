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
    X(RGBA32_INT, "rgba32i", R32G32B32A32_SINT, Rgba32i, GML_I32, 4, false)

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
size_t gml_format_bytes(gml_format format);
