// ELL: every row is padded to the longest, and the matrix is stored place by place. A thread walks one row, and
// neighbouring threads read adjacent entries. The padding is read like everything else.
#version 450
#include "sparse.glsl"
#include "walk.glsl"

layout(push_constant) uniform Push { uint rows, height, longest_row; };

void main() {
    uint row = thread_index();
    if (row < rows) y[row] = walk(row, height * longest_row, height);
}
