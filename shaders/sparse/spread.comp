// The first pass of `tuned` where columns are scattered. A workgroup holds one block of x in shared memory, and writes
// a copy of the right element for each of a chunk of the entries in that block. Global memory sees only streams.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

struct Chunk {
    uint first_column, start, end;
};

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint x_count, chunk_count; };
layout(binding = 0) restrict readonly buffer X { float x[]; };
layout(binding = 1) restrict writeonly buffer Copies { vec4 copies[]; };
layout(binding = 2) restrict readonly buffer Columns { uvec2 columns[]; }; // 16 bits each, within the block
layout(binding = 3) restrict readonly buffer Chunks { Chunk chunks[]; };

const uint LOADS = 4;
shared float block[BLOCK_COLUMNS];

void main() {
    if (group_index() >= chunk_count) return;
    Chunk chunk = chunks[group_index()];
    if (chunk.start == chunk.end) return;
    [[unroll]] for (uint turn = 0; turn < BLOCK_COLUMNS / WORKGROUP; turn++) {
        uint i = turn * WORKGROUP + gl_LocalInvocationIndex;
        block[i] = x[min(chunk.first_column + i, x_count - 1)];
    }
    barrier();
    for (uint first = chunk.start + gl_LocalInvocationIndex; first < chunk.end; first += LOADS * WORKGROUP) {
        uvec2 own[LOADS];
        [[unroll]] for (uint i = 0; i < LOADS; i++) own[i] = columns[min(first + i * WORKGROUP, chunk.end - 1)];
        [[unroll]] for (uint i = 0; i < LOADS; i++) {
            uvec2 low = own[i] & 0xffff, high = own[i] >> 16;
            vec4 found = vec4(block[low.x], block[high.x], block[low.y], block[high.y]);
            if (first + i * WORKGROUP < chunk.end) copies[first + i * WORKGROUP] = found;
        }
    }
}
