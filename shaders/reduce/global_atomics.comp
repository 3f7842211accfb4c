// Every thread adds its element to the one result. The loads are coalesced, but the additions queue at one address.
#version 450
#ifdef TYPE_f32
#extension GL_EXT_shader_atomic_float : require
#endif
#include "value.glsl"

void main() {
    if (thread_index() < count) atomicAdd(sums[0], values[thread_index()]);
}
