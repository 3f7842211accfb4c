// Which texel of a table each read wants. This file is both C and GLSL, and follows random.h.
#ifndef GML_PATTERNS_H
#define GML_PATTERNS_H

#define GML_READS 16U // a thread

#define GML_PATTERN_linear 0
#define GML_PATTERN_local_2d 1
#define GML_PATTERN_column 2
#define GML_PATTERN_random 3
#define GML_PATTERN_broadcast 4

// The row-major index of read k of a thread, in a table of 2^x_bits by 2^y_bits texels. `noise` is the thread's own
// random word. Threads work in blocks of 256, and a block's reads cover 256 * GML_READS texels.
GML_SHARED GML_UINT gml_texel_of(GML_UINT pattern, GML_UINT thread, GML_UINT k, GML_UINT noise, GML_UINT x_bits,
                                 GML_UINT y_bits) {
    GML_UINT block = thread / 256U;
    GML_UINT lane = thread % 256U;
    GML_UINT index = (block * GML_READS + k) * 256U + lane;
    GML_UINT draw = noise * (0x9e3779b1U * (2U * k + 1U));
    if (pattern == GML_PATTERN_local_2d) {
        // The block moves down a strip, 16 by 16 texels at a time. Each read strays up to 7 texels each way.
        GML_UINT x = block * 16U + lane % 16U + (draw >> 29);
        GML_UINT y = (((block * 16U) >> x_bits) * GML_READS + k) * 16U + lane / 16U + ((draw >> 26) & 7U);
        index = (y << x_bits) + (x & ((1U << x_bits) - 1U));
    }
    if (pattern == GML_PATTERN_column)
        index = (index << x_bits) + ((index >> y_bits) & ((1U << x_bits) - 1U));
    if (pattern == GML_PATTERN_random)
        index = draw >> (32U - x_bits - y_bits);
    if (pattern == GML_PATTERN_broadcast)
        index /= 256U;
    return index & ((1U << (x_bits + y_bits)) - 1U);
}

#endif
