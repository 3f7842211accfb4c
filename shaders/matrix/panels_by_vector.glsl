// How multiply_tuned.comp reaches global memory when rows are aligned: four adjacent elements at a time.
uint a_from[A_LOADS], b_from[B_LOADS];
OPERAND a_fetched[A_LOADS], b_fetched[B_LOADS];

void fetch_last_panel(uint start) {
    EACH(i, A_LOADS) {
        uint load = i * WORKGROUP + gl_LocalInvocationIndex;
        uint row = min(first_row + load / (DEPTH / 4), n - 1), k = load % (DEPTH / 4) * 4;
        a_from[i] = (row * n + k) / 4;
        a_fetched[i] = start + k < n ? a[a_from[i] + start / 4] : OPERAND(0);
    }
    EACH(i, B_LOADS) {
        uint load = i * WORKGROUP + gl_LocalInvocationIndex;
        uint k = load / B_PITCH, column = min(first_column + load % B_PITCH * 4, n - 4);
        b_from[i] = (k * n + column) / 4;
        b_fetched[i] = start + k < n ? b[b_from[i] + start * n / 4] : OPERAND(0);
    }
}

void fetch_next_panel() {
    EACH(i, A_LOADS) a_fetched[i] = a[a_from[i]];
    EACH(i, B_LOADS) b_fetched[i] = b[b_from[i]];
    EACH(i, A_LOADS) a_from[i] += DEPTH / 4;
    EACH(i, B_LOADS) b_from[i] += DEPTH / 4 * n;
}

void share_fetched(uint panel) {
    uint row = gl_LocalInvocationIndex / (DEPTH / 4), k = gl_LocalInvocationIndex % (DEPTH / 4) * 4;
    EACH(i, A_LOADS) EACH(j, 4)
        panels[panel + k * A_PITCH + row / 4 + (j * A_PITCH + i * WORKGROUP / DEPTH)][row % 4] = WIDEN(a_fetched[i])[j];
    EACH(i, B_LOADS) panels[panel + gl_LocalInvocationIndex + (B_START + i * WORKGROUP)] = WIDEN(b_fetched[i]);
}

// Stored as they are, the sums would be tied to adjacent registers. An opaque factor of 1 frees them.
void store_vector(uint row, uint vector, VECTOR value) {
    uint column = first_column + vector * 4;
    if (row < n && column < n) c[(row * n + column) / 4] = value * SCALAR(min(n, 1));
}
