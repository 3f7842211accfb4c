// Sliced ELL: each slice of `height` rows is an ELL matrix of its own, so a long row pads only its slice.
#version 450
#include "sparse.glsl"
#include "walk.glsl"

layout(push_constant) uniform Push { uint rows, height; };
layout(binding = 4) restrict readonly buffer Starts { uint starts[]; };

void main() {
    uint row = thread_index(), slice = row / height;
    if (row < rows) y[row] = walk(starts[slice] + row % height, starts[slice + 1], height);
}
