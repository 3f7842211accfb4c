// A workgroup takes a tile of TILE_ROWS interleaved rows, which is one unbroken run of memory. A thread takes a whole
// block of four rows at a time, and its neighbours the same block of the tile's other rows: they read neighbouring
// weights, and need the same activations. At 4 bits an H200's memory leaves time for four instructions a weight, so
// whatever depends on the activations alone, their quantisation too, is done once for many rows.
#version 450
#if TEAMS
#extension GL_KHR_shader_subgroup_shuffle : require
#endif
#include "formats.glsl"
#include "quads.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint rows, blocks, zero; };
layout(binding = 2) readonly buffer Activations { vec4 activations[]; };
layout(binding = 3) writeonly buffer Result { float y[]; };

#include "block_dot.glsl"
#include "operand.glsl"

const uint QUADS = TILE_ROWS / 4, BLOCKS_AT_ONCE = WORKGROUP / QUADS;

struct Loaded {
    uvec4 words[BLOCK_WORDS];
    uvec2 scales;
    vec4 activations; // this lane's share, in a team
};

// Past the row's end it loads the last block again, which keeps the loads free of branches.
Loaded load_block(uint tile, uint block) {
    block = min(block, blocks - 1);
    uint index = tile * blocks + block, quad = own_thread() % QUADS;
    Loaded loaded;
    loaded.activations = TEAMS != 0 ? activations[8 * block + quad % 8] : vec4(0);
    [[unroll]] for (uint j = 0; j < BLOCK_WORDS; j++) loaded.words[j] = quads[(index * BLOCK_WORDS + j) * QUADS + quad];
    loaded.scales = load_scales(index * QUADS + quad);
    return loaded;
}

shared vec4 partial[WORKGROUP];

// In two steps, since a tree's many barriers show in a product that takes 10 us.
void store_sums(uint tile, vec4 sums) {
    const uint GATHERERS = WORKGROUP / 4;
    uint thread = own_thread(), row = tile * TILE_ROWS + thread;
    partial[thread] = sums;
    barrier();
    if (thread < GATHERERS) {
        [[unroll]] for (uint i = 1; i < 4; i++) sums += partial[thread + i * GATHERERS];
        partial[thread] = sums;
    }
    barrier();
    if (thread >= TILE_ROWS || row >= rows) return;
    float total = 0;
    [[unroll]] for (uint i = 0; i < GATHERERS; i += QUADS) total += partial[i + thread / 4][thread % 4];
    y[row] = total;
}

void main() {
    uint tile = group_index(), block = own_thread() / QUADS;
    if (tile * TILE_ROWS >= rows) return;
    // A subgroup's teams stay together: all go on for as long as the first has a block.
    uint behind = TEAMS != 0 ? block - own_thread() / SUBGROUP_SIZE * SUBGROUP_SIZE / QUADS : 0;
    vec4 sums = vec4(0);
    Loaded next;
    if (PREFETCH != 0) next = load_block(tile, block);
    [[dont_unroll]] for (; block - behind < blocks; block += BLOCKS_AT_ONCE) {
        Loaded now = PREFETCH != 0 ? next : load_block(tile, block);
        if (PREFETCH != 0) next = load_block(tile, block + BLOCKS_AT_ONCE);
        vec4 dots = dot_block(now.words, operand_of(block, now.activations));
        sums += mix(vec4(0), unpack_scales(now.scales), bvec4(block < blocks)) * dots;
    }
    store_sums(tile, sums);
}
