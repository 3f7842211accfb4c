// Thread i maps element i, a number of BITS bits or a VECTOR of them, in the device's own type. Neighbours are always
// coalesced; what changes is how many bytes one load asks for, from 1 to 32.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "common.glsl"

#define JOIN_NOW(a, b, c, d) a##b##c##d
#define JOIN(a, b, c, d) JOIN_NOW(a, b, c, d)
#if FLOAT
#define Scalar JOIN(flo, at, BITS, _t)
#define Vector JOIN(f, BITS, vec, VECTOR)
#else
#define Scalar JOIN(u, int, BITS, _t)
#define Vector JOIN(u, BITS, vec, VECTOR)
#endif
#if VECTOR == 1
#define Element Scalar
#else
#define Element Vector
#endif

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Source { Element source[]; };
layout(binding = 1) writeonly buffer Target { Element target[]; };

void main() {
    uint i = thread_index();
    if (i < count) target[i] = Scalar(FLOAT == 1 ? 0.5 : 3.0) * source[i] + Scalar(1);
}
