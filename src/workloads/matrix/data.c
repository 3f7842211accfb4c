#include "workloads/matrix/data.h"

#include "workloads/pieces/shares.h"

#include <math.h>

#define LARGEST_SUM (32 * 32 * GML_MATRIX_MAX_N)

static int32_t element(uint32_t seed, size_t index) {
    return (int32_t)(gml_random_bits(seed, (uint32_t)index) >> 26) - 32;
}

static void store(uint32_t type, void *out, size_t index, int32_t value) {
    if (type == GML_F32)
        ((float *)out)[index] = (float)value;
    else
        ((int32_t *)out)[index] = value;
}

static void make_first_operand(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_matrices m = *(const gml_matrices *)in->args;
    for (size_t i = 0; i < count; i++)
        store(m.type, out, i, element(m.seeds[0], first + i));
}

static void make_sum(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_matrices m = *(const gml_matrices *)in->args;
    for (size_t i = 0; i < count; i++)
        store(m.type, out, i, element(m.seeds[0], first + i) + element(m.seeds[1], first + i));
}

static const gml_array *matrix_of(gml_case *c, gml_matrices m, gml_make_fn make) {
    return gml_recipe(c, &(gml_array_desc){(size_t)m.n * m.n, (gml_type)m.type, .make = make, .args = GML_BYTES(m)});
}

const gml_array *gml_matrix_operand(gml_case *c, gml_matrices m, size_t which) {
    return matrix_of(c, (gml_matrices){m.n, {m.seeds[which]}, m.type}, make_first_operand);
}

const gml_array *gml_matrix_sum(gml_case *c, gml_matrices m) { return matrix_of(c, m, make_sum); }

/* The product is checked as Freivalds did: C w must equal A (B w) for random weights w, here modulo 2^64. The weights
   are odd, so one wrong element always changes its row's sum; several cancel only by a chance below 2^-38. */
static void make_weights(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t seed = *(const uint32_t *)in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 2 * (uint32_t)(first + i);
        ((uint64_t *)out)[i] = (uint64_t)gml_random_bits(seed, index) << 32 | gml_random_bits(seed, index + 1) | 1;
    }
}

static void weigh_operand_rows(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t seed = *(const uint32_t *)in->args;
    const uint64_t *weights = in->from[0];
    const size_t n = in->from_count[0];
    for (size_t i = 0; i < count; i++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < n; column++)
            sum += (uint64_t)element(seed, (first + i) * n + column) * weights[column];
        ((uint64_t *)out)[i] = sum;
    }
}

/* What no product can hold, NaN and fractions included, becomes a whole number that no product can hold. */
static int32_t whole_number(float value) {
    return fabsf(value) <= LARGEST_SUM && (float)(int32_t)value == value ? (int32_t)value : INT32_MAX;
}

static bool row_weighs_right(const void *context, size_t row) {
    const gml_inspection *inspection = context;
    const gml_matrices m = *(const gml_matrices *)inspection->in.args;
    const uint64_t *weights = inspection->in.from[0];
    const float *reals = inspection->slots[0];
    const int32_t *integers = inspection->slots[0];
    uint64_t sum = 0;
    for (size_t column = 0, i = row * m.n; column < m.n; column++, i++)
        sum += (uint64_t)(m.type == GML_F32 ? whole_number(reals[i]) : integers[i]) * weights[column];
    return sum == ((const uint64_t *)inspection->in.from[1])[row];
}

static bool product_rows_weigh_right(const gml_inspection *inspection) {
    const size_t rows = inspection->in.from_count[1];
    size_t row = gml_first_failure(rows, row_weighs_right, inspection);
    return row == rows || GML_FAIL(inspection->error, "row %zu of the product holds a wrong element", row);
}

static const gml_array *vector_of(gml_case *c, uint32_t n, gml_make_fn make, uint32_t seed, const gml_array *from) {
    return gml_recipe(c, &(gml_array_desc){n, GML_U64, .make = make, .args = GML_BYTES(seed), .from = {from}});
}

void gml_matrix_check_product(gml_case *c, gml_matrices m, gml_slot product) {
    const gml_array *w = vector_of(c, m.n, make_weights, gml_mix(m.seeds[0] ^ m.seeds[1]), NULL);
    const gml_array *bw = vector_of(c, m.n, weigh_operand_rows, m.seeds[1], w);
    const gml_array *abw = vector_of(c, m.n, weigh_operand_rows, m.seeds[0], bw);
    gml_inspect(c, &(gml_inspect_desc){product_rows_weigh_right, GML_CHECK_EXACT, {product}, GML_BYTES(m), {w, abw}});
}
