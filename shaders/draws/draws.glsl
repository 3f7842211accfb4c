// What the passes that build draws share.
#include "common.glsl"
#include "frustum.glsl"

layout(push_constant) uniform Push { vec4 planes[6]; uint count; };

// VkDrawIndexedIndirectCommand
struct Draw { uint index_count, instance_count, first_index; int vertex_offset; uint first_instance; };

uint mesh_of(uvec4 object) { return model_of(object) * MESHES >> 16; }
