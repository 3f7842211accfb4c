// Random numbers as pure functions of (seed, index). This file is both C and GLSL, so the device can generate an
// input that a CPU reference recomputes without ever storing it.
#ifndef GML_RANDOM_H
#define GML_RANDOM_H

#ifndef GML_SHARED
#define GML_SHARED
#define GML_UINT uint
#endif

#define GML_RANDOM_BITS 0  // all 32 bits
#define GML_RANDOM_REALS 1 // floats in [-1, 1)
#define GML_RANDOM_SIGNS 2 // floats from {-1, 0, 1}, whose sums are exact in any order

// A bijection on 32 bits. The constants are those of Chris Wellons's public-domain "lowbias32".
GML_SHARED GML_UINT gml_mix(GML_UINT x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

GML_SHARED GML_UINT gml_random_bits(GML_UINT seed, GML_UINT index) { return gml_mix(seed + index); }

#ifdef VULKAN
#define GML_FLOAT(value) float(value)
#else
#define GML_FLOAT(value) (float)(int32_t)(value)
#endif

// No step of these two rounds, so every device gives the same bits.
GML_SHARED float gml_random_real(GML_UINT seed, GML_UINT index) {
    return GML_FLOAT(gml_random_bits(seed, index) >> 8) * 0.00000011920928955078125F - 1.0F;
}

GML_SHARED float gml_random_sign(GML_UINT seed, GML_UINT index) {
    return GML_FLOAT(((gml_random_bits(seed, index) >> 8) * 3U) >> 24) - 1.0F;
}

#endif
