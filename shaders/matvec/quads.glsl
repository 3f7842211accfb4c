// Weights whose rows are interleaved word by word: 16 bytes hold the same word of four rows, and 8 bytes their scales.
layout(binding = 0) readonly buffer Weights { uvec4 quads[]; };
#if BITS < 16
layout(binding = 1) readonly buffer Scales { uvec2 scale_quads[]; };
uvec2 load_scales(uint index) { return scale_quads[index]; }
vec4 unpack_scales(uvec2 halves) { return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y)); }
#else
uvec2 load_scales(uint index) { return uvec2(0); }
vec4 unpack_scales(uvec2 halves) { return vec4(1); }
#endif
