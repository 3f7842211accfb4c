// One node in each format. A step of the traversal reads two siblings, which lie side by side:
//   padded     64 bytes, a member to each vec4: six 16-byte loads a step, from 128 bytes
//   compact    32 bytes, the link in the box's padding: four loads, from 64 bytes
//   quantised  16 bytes, the box in 16-bit fractions of the scene: two loads, from 32 bytes, and twelve conversions
layout(binding = 2) readonly buffer Nodes { uvec4 nodes[]; };

struct Node {
    vec3 low, high;
    uint link;
};

Node load_node(uint i) {
#if NODES_padded
    return Node(uintBitsToFloat(nodes[4 * i].xyz), uintBitsToFloat(nodes[4 * i + 1].xyz), nodes[4 * i + 2].x);
#elif NODES_compact
    uvec4 low = nodes[2 * i], high = nodes[2 * i + 1];
    return Node(uintBitsToFloat(low.xyz), uintBitsToFloat(high.xyz), low.w);
#else
    uvec4 node = nodes[i];
    // Under the exponent of 128, a float's last bit is worth 2^-16. That is cheaper than converting an integer.
    precise vec3 low = uintBitsToFloat((node.xyz & 0xffff) | 0x43000000) - 128;
    precise vec3 high = uintBitsToFloat((node.xyz >> 16) | 0x43000000) - 128;
    return Node(low, high, node.w);
#endif
}
