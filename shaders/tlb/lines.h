// Which cache line each load reads, for both C and GLSL. Include random.h and shuffle.h first.
#ifndef GML_LINES_H
#define GML_LINES_H

#define GML_TLB_LINE_WORDS 32U
#define GML_TLB_SECTOR_WORDS 8U

// The span is cut into 2^bits cells of `cell_lines` lines, and one line of each cell is ever read. Its place in the
// cell is random, so that the lines use all of a cache's sets. Each pass reads them all in a new order, in which
// 2^together_bits loads in a row take neighbouring cells.
GML_SHARED GML_UINT gml_tlb_line(GML_UINT load, GML_UINT bits, GML_UINT together_bits, GML_UINT cell_lines,
                                 GML_UINT seed) {
    GML_UINT run = gml_shuffle(load >> together_bits, bits - together_bits, gml_random_bits(seed, load >> bits));
    GML_UINT cell = (run << together_bits) + load % (1U << together_bits);
    return cell * cell_lines + ((gml_random_bits(seed, cell) >> 20) * cell_lines >> 12);
}

#endif
