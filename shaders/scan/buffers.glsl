// What the scans of one tile share.
// With OFFSETS_KNOWN, `tiles` holds the sum of everything before each tile. Otherwise it receives each tile's total.
layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint sums[]; };
layout(binding = 2) buffer Tiles { uint tiles[]; };
