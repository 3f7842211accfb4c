// What the kernels with cooperative matrices share. A whole subgroup holds one small matrix in its registers, and the
// matrix units multiply an M x K by a K x N one in one step. A workgroup makes a tile of TILE_ROWS x TILE_COLUMNS sums,
// and each of its subgroups a patch of ROWS x COLUMNS. The side n is a multiple of 64, so no matrix straddles an edge.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require
#define WORKGROUP (TILE_ROWS / ROWS * TILE_COLUMNS / COLUMNS * SUBGROUP_SIZE)
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint n; };
// A vector holds eight halves or four floats. The offsets and strides of matrices count these vectors.
layout(binding = 0) restrict readonly buffer A { uvec4 a[]; };
layout(binding = 1) restrict readonly buffer B { uvec4 b[]; };
layout(binding = 2) restrict writeonly buffer C { uvec4 c[]; };

#define EACH(i, count) [[unroll]] for (uint i = 0; i < (count); i++)
#define MatrixA coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define MatrixB coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define MatrixC coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
const int BY_ROW = gl_CooperativeMatrixLayoutRowMajor, BY_COLUMN = gl_CooperativeMatrixLayoutColumnMajor;

MatrixC sums[ROWS / M][COLUMNS / N];
uint tile_row, tile_column;   // in the product
uint patch_row, patch_column; // in the tile

// Tiles go down a band of BAND rows of tiles before they go across. With a BAND over 1, the workgroups that run
// together cover a squarer block, and so want fewer lines of a and b in L2. False for a workgroup past the end.
bool start_tile() {
    uint down = ceil_div(n, TILE_ROWS), across = ceil_div(n, TILE_COLUMNS);
    if (group_index() >= down * across) return false;
    uint top = group_index() / (BAND * across) * BAND, place = group_index() % (BAND * across);
    uint height = min(BAND, down - top);
    tile_row = (top + place % height) * TILE_ROWS;
    tile_column = place / height * TILE_COLUMNS;
    patch_row = gl_SubgroupID / (TILE_COLUMNS / COLUMNS) * ROWS;
    patch_column = gl_SubgroupID % (TILE_COLUMNS / COLUMNS) * COLUMNS;
    EACH(i, ROWS / M) EACH(j, COLUMNS / N) sums[i][j] = MatrixC(0);
    return true;
}

void store_sums() {
    EACH(i, ROWS / M) EACH(j, COLUMNS / N) {
        uint row = tile_row + patch_row + i * M, column = tile_column + patch_column + j * N;
        if (row < n && column < n) coopMatStore(sums[i][j], c, (row * n + column) / 4, n / 4, BY_ROW);
    }
}
