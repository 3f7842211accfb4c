// All steps in one kernel, with no intermediate tensor. A workgroup reads its row again after each reduction, which is
// cheap for as long as the rows of all running workgroups fit the caches.
#version 450
#include "rows.glsl"

void main() {
    if (group_index() >= rows) return;
    uint row = group_index() * columns;
#if SOFTMAX
    float peak = LOWEST, total = 0;
    FOR_OWN_COLUMNS(c) peak = max(peak, x[row + c]);
    peak = row_max(peak);
    FOR_OWN_COLUMNS(c) total += exp(scale * (x[row + c] - peak));
    float factor = 1 / row_sum(total);
    FOR_OWN_COLUMNS(c) y[row + c] = exp(scale * (x[row + c] - peak)) * factor;
#else
    float squares = 0;
    FOR_OWN_COLUMNS(c) {
        float h = x[row + c] + residual[row + c];
        squares += h * h;
    }
    float factor = inverse_rms(row_sum(squares), columns);
    FOR_OWN_COLUMNS(c) y[row + c] = (x[row + c] + residual[row + c]) * factor * weight(c) * silu(gate[row + c]);
#endif
}
