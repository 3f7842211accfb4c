// One pass of a radix sort orders the keys by one digit, and keeps the order of keys whose digits are equal.
layout(push_constant) uniform Push { uint count, pass, shift, mask, key_stride, zero; };

#ifndef DIGIT_BITS
#define DIGIT_BITS 8
#endif
const uint DIGITS = 1 << DIGIT_BITS; // the most that `mask` allows

uint digit_of(uint key) { return (key >> shift) & mask; }
