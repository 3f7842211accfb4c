// Every thread adds its element to the one result. The loads are coalesced, but the additions queue at one address.
#version 450
#include "value.glsl"

void main() {
    if (thread_index() < count) atomicAdd(sums[0], values[thread_index()]);
}
