// A thread reads one object and writes its index, or a word that the compaction drops. Both accesses stream.
#version 450
#include "draws.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Objects { uvec4 objects[]; };
layout(binding = 1) writeonly buffer Candidates { uint candidates[]; };

void main() {
    uint index = thread_index();
    if (index < count) candidates[index] = is_visible(objects[index], planes) ? index : ~0u;
}
