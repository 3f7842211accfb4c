// One pass of a radix sort orders the keys by one digit, and keeps the order of keys whose digits are equal.
layout(push_constant) uniform Push { uint count, pass, shift, mask, key_stride, zero; };

#ifndef DIGIT_BITS
#define DIGIT_BITS 8
#endif
const uint DIGITS = 1 << DIGIT_BITS; // the most that `mask` allows

#if LEADING_PASS || LOW_PASS // of the hybrid sort, which chooses the digit on the device
#include "buckets.glsl"
layout(binding = 5) uniform Plan { gml_sort_plan plan; };
#define DIGIT plan.digits[pass]
#else
struct Digit { uint shift, mask, totals; };
#define DIGIT Digit(shift, mask, pass * DIGITS)
#endif

uint digit_of(uint key) { return (key >> DIGIT.shift) & DIGIT.mask; }
