// The orders in which a span of 2^bits vectors can be read, for both C and GLSL. Each visits every vector once a pass.
#ifndef GML_ORDER_H
#define GML_ORDER_H

#define GML_ORDER_SEQUENTIAL 0
#define GML_ORDER_SHUFFLED_BLOCKS 1
#define GML_ORDER_RANDOM 2
#define GML_ORDER_STRIDE 3
#define GML_ORDER_SKEWED_STRIDE 4
#define GML_ORDER_RANDOM_IN_PAGE 5

#define GML_ORDER_LOADS 16U     // a thread
#define GML_ORDER_LINE_BITS 3U  // a block is 128 bytes
#define GML_ORDER_SKEW 9U       // vectors: a block and one more
#define GML_ORDER_RUN_BITS 6U   // 64 loads in a row share a page: a subgroup or more

// The vector that load number `load` reads. A stride, or a page, is 2^row_bits vectors.
GML_SHARED GML_UINT gml_order_address(GML_UINT order, GML_UINT load, GML_UINT bits, GML_UINT row_bits, GML_UINT seed) {
    GML_UINT place = load & ((1U << bits) - 1U);
    if (order == GML_ORDER_SEQUENTIAL) return place;
    if (order == GML_ORDER_RANDOM) return gml_shuffle(place, bits, seed);
    if (order == GML_ORDER_SHUFFLED_BLOCKS) {
        GML_UINT block = gml_shuffle(place >> GML_ORDER_LINE_BITS, bits - GML_ORDER_LINE_BITS, seed);
        return (block << GML_ORDER_LINE_BITS) + place % (1U << GML_ORDER_LINE_BITS);
    }
    if (order == GML_ORDER_RANDOM_IN_PAGE) {
        GML_UINT run = gml_shuffle(place >> GML_ORDER_RUN_BITS, bits - GML_ORDER_RUN_BITS, seed);
        GML_UINT moved = (run << GML_ORDER_RUN_BITS) + place % (1U << GML_ORDER_RUN_BITS);
        return (moved >> row_bits << row_bits) + gml_shuffle(moved, row_bits, seed);
    }
    // Down the columns of a table. The skew turns each row a little further than the last: the same reuse, but
    // addresses that differ in their low bits.
    GML_UINT row = place & ((1U << (bits - row_bits)) - 1U);
    GML_UINT column = place >> (bits - row_bits);
    if (order == GML_ORDER_SKEWED_STRIDE) column = (column + row * GML_ORDER_SKEW) % (1U << row_bits);
    return (row << row_bits) + column;
}

#endif
