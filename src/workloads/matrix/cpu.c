#include "workloads/matrix/cpu.h"

#include "workloads/pieces/host_rows.h"

#include <string.h>

#define PRODUCT_BAND 16 /* rows that use four rows of b while those are in the cache */

/* The innermost loops run along rows. Four rows of b at a time save three in four loads and stores of the result. */
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE_KERNELS(T)                                                                                              \
    static void add_##T(const gml_band *band) {                                                                        \
        const T *a = band->slots[0];                                                                                   \
        const T *b = band->slots[1];                                                                                   \
        T *sum = band->slots[2];                                                                                       \
        for (size_t i = band->first * band->columns, end = band->end * band->columns; i < end; i++)                    \
            sum[i] = a[i] + b[i];                                                                                      \
    }                                                                                                                  \
    static void add_scaled_rows_##T(T *restrict sum, const T *restrict a, const T *restrict b, size_t count,           \
                                    size_t n) {                                                                        \
        if (count == 4)                                                                                                \
            for (size_t j = 0; j < n; j++)                                                                             \
                sum[j] += (a[0] * b[j] + a[1] * b[n + j]) + (a[2] * b[2 * n + j] + a[3] * b[3 * n + j]);               \
        else                                                                                                           \
            for (size_t k = 0; k < count; k++)                                                                         \
                for (size_t j = 0; j < n; j++)                                                                         \
                    sum[j] += a[k] * b[k * n + j];                                                                     \
    }                                                                                                                  \
    static void multiply_##T(const gml_band *band) {                                                                   \
        const T *a = band->slots[0];                                                                                   \
        const T *b = band->slots[1];                                                                                   \
        T *product = band->slots[2];                                                                                   \
        const size_t n = band->columns;                                                                                \
        for (size_t top = band->first; top < band->end; top += PRODUCT_BAND) {                                         \
            size_t end = GML_MIN(band->end, top + PRODUCT_BAND);                                                       \
            memset(product + top * n, 0, (end - top) * n * sizeof(T));                                                 \
            for (size_t k = 0; k < n; k += 4)                                                                          \
                for (size_t row = top; row < end; row++)                                                               \
                    add_scaled_rows_##T(product + row * n, a + row * n + k, b + k * n, GML_MIN(4, n - k), n);          \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_KERNELS(float)
DEFINE_KERNELS(int32_t)

void gml_matrix_on_cpu(gml_case *c, gml_matrices m, bool multiply, bool all_threads, const gml_slot slots[3]) {
    static void (*const kernels[2][2])(const gml_band *) = {{add_int32_t, add_float},
                                                            {multiply_int32_t, multiply_float}};
    gml_host_rows(c, &(gml_host_rows_desc){kernels[multiply][m.type == GML_F32],
                                           {slots[0], slots[1], slots[2]},
                                           m.n,
                                           m.n,
                                           .band_rows = multiply ? PRODUCT_BAND : 1,
                                           .row_cost = multiply ? (size_t)m.n * m.n : m.n,
                                           .all_threads = all_threads});
}
