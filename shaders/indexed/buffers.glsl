// What a gather and a scatter work on.
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) readonly buffer Source { uint source[]; };
layout(binding = 2) buffer Target { uint target[]; };
