// A thread copies the word at its own place in a grid of one, two or three axes. Subgroups are filled along x first,
// and x runs along a row, so a subgroup touches runs of words as long as the workgroup is wide.
#version 450
#include "copy.glsl"

void main() {
    uint i = word_by_row();
    if (i < count) target[i] = source[i];
}
