// What the on-chip kernels share with their CPU references. This file is both C and GLSL, and follows random.h.
#ifndef GML_ON_CHIP_H
#define GML_ON_CHIP_H

// Threads this far apart start from the same word. No GPU can profit from that, and the CPU computes one period only.
#define GML_THREAD_PERIOD 16384U

#define GML_UPDATES 512U // in one straight run of live_values.comp; a multiple of every LIVE
#define GML_PATH_STEPS 256U
#define GML_TILE_STEPS 64U // a multiple of every EXCHANGES

#define GML_BANKS 32U
#define GML_MAX_PITCH 64U
#define GML_BANK_WINDOWS 16U
#define GML_BANK_TRIPS 64U

GML_SHARED GML_UINT gml_first_word(GML_UINT seed, GML_UINT thread) {
    return gml_random_bits(seed, thread % GML_THREAD_PERIOD);
}

// One step of work that no compiler can fold into the next.
GML_SHARED GML_UINT gml_churn(GML_UINT x, GML_UINT factor) { return (x ^ (x >> 15)) * factor; }
#define GML_FACTOR_A 0x2c1b3c6dU
#define GML_FACTOR_B 0x297a2d39U

// Threads exchange words in rings of four, which fit the smallest subgroup.
GML_SHARED GML_UINT gml_ring_neighbour(GML_UINT thread) { return (thread & ~3U) | ((thread + 1U) & 3U); }

#endif
