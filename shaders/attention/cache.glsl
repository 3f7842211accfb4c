// Where the KV cache keeps a token's key or value for one head: 256 bytes, as 16 vectors of eight f16s.
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "softmax.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint tokens, splits; };
// The page table follows the queries, since only four storage buffers are guaranteed.
layout(binding = 0) readonly buffer Request {
    uvec4 queries[GML_QUERY_HEADS * GML_HEAD_VECTORS];
    uint page_table[];
};

const uint VECTOR_STRIDE = LAYOUT == GML_HEADS_INTERLEAVED ? GML_KV_HEADS : 1; // within a key

uint cache_index(uint head, uint token, uint vector) {
#if LAYOUT == GML_TOKEN_MAJOR
    return (token * GML_KV_HEADS + head) * GML_HEAD_VECTORS + vector;
#elif LAYOUT == GML_HEAD_MAJOR
    return (head * tokens + token) * GML_HEAD_VECTORS + vector;
#elif LAYOUT == GML_PAGED
    uint page = page_table[token / PAGE_TOKENS];
    return ((page * GML_KV_HEADS + head) * PAGE_TOKENS + token % PAGE_TOKENS) * GML_HEAD_VECTORS + vector;
#else
    return (token * GML_HEAD_VECTORS + vector) * GML_KV_HEADS + head;
#endif
}

// Four of a vector's eight f16s.
vec4 floats_of(uvec4 vector, uint part) {
    return vec4(unpackHalf2x16(vector[2 * part]), unpackHalf2x16(vector[2 * part + 1]));
}
