// The first of three passes. A thread reads one token's key for one KV head, and writes its four scores to memory.
#version 450
#include "cache.glsl"
#include "token_scores.glsl"

layout(binding = 3) writeonly buffer Scores { float scores[]; }; // a row of tokens for each query head

void main() {
    uint head = group_index() % GML_KV_HEADS;
    uint token = group_index() / GML_KV_HEADS * WORKGROUP + gl_LocalInvocationIndex;
    load_queries(head);
    if (token >= tokens) return;
    vec4 four = scores_of(head, token);
    [[unroll]] for (uint h = 0; h < 4; h++) scores[(4 * head + h) * tokens + token] = four[h];
}
