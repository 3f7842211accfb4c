// What every shader of an imagined engine includes. The manifest need only bind what a shader uses.
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430) readonly buffer Spheres { vec4 spheres[]; };

struct Range { float near, far; };

layout(set = 0, binding = 0) uniform Frame {
    mat4 view;
    vec3 offset;
    uint sphere_count;
    Range range;
    Spheres scene;
} frame;
layout(set = 0, binding = 1) uniform sampler2D depth_pyramid;
