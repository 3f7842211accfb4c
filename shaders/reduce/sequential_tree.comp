// A workgroup loads a tile in coalesced rows and sums it with a tree in shared memory, half onto half.
#version 450
#include "tile.glsl"
#include "sequential_tree.glsl"
