// Which word each access touches: runs of RUN words, `stride` apart, from `offset` on. A RUN of 1 is a plain stride.
layout(push_constant) uniform Push { uint count, stride, offset, seed, group_loads, group_sums; };

const uint RUN = 1 << RUN_BITS;

uint address(uint i) { return offset + i / RUN * stride + i % RUN; }
