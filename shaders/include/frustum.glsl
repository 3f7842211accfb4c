// The objects and the camera of src/workloads/pieces/world.h. Every distance here is exact.
#ifndef FRUSTUM_GLSL
#define FRUSTUM_GLSL
#include "sphere.glsl"

uint model_of(uvec4 object) { return object.w >> 16; }

float distance_to(vec4 plane, vec3 point) { return dot(plane.xyz, point) + plane.w; }

bool is_visible(uvec4 object, vec4 planes[6]) {
    float least = distance_to(planes[0], centre_of(object));
    for (uint i = 1; i < 6; i++) least = min(least, distance_to(planes[i], centre_of(object)));
    return least >= -radius_of(object);
}

#endif
