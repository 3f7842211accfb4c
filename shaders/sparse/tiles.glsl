// For kernels in which a workgroup takes a tile of equally many entries. It stores the sums of the rows that end in its
// tile. What it has of a row that goes on is its carry, which add_carries.comp adds afterwards.
struct Tile {
    uint first_row, lowest_column;
};

layout(push_constant) uniform Push { uint rows, tile_count, entries; };
layout(binding = 5) restrict readonly buffer Tiles { Tile tiles[]; };
layout(binding = 6) restrict buffer Carries { float carries[]; };
