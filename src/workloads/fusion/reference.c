#include "workloads/fusion/reference.h"

#include <math.h>

typedef struct row_summary {
    float peak, factor;
} row_summary;

static float hidden(const gml_rows *rows, uint32_t index) {
    return gml_random_real(rows->x_seed, index) + gml_random_real(rows->residual_seed, index);
}

static void summarise_norm(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_rows rows = *(const gml_rows *)in->args;
    for (size_t r = 0; r < count; r++) {
        double squares = 0;
        for (uint32_t i = 0; i < rows.columns; i++) {
            const double h = hidden(&rows, (uint32_t)(first + r) * rows.columns + i);
            squares += h * h;
        }
        ((row_summary *)out)[r] = (row_summary){0, (float)(1 / sqrt(squares / rows.columns + 1e-5))};
    }
}

static void make_norm(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_rows rows = *(const gml_rows *)in->args;
    const row_summary *summaries = in->from[0];
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = (uint32_t)(first + i);
        const float gate = gml_random_real(rows.gate_seed, index);
        const float weight = gml_random_real(rows.gate_seed, rows.count * rows.columns + index % rows.columns);
        ((float *)out)[i] =
            hidden(&rows, index) * summaries[index / rows.columns].factor * weight * gate / (1 + expf(-gate));
    }
}

static void summarise_softmax(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_rows rows = *(const gml_rows *)in->args;
    for (size_t r = 0; r < count; r++) {
        const uint32_t seed = rows.x_seed + (uint32_t)(first + r) * rows.columns;
        float peak = -1;
        double total = 0;
        for (uint32_t i = 0; i < rows.columns; i++)
            peak = GML_MAX(peak, gml_random_real(seed, i));
        for (uint32_t i = 0; i < rows.columns; i++)
            total += expf(rows.scale * (gml_random_real(seed, i) - peak));
        ((row_summary *)out)[r] = (row_summary){peak, (float)(1 / total)};
    }
}

static void make_softmax(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_rows rows = *(const gml_rows *)in->args;
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = (uint32_t)(first + i);
        const row_summary row = ((const row_summary *)in->from[0])[index / rows.columns];
        ((float *)out)[i] = expf(rows.scale * (gml_random_real(rows.x_seed, index) - row.peak)) * row.factor;
    }
}

static const gml_array *in_two_steps(gml_case *c, gml_rows rows, gml_make_fn summarise, gml_make_fn make) {
    const gml_array *summaries =
        gml_recipe(c, &(gml_array_desc){rows.count, GML_F32, 2, summarise, .args = GML_BYTES(rows)});
    return gml_recipe(c, &(gml_array_desc){(size_t)rows.count * rows.columns, GML_F32, .make = make,
                                           .args = GML_BYTES(rows), .from = {summaries}});
}

const gml_array *gml_gated_norm(gml_case *c, gml_rows rows) { return in_two_steps(c, rows, summarise_norm, make_norm); }

const gml_array *gml_softmax(gml_case *c, gml_rows rows) {
    return in_two_steps(c, rows, summarise_softmax, make_softmax);
}
