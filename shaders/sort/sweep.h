// The table that the one-sweep sort's kernels share: a ticket counter for each pass, the count of each digit in each
// pass, then a post for each digit of each tile. This file is both C and GLSL.
#ifndef GML_SORT_SWEEP_H
#define GML_SORT_SWEEP_H

#define GML_SORT_TICKET_WORDS 64
#define GML_SORT_TOTAL_WORDS 1024

// The lowest digit may be narrower than the others, by `missing_bits`.
#define GML_SORT_SHIFT(digit, digit_bits, missing_bits) ((digit) == 0 ? 0 : (digit) * (digit_bits) - (missing_bits))

// What a post holds, for that pass, before its tile has written it.
#define GML_SORT_NO_POST(pass) ((pass) << 31)

#endif
