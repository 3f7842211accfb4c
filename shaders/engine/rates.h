// What rates.comp and its CPU references share. Include random.h first.
#ifndef GML_RATES_H
#define GML_RATES_H

#define GML_RATE_LOADS 0
#define GML_RATE_STORES 1
#define GML_RATE_ADDITIONS 2
#define GML_RATE_BANKS 3
#define GML_RATE_NOTHING 4

#define GML_RATE_STEPS 32 // accesses a thread

// Scatters the numbers below a power of two over the same range, each to a place of its own.
GML_SHARED GML_UINT gml_rate_place(GML_UINT number, GML_UINT mask) {
    number = number * 0x9e3779b1U & mask;
    return (number ^ (number >> 7)) * 0x85ebca6bU & mask;
}

#endif
