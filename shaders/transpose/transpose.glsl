// The interface of every transpose: a row-major matrix of `rows` x `columns` words in, `columns` x `rows` out.
#include "common.glsl"

#ifndef PACKET
#define PACKET uint
#endif

layout(push_constant) uniform Push { uint rows, columns; };
layout(binding = 0) restrict readonly buffer Source { PACKET source[]; };
layout(binding = 1) restrict writeonly buffer Target { PACKET target[]; };
