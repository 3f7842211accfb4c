// Walks a compressed wide tree (Ylitie, Karras and Laine, 2017). A step reads one node of 80 bytes, in five loads, and
// tests its eight children. Their boxes are bytes, on a grid that starts at the node's own corner.
//   vector 0    the corner; the grid's three exponents, and a bit for each slot that holds a node
//   vector 1    its first child and first triangle; a byte for each slot, saying which bits to set if the ray enters it
//   2, 3 and 4  along x, y and z: eight low planes, then eight high ones
layout(binding = 2) readonly buffer Nodes { uvec4 nodes[]; };

float plane(uint bytes, int i) { return float(bytes >> 8 * i & 0xff); }

// The top byte has a bit for each node that the ray enters, the nearest highest. The rest has one for each triangle.
uint test_children(uint node, uvec4 head, uvec2 kinds, vec3 slope, vec3 intercept, uint octant, float limit) {
    vec3 grid = uintBitsToFloat((head.www >> uvec3(0, 8, 16) & 0xff) << 23) * slope;
    vec3 start = uintBitsToFloat(head.xyz) * slope + intercept;
    uvec4 x = nodes[5 * node + 2], y = nodes[5 * node + 3], z = nodes[5 * node + 4];
    x = slope.x < 0 ? x.zwxy : x; // now the near planes come first
    y = slope.y < 0 ? y.zwxy : y;
    z = slope.z < 0 ? z.zwxy : z;
    uint entered = 0;
    [[unroll]] for (int word = 0; word < 2; word++) {
        uint is_node = (kinds[word] & kinds[word] << 1) >> 4 & 0x01010101; // its bit is 24 or above
        uint places = kinds[word] ^ is_node * octant;
        [[unroll]] for (int i = 0; i < 4; i++) {
            vec3 first = vec3(plane(x[word], i), plane(y[word], i), plane(z[word], i)) * grid + start;
            vec3 last = vec3(plane(x[word + 2], i), plane(y[word + 2], i), plane(z[word + 2], i)) * grid + start;
            if (max(max(first.x, first.y), max(first.z, 0)) <= min(min(last.x, last.y), min(last.z, limit)))
                entered |= (places >> 8 * i + 5 & 7) << (places >> 8 * i & 31);
        }
    }
    return entered;
}

// One entry of the stack stands for all the children of a node that are still to visit.
void walk(Ray ray, vec3 slope, vec3 intercept, inout Hit hit) {
    const uint NODE_BITS = 0xff000000;
    uint octant = (slope.x < 0 ? 0 : 1) | (slope.y < 0 ? 0 : 2) | (slope.z < 0 ? 0 : 4);
    uvec2 waiting[GML_BVH_DEPTH];
    uint height = 0, node = 0;
    while (true) {
        uvec4 head = nodes[5 * node], links = nodes[5 * node + 1];
        uint entered = test_children(node, head, links.zw, slope, intercept, octant, hit.distance);
        for (uint left = entered & ~NODE_BITS; left != 0; left &= left - 1)
            try_triangle(ray, links.y + findLSB(left), hit);

        uvec2 siblings = uvec2(links.x, entered & NODE_BITS | head.w >> 24);
        if ((entered & NODE_BITS) == 0) {
            if (height == 0) break;
            siblings = waiting[--height];
        }
        uint nearest = findMSB(siblings.y), slot = nearest - 24 ^ octant;
        siblings.y ^= 1u << nearest;
        if ((siblings.y & NODE_BITS) != 0) waiting[height++] = siblings;
        node = siblings.x + bitCount(siblings.y & (1u << slot) - 1);
    }
}
