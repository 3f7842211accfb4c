// One kernel for each step, as a framework runs a graph of operators. PASS chooses the step, and its x is the y of the
// step before. Every intermediate tensor goes out to memory and comes back.
#version 450
#include "rows.glsl"

void main() {
    if (group_index() >= rows) return;
    uint row = group_index() * columns;
#if !SOFTMAX && PASS == 0
    FOR_OWN_COLUMNS(c) y[row + c] = x[row + c] + residual[row + c];
#elif !SOFTMAX && PASS == 1
    float squares = 0;
    FOR_OWN_COLUMNS(c) squares += x[row + c] * x[row + c];
    float factor = inverse_rms(row_sum(squares), columns);
    FOR_OWN_COLUMNS(c) y[row + c] = x[row + c] * factor * weight(c);
#elif !SOFTMAX
    FOR_OWN_COLUMNS(c) y[row + c] = x[row + c] * silu(gate[row + c]);
#elif PASS == 0
    float peak = LOWEST;
    FOR_OWN_COLUMNS(c) peak = max(peak, x[row + c]);
    peak = row_max(peak);
    FOR_OWN_COLUMNS(c) y[row + c] = exp(scale * (x[row + c] - peak));
#else
    float total = 0;
    FOR_OWN_COLUMNS(c) total += x[row + c];
    float factor = 1 / row_sum(total);
    FOR_OWN_COLUMNS(c) y[row + c] = x[row + c] * factor;
#endif
}
