// The 7-point Laplacian. Neighbours along x and y are near in memory, but those along z are a whole plane away. A
// thread makes DEPTH voxels in a line along z and keeps the last two in registers, so it loads each of that line only
// once.
#version 450
#include "grid.glsl"

layout(binding = 0) readonly buffer Inputs { uint inputs[]; };

const ivec3 X = ivec3(1, 0, 0), Y = ivec3(0, 1, 0), Z = ivec3(0, 0, 1);

void main() {
    ivec3 first = ivec3(gl_GlobalInvocationID) * ivec3(1, 1, DEPTH);
    if (!inside(first)) return;
    // All loads come before any store, so they can be in flight together.
    uint results[DEPTH], below = LOAD(inputs, first - Z), centre = inputs[index_of(first)];
    [[unroll]] for (int k = 0; k < DEPTH; k++) {
        ivec3 p = first + k * Z;
        uint above = LOAD(inputs, p + Z);
        uint around = LOAD(inputs, p - X) + LOAD(inputs, p + X) + LOAD(inputs, p - Y) + LOAD(inputs, p + Y);
        results[k] = around + below + above - 6 * centre;
        below = centre;
        centre = above;
    }
    [[unroll]] for (int k = 0; k < DEPTH; k++)
        if (first.z + k < extent.z) outputs[index_of(first + k * Z)] = results[k];
}
