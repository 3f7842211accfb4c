// One thread's scores of one token, for the four query heads that share its key.
layout(binding = 1) readonly buffer Keys { uvec4 keys[]; };

shared vec4 query[GML_HEAD_WIDTH]; // each element, of the four heads

// Every thread calls it.
void load_queries(uint head) {
    for (uint i = gl_LocalInvocationIndex; i < GML_HEAD_WIDTH; i += WORKGROUP) {
        vec4 four;
        [[unroll]] for (uint h = 0; h < 4; h++)
            four[h] = unpackHalf2x16(queries[(4 * head + h) * GML_HEAD_VECTORS + i / 8][i / 2 % 4] >> i % 2 * 16).x;
        query[i] = four;
    }
    barrier();
}

vec4 scores_of(uint head, uint token) {
    vec4 scores = vec4(0);
    for (uint v = 0; v < GML_HEAD_VECTORS; v++) {
        uvec4 key = keys[cache_index(head, token, v)];
        [[unroll]] for (uint i = 0; i < 8; i++) scores += floats_of(key, i / 4)[i % 4] * query[8 * v + i];
    }
    return scores;
}
