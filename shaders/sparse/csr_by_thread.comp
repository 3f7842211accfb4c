// Compressed sparse rows: a row's entries are adjacent, and a thread walks one row. Neighbouring threads are a row's
// length apart, so each load of a subgroup touches many sectors, and the subgroup lasts as long as its longest row.
#version 450
#include "sparse.glsl"
#include "walk.glsl"

layout(push_constant) uniform Push { uint rows; };
layout(binding = 4) restrict readonly buffer Starts { uint starts[]; };

void main() {
    uint row = thread_index();
    if (row < rows) y[row] = walk(starts[row], starts[row + 1], 1);
}
