// A row-major grid of words, and what lies past its edges.
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = GROUP_X, local_size_y = GROUP_Y, local_size_z = GROUP_Z) in;
layout(push_constant) uniform Push { ivec3 extent; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };

bool inside(ivec3 p) { return all(lessThan(uvec3(p), uvec3(extent))); }
uint index_of(ivec3 p) { return uint((p.z * extent.y + p.y) * extent.x + p.x); }

// The nearest point of the grid, or with BORDER_wrap the one a whole side away: no tap reaches farther than that.
ivec3 folded(ivec3 p) {
#ifdef BORDER_wrap
    p += mix(ivec3(0), extent, lessThan(p, ivec3(0))) - mix(ivec3(0), extent, greaterThanEqual(p, extent));
#endif
    return clamp(p, ivec3(0), extent - 1);
}

// The load is made either way, so that it needs no branch.
#ifdef BORDER_zero
#define LOAD(array, p) (array[index_of(folded(p))] * uint(inside(p)))
#else
#define LOAD(array, p) array[index_of(folded(p))]
#endif
