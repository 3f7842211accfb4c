// C = A B for square matrices, in tiles. A workgroup brings DEPTH columns of A and DEPTH rows of B into shared memory,
// and each of its threads keeps ROWS x COLUMNS sums in registers, so that a value is read once and used many times.
//   GROUP_X, GROUP_Y  the workgroup's sides
//   INTERLEAVE        a thread's columns lie a workgroup's side apart, not next to each other
//   TRANSPOSE         A's tile is stored by columns, so that a thread's rows lie next to each other
//   PAD               words added to each line of A's tile, which moves its lines to other banks
//   UNROLL            the loop over DEPTH is unrolled
// n must be a multiple of the tile's sides and of DEPTH.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = GROUP_X, local_size_y = GROUP_Y) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

const uint THREADS = GROUP_X * GROUP_Y;
const uint HEIGHT = GROUP_Y * ROWS;
const uint WIDTH = GROUP_X * COLUMNS;

shared float a_tile[TRANSPOSE != 0 ? DEPTH * (HEIGHT + PAD) : HEIGHT * (DEPTH + PAD)];
shared float b_tile[DEPTH * WIDTH];

uint a_place(uint row, uint k) { return TRANSPOSE != 0 ? k * (HEIGHT + PAD) + row : row * (DEPTH + PAD) + k; }
uint own_row(uint i) { return gl_LocalInvocationID.y * ROWS + i; }
uint own_column(uint j) {
    return INTERLEAVE != 0 ? j * GROUP_X + gl_LocalInvocationID.x : gl_LocalInvocationID.x * COLUMNS + j;
}

void main() {
    uint top = gl_WorkGroupID.y * HEIGHT;
    uint left = gl_WorkGroupID.x * WIDTH;
    float sums[ROWS * COLUMNS];
    [[unroll]] for (uint i = 0; i < ROWS * COLUMNS; i++) sums[i] = 0;

    for (uint start = 0; start < n; start += DEPTH) {
        for (uint i = gl_LocalInvocationIndex; i < HEIGHT * DEPTH; i += THREADS)
            a_tile[a_place(i / DEPTH, i % DEPTH)] = a[(top + i / DEPTH) * n + start + i % DEPTH];
        for (uint i = gl_LocalInvocationIndex; i < DEPTH * WIDTH; i += THREADS)
            b_tile[i] = b[(start + i / WIDTH) * n + left + i % WIDTH];
        barrier();
#if UNROLL
        [[unroll]]
#else
        [[dont_unroll]]
#endif
        for (uint k = 0; k < DEPTH; k++) {
            float from_b[COLUMNS];
            [[unroll]] for (uint j = 0; j < COLUMNS; j++) from_b[j] = b_tile[k * WIDTH + own_column(j)];
            [[unroll]] for (uint i = 0; i < ROWS; i++) {
                float from_a = a_tile[a_place(own_row(i), k)];
                [[unroll]] for (uint j = 0; j < COLUMNS; j++)
                    sums[i * COLUMNS + j] = fma(from_a, from_b[j], sums[i * COLUMNS + j]);
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0; i < ROWS; i++)
        [[unroll]] for (uint j = 0; j < COLUMNS; j++)
            c[(top + own_row(i)) * n + left + own_column(j)] = sums[i * COLUMNS + j];
}
