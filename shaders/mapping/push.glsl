// What every shader of this folder is told. The words are `height` rows of `width`, in as many planes as they fill.
#include "common.glsl"

layout(local_size_x = LOCAL_X, local_size_y = LOCAL_Y, local_size_z = LOCAL_Z) in;
layout(push_constant) uniform Push { uint count, width, height, offset; float factor, term; };

// The word at this thread's place in the grid; `count` or more if the grid overhangs the data there.
uint word_by_row() {
    if (AXES == 1) return thread_index();
    uvec3 id = gl_GlobalInvocationID;
    return id.x < width && id.y < height ? (id.z * height + id.y) * width + id.x : count;
}
