// Transposes a square matrix, an element a thread. Neighbouring threads read along a row and write down a column, so
// the workgroup's shape decides which side wastes more of each cache line.
#version 450
layout(local_size_x = WIDTH, local_size_y = 256 / WIDTH) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(push_constant) uniform Push { uint size; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    if (at.x < size && at.y < size) target[at.x * size + at.y] = source[at.y * size + at.x];
}
