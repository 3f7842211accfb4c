// The same product by cooperative matrices: a whole subgroup holds a TILE x TILE matrix in its registers, and the
// device's matrix units multiply two at once. A subgroup sums a patch of TILES x TILES tiles, so each tile that it loads
// is used TILES times. A workgroup makes a block of 128 x 128, so n is a multiple of that.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require

#define PATCH (TILES * TILE)
#define PATCHES (128 / PATCH)
#define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, TILE, TILE, use>
#define EACH(i) [[unroll]] for (uint i = 0; i < TILES; i++)

layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void multiply_patch(uint row, uint column) {
    const int by_rows = gl_CooperativeMatrixLayoutRowMajor;
    MATRIX(float, gl_MatrixUseAccumulator) sums[TILES][TILES];
    EACH(i) EACH(j) sums[i][j] = MATRIX(float, gl_MatrixUseAccumulator)(0);
    for (uint k = 0; k < n; k += TILE) {
        MATRIX(float16_t, gl_MatrixUseA) left[TILES];
        EACH(i) coopMatLoad(left[i], a, (row + i * TILE) * n + k, n, by_rows);
        EACH(j) {
            MATRIX(float16_t, gl_MatrixUseB) right;
            coopMatLoad(right, b, k * n + column + j * TILE, n, by_rows);
            EACH(i) sums[i][j] = coopMatMulAdd(left[i], right, sums[i][j]);
        }
    }
    EACH(i) EACH(j) coopMatStore(sums[i][j], c, (row + i * TILE) * n + column + j * TILE, n, by_rows);
}

void main() {
    uvec2 corner = gl_WorkGroupID.xy * 128;
    for (uint i = gl_SubgroupID; i < PATCHES * PATCHES; i += gl_NumSubgroups)
        multiply_patch(corner.y + i / PATCHES * PATCH, corner.x + i % PATCHES * PATCH);
}
