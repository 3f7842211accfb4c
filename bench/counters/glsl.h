// The GLSL side of the kernels. cuda.cuh gives the same names their meaning in CUDA, so each kernel is written once.
#include "../../shaders/include/random.h"
#include "../../shaders/include/shuffle.h"

// Each buffer is a square of N words; SIDE is a power of two. The inputs hold their indices, and the target zeros.
#define N (SIDE * SIDE)
#define KERNEL(Source, Target)                                                                                         \
    layout(binding = 0) readonly buffer Sources { Source source[]; };                                                  \
    layout(binding = 1) readonly buffer Tables { uint table[]; };                                                      \
    layout(binding = 2) buffer Targets { Target target[]; };                                                           \
    void main()

#define ONE_TURN_AT_A_TIME // --explain counts the source's loops, however the driver unrolls them
