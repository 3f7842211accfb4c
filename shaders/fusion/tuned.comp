// The row in registers, with 16-byte loads and as many threads as suit its length: short rows share a workgroup and
// need no barrier. Loads past the row's end are clamped and not branched around, so that all of a thread's loads are in
// flight at once. What the registers cannot hold of a very long row is read again.
#version 450
#if WIDTH == 4
#define Value vec4
#endif
#include "rows.glsl"

#if WIDTH == 4
float sum_of(vec4 v) { return v.x + v.y + v.z + v.w; }
float max_of(vec4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }
#else
float sum_of(float v) { return v; }
float max_of(float v) { return v; }
#endif

#define FOR_HELD(i, c) [[unroll]] for (uint i = 0, c = thread_in_row(); i < HELD; i++, c += ROW_THREADS)
#define IN_ROW(i, c) (i + 1 < HELD || c < columns)
#define CLAMPED(i, c) (IN_ROW(i, c) ? c : columns - 1)
#define FOR_REST(c) for (uint c = HELD * ROW_THREADS + thread_in_row(); HAS_REST != 0 && c < columns; c += ROW_THREADS)

void main() {
    uint row_index = group_index() * (WORKGROUP / ROW_THREADS) + thread_in_group() / ROW_THREADS;
    uint row = min(row_index, rows - 1) * columns;
    bool stores = row_index < rows;
    Value held[HELD];
#if SOFTMAX
    float peak = LOWEST, total = 0;
    FOR_HELD(i, c) held[i] = x[row + CLAMPED(i, c)];
    FOR_HELD(i, c) peak = max(peak, max_of(held[i]));
    FOR_REST(c) peak = max(peak, max_of(x[row + c]));
    peak = row_max(peak);
    FOR_HELD(i, c) {
        held[i] = exp(scale * (held[i] - peak));
        total += IN_ROW(i, c) ? sum_of(held[i]) : 0;
    }
    FOR_REST(c) total += sum_of(exp(scale * (x[row + c] - peak)));
    float factor = 1 / row_sum(total);
    if (!stores) return;
    FOR_REST(c) y[row + c] = exp(scale * (x[row + c] - peak)) * factor;
#else
    // The gate does not depend on the row's sum, so it is applied first and needs no registers of its own.
    float squares = 0;
    FOR_HELD(i, c) {
        uint column = CLAMPED(i, c);
        Value h = x[row + column] + residual[row + column];
        squares += IN_ROW(i, c) ? sum_of(h * h) : 0;
        held[i] = h * weight(column) * silu(gate[row + column]);
    }
    FOR_REST(c) {
        Value h = x[row + c] + residual[row + c];
        squares += sum_of(h * h);
    }
    float factor = inverse_rms(row_sum(squares), WIDTH * columns);
    if (!stores) return;
    FOR_REST(c) y[row + c] = (x[row + c] + residual[row + c]) * factor * weight(c) * silu(gate[row + c]);
#endif
    FOR_HELD(i, c) if (IN_ROW(i, c)) y[row + c] = held[i] * factor;
}
