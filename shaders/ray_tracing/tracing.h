// What the builder, the checks and the shaders agree on, for both C and GLSL.
#ifndef GML_TRACING_H
#define GML_TRACING_H

#define GML_BVH_DEPTH 32         // no leaf lies deeper, so a traversal's stack cannot overflow
#define GML_BVH_LEAF 0x80000000U // marks a link to a triangle

#define GML_RAY_REACH 4.0F // past the whole scene; the distance of a miss
#define GML_NO_TRIANGLE 0xffffffffU
#define GML_PACKET_RAYS 32 // an image's width is a multiple of it

// Which thread takes which ray.
#define GML_PIXEL_ORDER 0
#define GML_MORTON_ORDER 1
#define GML_RANDOM_ORDER 2
#define GML_SORTED_ORDER 3

#endif
