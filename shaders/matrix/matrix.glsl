// The interface of every matrix kernel: row-major n x n matrices of TYPE, a and b in, c out.
#include "common.glsl"

#ifdef TYPE_f32
#define SCALAR float
#define VECTOR vec4
#else
#define SCALAR int
#define VECTOR ivec4
#endif
#ifndef PACKET
#define PACKET SCALAR
#endif

layout(push_constant) uniform Push { uint n; };
layout(binding = 0) restrict readonly buffer A { PACKET a[]; };
layout(binding = 1) restrict readonly buffer B { PACKET b[]; };
layout(binding = 2) restrict writeonly buffer C { PACKET c[]; };
