// What rates.comp and its CPU references share. Include random.h first.
#ifndef GML_RATES_H
#define GML_RATES_H

// The kinds up to BANKS give a sum for each thread.
#define GML_RATE_LOADS 0
#define GML_RATE_CHAIN 1
#define GML_RATE_EXCHANGES 2
#define GML_RATE_BANKS 3
#define GML_RATE_STORES 4
#define GML_RATE_ADDITIONS 5
#define GML_RATE_NOTHING 6

#define GML_RATE_STEPS 32 // accesses a thread

// Scatters the numbers below a power of two over the same range, each to a place of its own, in runs of 2^run_shift.
GML_SHARED GML_UINT gml_rate_place(GML_UINT number, GML_UINT mask, GML_UINT run_shift) {
    GML_UINT run = (number >> run_shift) * 0x9e3779b1U & mask >> run_shift;
    run = (run ^ (run >> 7)) * 0x85ebca6bU;
    return (run << run_shift | (number & ((1U << run_shift) - 1U))) & mask;
}

#endif
