// An object or a light is loaded as one uvec4: a centre, then a radius in the low half of the last word.
#ifndef SPHERE_GLSL
#define SPHERE_GLSL

vec3 centre_of(uvec4 sphere) { return uintBitsToFloat(sphere.xyz); }
float radius_of(uvec4 sphere) { return float(sphere.w & 0xffff); }

#endif
