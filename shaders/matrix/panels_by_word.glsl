// How multiply_tuned.comp reaches global memory when rows are not aligned: a word at a time, with neighbouring threads
// on neighbouring words. So a vector of a is four rows at one k, and a vector of b or c is four columns that lie a
// quarter of the tile apart.
uvec4 a_from[A_LOADS], b_from;
VECTOR a_fetched[A_LOADS], b_fetched[B_LOADS];

#define GATHER(m, at) VECTOR(m[(at).x], m[(at).y], m[(at).z], m[(at).w])
const uvec4 WORDS = uvec4(0, 1, 2, 3);
const uint B_LINES = WORKGROUP / B_PITCH; // that the workgroup loads at once

void fetch_last_panel(uint start) {
    uint thread = gl_LocalInvocationIndex, k = thread % DEPTH;
    EACH(i, A_LOADS) {
        a_from[i] = min(first_row + (i * WORKGROUP + thread) / DEPTH * 4 + WORDS, n - 1) * n + k;
        a_fetched[i] = start + k < n ? GATHER(a, a_from[i] + start) : VECTOR(0);
    }
    k = thread / B_PITCH;
    b_from = k * n + min(first_column + thread % B_PITCH + WORDS * B_PITCH, n - 1);
    EACH(i, B_LOADS) {
        uint line = start + i * B_LINES;
        b_fetched[i] = line + k < n ? GATHER(b, b_from + line * n) : VECTOR(0);
    }
}

void fetch_next_panel() {
    EACH(i, A_LOADS) a_fetched[i] = GATHER(a, a_from[i]);
    EACH(i, A_LOADS) a_from[i] += DEPTH;
    EACH(i, B_LOADS) {
        b_fetched[i] = GATHER(b, b_from);
        b_from += B_LINES * n;
    }
}

void share_fetched(uint panel) {
    uint thread = gl_LocalInvocationIndex;
    EACH(i, A_LOADS) panels[panel + thread % DEPTH * A_PITCH + thread / DEPTH + i * WORKGROUP / DEPTH] = a_fetched[i];
    EACH(i, B_LOADS) panels[panel + thread + (B_START + i * WORKGROUP)] = b_fetched[i];
}

void store_vector(uint row, uint vector, VECTOR value) {
    EACH(word, 4) {
        uint column = first_column + vector + word * B_PITCH;
        if (row < n && column < n) c[row * n + column] = value[word];
    }
}
