#include "workloads/matrix/data.h"

#include "workloads/pieces/shares.h"

#include <math.h>

#define LARGEST_SUM (32 * 32 * GML_MATRIX_MAX_N)

static int32_t element(uint32_t seed, size_t index) {
    return (int32_t)(gml_random_bits(seed, (uint32_t)index) >> 26) - 32;
}

static int32_t padded_element(gml_matrices m, size_t row, size_t column) {
    return row < m.n && column < m.n ? element(m.seeds[0], row * m.n + column) : 0;
}

static void store(uint32_t type, void *out, size_t index, int32_t value) {
    if (type == GML_F32)
        ((float *)out)[index] = (float)value;
    else if (type == GML_F16)
        gml_scalar_write(GML_F16, value, (uint16_t *)out + index);
    else
        ((int32_t *)out)[index] = value;
}

static void make_operand(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_matrices m = *(const gml_matrices *)in->args;
    size_t line = first / m.side, along = first % m.side;
    for (size_t i = 0; i < count; i++) {
        store(m.type, out, i, m.b_by_column ? padded_element(m, along, line) : padded_element(m, line, along));
        if (++along == m.side) {
            along = 0;
            line++;
        }
    }
}

static void make_sum(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_matrices m = *(const gml_matrices *)in->args;
    for (size_t i = 0; i < count; i++)
        store(m.type, out, i, element(m.seeds[0], first + i) + element(m.seeds[1], first + i));
}

static const gml_array *matrix_of(gml_case *c, gml_matrices m, gml_make_fn make) {
    const size_t count = (size_t)m.side * m.side;
    return gml_recipe(c, &(gml_array_desc){count, (gml_type)m.type, .make = make, .args = GML_BYTES(m)});
}

static const gml_array *operand_of(gml_case *c, gml_matrices m, size_t which) {
    return matrix_of(c, (gml_matrices){m.n, {m.seeds[which]}, m.type, m.side, which == 1 && m.b_by_column},
                     make_operand);
}

/* The product is checked as Freivalds did: C w must equal A (B w) for random weights w, here modulo 2^64. The weights
   are odd, so one wrong element always changes its row's sum; several cancel only by a chance below 2^-38. */
static void make_weights(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t seed = ((const gml_matrices *)in->args)->seeds[0];
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 2 * (uint32_t)(first + i);
        ((uint64_t *)out)[i] = (uint64_t)gml_random_bits(seed, index) << 32 | gml_random_bits(seed, index + 1) | 1;
    }
}

static void weigh_operand_rows(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_matrices m = *(const gml_matrices *)in->args;
    const uint64_t *weights = in->from[0];
    for (size_t i = 0; i < count; i++) {
        uint64_t sum = 0;
        for (size_t column = 0; column < m.n; column++)
            sum += (uint64_t)padded_element(m, first + i, column) * weights[column];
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
    for (size_t column = 0, i = row * m.side; column < m.side; column++, i++)
        sum += (uint64_t)(m.type == GML_I32 ? integers[i] : whole_number(reals[i])) * weights[column];
    return sum == ((const uint64_t *)inspection->in.from[1])[row];
}

static bool product_rows_weigh_right(const gml_inspection *inspection) {
    const size_t rows = inspection->in.from_count[1];
    size_t row = gml_first_failure(rows, row_weighs_right, inspection);
    return row == rows || GML_FAIL(inspection->error, "row %zu of the product holds a wrong element", row);
}

static const gml_array *vector_of(gml_case *c, gml_matrices m, gml_make_fn make, uint32_t seed, const gml_array *from) {
    const gml_matrices args = {m.n, {seed}};
    return gml_recipe(c, &(gml_array_desc){m.side, GML_U64, .make = make, .args = GML_BYTES(args), .from = {from}});
}

static void check_product(gml_case *c, gml_matrices m, gml_slot product) {
    const gml_array *w = vector_of(c, m, make_weights, gml_mix(m.seeds[0] ^ m.seeds[1]), NULL);
    const gml_array *bw = vector_of(c, m, weigh_operand_rows, m.seeds[1], w);
    const gml_array *abw = vector_of(c, m, weigh_operand_rows, m.seeds[0], bw);
    gml_inspect(c, &(gml_inspect_desc){product_rows_weigh_right, GML_CHECK_EXACT, {product}, GML_BYTES(m), {w, abw}});
}

void gml_matrix_resources(gml_case *c, gml_matrices m, bool multiply, gml_placement placement, gml_slot slots[3]) {
    const unsigned long long bytes = 4ULL * m.side * m.side;
    if (bytes > c->point->size_bytes)
        gml_skip(c, "a matrix of %u x %u needs a --size of %llu bytes", m.n, m.n, bytes);
    for (size_t i = 0; i < 2; i++)
        slots[i] = gml_resource(c, &(gml_resource_desc){.data = operand_of(c, m, i), .placement = placement});
    slots[2] = gml_resource(c, &(gml_resource_desc){"the result", .expect = multiply ? NULL : matrix_of(c, m, make_sum),
                                                    .bytes = bytes, .placement = placement});
    if (multiply)
        check_product(c, m, slots[2]);
}
