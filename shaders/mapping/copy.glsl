// The two buffers of a copy.
#include "push.glsl"

layout(binding = 0) readonly restrict buffer Source { uint source[]; };
layout(binding = 1) writeonly restrict buffer Target { uint target[]; };
