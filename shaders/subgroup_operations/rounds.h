// What a round does with its operation's answer, for both C and GLSL.
#ifndef GML_ROUNDS_H
#define GML_ROUNDS_H

#define GML_UNROLLED_ROUNDS 8 // a pass

// The shift brings high bits down: with sums and products alone, the low bits of a team soon turn to zeros.
#define GML_NEXT_VALUE(value, answer) (0x2c9277b5U * (value) + ((answer) ^ ((value) >> 15)))

// Values below this are rare enough for a vote to go either way.
#define GML_RARE(lanes) (0x80000000U / (lanes))

#endif
