// What the three plain kernels share: the activations, a word's dot product with them, and the workgroup's sum.
#include "formats.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint rows, blocks; };
layout(binding = 3) writeonly buffer Result { float y[]; };

// load_operand() gives the activations that meet word j of a block. dot_word() leaves out the weights' scale.
#if INTEGER_ACTIVATIONS
#include "quantised_block.glsl"
layout(binding = 2) readonly buffer Activations { QuantisedBlock x[]; };

struct Operand {
    uint low, high; // for the nibbles of that name; bytes have no high ones
    float scale;
};

Operand load_operand(uint block, uint j) {
    return Operand(x[block].bytes[j], BITS == 4 ? x[block].bytes[j + 4] : 0, x[block].scale);
}

float dot_word(uint word, Operand o) {
    if (BITS == 8) return o.scale * dot_bytes(word, o.low);
    int offsets = dot_bytes(0x08080808u, o.low) + dot_bytes(0x08080808u, o.high);
    return o.scale * (dot_bytes(low_nibbles(word), o.low) + dot_bytes(high_nibbles(word), o.high) - offsets);
}
#elif BITS == 16
layout(binding = 2) readonly buffer Activations { vec2 x[]; };
#define Operand vec2

Operand load_operand(uint block, uint j) { return x[16 * block + j]; }
float dot_word(uint word, Operand o) { return dot(unpackHalf2x16(word), o); }
#elif BITS == 8
layout(binding = 2) readonly buffer Activations { vec4 x[]; };
#define Operand vec4

Operand load_operand(uint block, uint j) { return x[8 * block + j]; }
float dot_word(uint word, Operand o) { return dot(vec4(signed_bytes(word)), o); }
#else
layout(binding = 2) readonly buffer Activations { vec4 x[]; };
#define Operand mat2x4

Operand load_operand(uint block, uint j) { return Operand(x[8 * block + j], x[8 * block + j + 4]); }

float dot_word(uint word, Operand o) {
    return dot(vec4(ivec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 15u) - 8), o[0]) +
           dot(vec4(ivec4(uvec4(word) >> uvec4(4, 12, 20, 28) & 15u) - 8), o[1]);
}
#endif

shared Sum sums[WORKGROUP];

// Every thread calls it, and gets the total.
Sum workgroup_total(Sum own) {
    uint thread = gl_LocalInvocationIndex;
    sums[thread] = own;
    barrier();
    for (uint step = WORKGROUP / 2; step > 0; step /= 2) {
        if (thread < step) sums[thread] += sums[thread + step];
        barrier();
    }
    return sums[0];
}
