// A cheap shuffle of a range of numbers, as a pure function of the index. Both C and GLSL; include random.h first.
#ifndef GML_SHUFFLE_H
#define GML_SHUFFLE_H

// A bijection on numbers of `bits` bits, up to 31: every step can be undone within that many bits.
GML_SHARED GML_UINT gml_shuffle(GML_UINT x, GML_UINT bits, GML_UINT seed) {
    GML_UINT mask = (1U << bits) - 1U;
    GML_UINT shift = bits / 2U + 1U;
    x = (x * 0x7feb352dU + seed) & mask;
    x = ((x ^ (x >> shift)) * 0x846ca68bU) & mask;
    return x ^ (x >> shift);
}

// A bijection on [0, count), for a count of at most 2^bits, of 1 to 4 rounds. It follows their cycle until that
// is back in range, as it must be, since it started there.
GML_SHARED GML_UINT gml_shuffle_below(GML_UINT x, GML_UINT count, GML_UINT bits, GML_UINT seed, GML_UINT rounds) {
    do {
        for (GML_UINT done = 0U; done < rounds; done++) x = gml_shuffle(x, bits, seed >> (7U * done));
    } while (x >= count);
    return x;
}

// The fewest bits that number `count` things, up to 2^31.
GML_SHARED GML_UINT gml_bits_for(GML_UINT count) {
    GML_UINT bits = 0U;
    while ((1U << bits) < count) bits++;
    return bits;
}

#endif
