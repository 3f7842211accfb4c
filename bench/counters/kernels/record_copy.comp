// Copies whole records of 12 bytes: no request is dense, but no byte is wasted.
#version 450
#include "../glsl.h"

struct Point {
    uint x, y, z;
};

KERNEL(Point, Point) {
    uint i = gl_GlobalInvocationID.x;
    target[i].x = source[i].z;
    target[i].y = source[i].x;
    target[i].z = source[i].y;
}
