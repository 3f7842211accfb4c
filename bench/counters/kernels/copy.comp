// Neighbouring lanes copy neighbouring elements of 1 to 16 bytes.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#include "../glsl.h"

KERNEL(TYPE, TYPE) {
    uint i = gl_GlobalInvocationID.x;
    target[i] = source[i];
}
