// A 5-point stencil with clamped edges. A thread computes TILE_X x TILE_Y outputs, which lie a workgroup's side apart,
// so that neighbouring threads always read neighbouring addresses. stencil.cu is the same in CUDA.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = GROUP_X, local_size_y = GROUP_Y) in;
layout(push_constant) uniform Push { int n; };
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };

void main() {
    ivec2 first = ivec2(gl_WorkGroupID.xy * gl_WorkGroupSize.xy * uvec2(TILE_X, TILE_Y) + gl_LocalInvocationID.xy);
    [[unroll]] for (int j = 0; j < TILE_Y; j++) {
        [[unroll]] for (int i = 0; i < TILE_X; i++) {
            int x = first.x + i * GROUP_X;
            int y = first.y + j * GROUP_Y;
            if (x < n && y < n)
                result[y * n + x] = 0.2 * (source[y * n + x] + source[y * n + max(x - 1, 0)] + source[y * n + min(x + 1, n - 1)] +
                                           source[max(y - 1, 0) * n + x] + source[min(y + 1, n - 1) * n + x]);
        }
    }
}
