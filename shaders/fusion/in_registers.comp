// The fused kernel, but a thread keeps its HELD columns in an array, so the row is read once. The array stays in
// registers only because its length is a constant and its loops are unrolled.
#version 450
#include "rows.glsl"

#define FOR_HELD(i, c) [[unroll]] for (uint i = 0, c = thread_in_row(); i < HELD; i++, c += WORKGROUP)
// Only the last can be past the end. A branch around each load would make it wait for the one before.
#define IN_ROW(i, c) (i + 1 < HELD || c < columns)

void main() {
    if (group_index() >= rows) return;
    uint row = group_index() * columns;
    float held[HELD];
#if SOFTMAX
    float peak = LOWEST, total = 0;
    FOR_HELD(i, c) held[i] = IN_ROW(i, c) ? x[row + c] : LOWEST;
    FOR_HELD(i, c) peak = max(peak, held[i]);
    peak = row_max(peak);
    FOR_HELD(i, c) total += held[i] = exp(scale * (held[i] - peak));
    float factor = 1 / row_sum(total);
    FOR_HELD(i, c) if (IN_ROW(i, c)) y[row + c] = held[i] * factor;
#else
    float squares = 0;
    FOR_HELD(i, c) held[i] = IN_ROW(i, c) ? x[row + c] + residual[row + c] : 0;
    FOR_HELD(i, c) squares += held[i] * held[i];
    float factor = inverse_rms(row_sum(squares), columns);
    FOR_HELD(i, c) if (IN_ROW(i, c)) y[row + c] = held[i] * factor * weight(c) * silu(gate[row + c]);
#endif
}
