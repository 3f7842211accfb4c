/* Seeded properties of the rule for floats, in both directions: what is wrong fails, and rounding passes. */
#include "outputs.h"

#include <float.h>

#define SEEDS 9
#define MOST 4096
#define TERMS 16384

static const gml_field_rules defaults = {0};

typedef struct width {
    gml_type type;
    double tolerance, huge, octaves;
} width;

static const width widths[] = {{GML_F16, 1e-2, 6e4, 24}, {GML_F32, 4e-4, 1e30, 100}, {GML_F64, 1e-12, 1e300, 900}};

typedef enum shape {
    PLAIN,
    ONE_OUTLIER,
    MANY_OUTLIERS,
    HALF_MASKED,
    NEARLY_ALL_MASKED,
    ADDITIVE_MASK,
    THREE_SENTINELS,
    INFINITE_MASK,
    MOSTLY_ZERO,
    TWO_SCALES,
    WIDE_RANGE,
    SOFTMAX,
    SHAPES
} shape;

/* The first 16 elements are always ordinary ones. */
static double draw(shape kind, const width *w, size_t i, uint32_t *state) {
    double value = (0.25 + uniform(state)) * (uniform(state) < 0.5 ? -1 : 1);
    double chance = i < 16 ? 1 : uniform(state);
    switch (kind) {
    case ONE_OUTLIER: return i == 16 ? w->huge : value;
    case MANY_OUTLIERS: return chance < 0.9 ? w->huge * uniform(state) : value;
    case HALF_MASKED: return chance < 0.5 ? -w->huge : value;
    case NEARLY_ALL_MASKED: return chance < 1 ? -1000 : value;
    case ADDITIVE_MASK: return chance < 0.999 ? value - 8192 : value;
    case THREE_SENTINELS: return chance < 1 ? w->huge / (double)(1 + i % 3 * 7) : value;
    case INFINITE_MASK: return chance < 0.9 && w->type != GML_F16 ? -INFINITY : value;
    case MOSTLY_ZERO: return chance < 0.99 ? 0 : value;
    case TWO_SCALES: return chance < 0.9 ? 1e4 * normal(state) : value;
    case WIDE_RANGE: return exp2(w->octaves * (i < 16 ? 0.1 + 0.01 * (double)i - 0.5 : uniform(state) - 0.5));
    case SOFTMAX: return exp(i < 16 ? -7 + value : 2 * normal(state) - 4);
    default: return value;
    }
}

static void for_every_output(void (*check)(const width *, double *got, const double *want, size_t count)) {
    static double got[MOST];
    static double want[MOST];
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        for (size_t w = 0; w < GML_COUNT(widths); w++)
            for (shape kind = 0; kind < SHAPES; kind++) {
                uint32_t state = gml_mix(seed * SHAPES + kind);
                size_t count = seed % 3 ? MOST - seed : 100;
                for (size_t i = 0; i < count; i++)
                    got[i] = want[i] = draw(kind, &widths[w], i, &state);
                check(&widths[w], got, want, count);
            }
}

static void check_one_wrong(const width *w, double *got, const double *want, size_t count) {
    size_t at = count % 16;
    got[at] *= 1 + 100 * w->tolerance;
    verdict result = judge_values(defaults, w->type, got, want, count);
    assert_false(result.passes);
    ASSERT_SAYS(result.error, gml_label_format("z[%zu] is ", at).text);
    ASSERT_SAYS(result.error, "; 1 value(s) differ");
    gml_field_rules given = {w->tolerance / 10, .kind = GML_TOLERANCE_SCALED};
    got[at] = want[at] * (1 + 100 * given.tolerance);
    assert_false(judge_values(given, w->type, got, want, count).passes);
}

TEST(one_ordinary_element_off_by_100_tolerances_fails) { for_every_output(check_one_wrong); }

static void check_dropped_tile(const width *w, double *got, const double *want, size_t count) {
    memset(got, 0, 16 * sizeof *got);
    verdict result = judge_values(defaults, w->type, got, want, count);
    assert_false(result.passes);
    ASSERT_SAYS(result.error, "; 16 value(s) differ");
}

TEST(a_dropped_tile_fails) { for_every_output(check_dropped_tile); }

static void check_rounding(const width *w, double *got, const double *want, size_t count) {
    for (size_t i = 0; i < count; i++)
        got[i] *= 1 + w->tolerance * (i % 2 ? 0.5 : -0.5);
    verdict result = judge_values(defaults, w->type, got, want, count);
    assert_true(result.passes);
    assert_true(result.largest_error > 0 && isfinite(result.largest_error));
}

TEST(half_the_tolerance_passes) { for_every_output(check_rounding); }

typedef enum terms { SIGNED, PRODUCTS, POSITIVE, CONSTANT, SOME_CANCEL, RECTIFIED, MASKED, KINDS } terms;

/* Sums `length` terms in order and as a tree. Halves are summed as floats, as shaders do. */
static void sum_twice(gml_type type, terms kind, size_t row, size_t length, uint32_t *state, double sums[2]) {
    static double values[TERMS];
    double constant = 0.05 + uniform(state);
    for (size_t i = 0; i < length; i++) {
        double value = kind == POSITIVE ? uniform(state) : 2 * uniform(state) - 1;
        value *= kind == PRODUCTS ? uniform(state) : 1;
        value = kind == CONSTANT ? constant : value / 3;
        if (kind == SOME_CANCEL && row % 64 == 9 && i >= length / 2)
            value = -values[i * 7 % (length / 2)];
        values[i] = type == GML_F64 ? value : (float)value;
    }
    sums[0] = 0;
    for (size_t i = 0; i < length; i++)
        sums[0] = type == GML_F64 ? sums[0] + values[i] : (float)(sums[0] + values[i]);
    for (size_t half = length / 2; half; half /= 2)
        for (size_t i = 0; i < half; i++)
            values[i] = type == GML_F64 ? values[i] + values[i + half] : (float)(values[i] + values[i + half]);
    sums[1] = values[0];
    for (int i = 0; i < 2; i++) {
        sums[i] = kind == RECTIFIED ? GML_MAX(sums[i], 0) : sums[i];
        sums[i] = kind == MASKED && row % 4 ? -6e4 : sums[i];
    }
}

TEST(a_reordered_sum_passes) {
    static const size_t sizes[][2] = {{1, TERMS}, {3, TERMS}, {16, TERMS}, {64, TERMS}, {MOST, 128}};
    static double sums[2][MOST];
    for (size_t w = 0; w < GML_COUNT(widths); w++)
        for (terms kind = 0; kind < KINDS; kind++)
            for (size_t s = 0; s < GML_COUNT(sizes); s++) {
                uint32_t state = gml_mix(kind);
                for (size_t row = 0; row < sizes[s][0]; row++) {
                    double pair[2];
                    sum_twice(widths[w].type, kind, row, sizes[s][1], &state, pair);
                    sums[0][row] = pair[0];
                    sums[1][row] = pair[1];
                }
                for (int i = 0; i < 2; i++) {
                    verdict result = judge_values(defaults, widths[w].type, sums[i], sums[!i], sizes[s][0]);
                    if (!result.passes)
                        fail_msg("width %zu, terms %d, size %zu: %s", w, kind, s, result.error.text);
                }
            }
}

TEST(a_longer_sum_fails_with_the_atol_that_passes) {
    float sum = 0;
    for (int i = 0; i < 1000000; i++)
        sum += 0.1F;
    double got[] = {sum, 1e6 + 300};
    double want[] = {1e5, 1e6};
    verdict result = judge_values(defaults, GML_F32, got, want, 2);
    assert_false(result.passes);
    gml_field_rules rules = {.atol = advised(&result, "atol"), .kind = GML_TOLERANCE_NUMPY};
    assert_true(judge_values(rules, GML_F32, got, want, 2).passes);
    rules.atol *= 0.9;
    assert_false(judge_values(rules, GML_F32, got, want, 2).passes);
}

TEST(half_precision_does_not_pass_for_single) {
    double got[MOST];
    double want[MOST];
    uint32_t state = 1;
    for (size_t i = 0; i < MOST; i++) {
        want[i] = 1 + uniform(&state);
        got[i] = round(want[i] * 1024) / 1024;
    }
    assert_false(judge_values(defaults, GML_F32, got, want, MOST).passes);
}

#define PASSES(type, rules, count, ...)                                                                                \
    judge_values(rules, type, (const double[]){__VA_ARGS__}, (const double[]){__VA_ARGS__} + (count), count).passes

TEST(few_values_do_not_borrow_from_a_large_one) {
    assert_false(PASSES(GML_F32, defaults, 2, 0.51, 1000, 0.5, 1000));
    assert_false(PASSES(GML_F32, defaults, 3, 0.51, 1e6, 2e6, 0.5, 1e6, 2e6));
    assert_false(PASSES(GML_F32, defaults, 4, 0.51, 1e3, 1e3, 1e3, 0.5, 1e3, 1e3, 1e3));
    assert_false(PASSES(GML_F32, defaults, 4, 1.01, 1e2, 1e4, 1e6, 1, 1e2, 1e4, 1e6));
    assert_true(PASSES(GML_F32, defaults, 3, 0.1003, 50, -70, 0.1, 50, -70));
}

TEST(zeros_borrow_from_ordinary_values_but_not_from_a_mask) {
    assert_false(PASSES(GML_F32, defaults, 3, 0.01, 1e30, 1e30, 0, 1e30, 1e30));
    assert_false(PASSES(GML_F32, defaults, 2, 1e-20, 0, 0, 0));
    assert_true(PASSES(GML_F32, defaults, 4, 1, 3e-8, -0.0, 1, 1, 0, 0, 1));
}

TEST(nothing_overflows_at_either_end) {
    assert_false(PASSES(GML_F64, defaults, 2, 7, 7, 1e200, 1e200));
    assert_false(PASSES(GML_F64, defaults, 2, -DBL_MAX, DBL_MAX, DBL_MAX, DBL_MAX));
    assert_false(PASSES(GML_F32, defaults, 2, -FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX));
    assert_true(PASSES(GML_F64, defaults, 1, DBL_MAX * (1 - 1e-15), DBL_MAX));
    assert_false(PASSES(GML_F64, defaults, 2, 2e-310, 1e-310, 1e-310, 1e-310));
    assert_false(PASSES(GML_F32, defaults, 2, 0, 0, 1e-40, 1e-40));
    assert_false(PASSES(GML_F16, defaults, 2, 0, 0.5, 3e-5, 0.5));
    assert_true(PASSES(GML_F32, defaults, 2, 0, 0.5, 1e-40, 0.5)); /* flushed to zero */
}

TEST(infinities_match_only_themselves) {
    gml_field_rules loose = {.atol = 1e300, .rtol = 1e300, .kind = GML_TOLERANCE_NUMPY};
    for (gml_type type = GML_F32; type <= GML_F64; type += GML_F64 - GML_F32) {
        assert_true(PASSES(type, defaults, 2, INFINITY, -INFINITY, INFINITY, -INFINITY));
        assert_false(PASSES(type, loose, 1, 1e30, INFINITY));
        assert_false(PASSES(type, loose, 1, INFINITY, 1e30));
        assert_false(PASSES(type, loose, 1, INFINITY, -INFINITY));
        assert_false(PASSES(type, loose, 1, NAN, 1));
        assert_false(PASSES(type, loose, 1, 1, NAN));
    }
}

TEST(atol_and_rtol_are_those_of_numpy) {
    gml_field_rules rules = {.atol = 0.25, .rtol = 0.125, .kind = GML_TOLERANCE_NUMPY};
    for (size_t w = 0; w < GML_COUNT(widths); w++) {
        assert_true(PASSES(widths[w].type, rules, 2, 0.25, 9.25, 0, 8));
        assert_false(PASSES(widths[w].type, rules, 2, 0.26, 8, 0, 8));
        assert_false(PASSES(widths[w].type, rules, 1, 6.74, 8));
        assert_true(PASSES(widths[w].type, rules, 1, 8, 9.3));
        assert_false(PASSES(widths[w].type, rules, 1, 9.3, 8));
    }
    assert_false(PASSES(GML_F32, (gml_field_rules){.kind = GML_TOLERANCE_SCALED}, 1, 1 + FLT_EPSILON, 1));
}

TEST(each_component_has_its_own_scale) {
    float got[256][2];
    float want[256][2];
    uint32_t state = 5;
    for (size_t i = 0; i < 256; i++) {
        got[i][0] = want[i][0] = (float)(1e3 * normal(&state));
        got[i][1] = want[i][1] = (float)normal(&state);
    }
    want[3][0] = 0;
    got[3][0] = 0.01F;
    assert_true(judge_vectors((gml_output_rules){0}, GML_F32, 2, got, want, 256).passes);
    got[5][1] += 0.01F;
    verdict result = judge_vectors((gml_output_rules){0}, GML_F32, 2, got, want, 256);
    ASSERT_SAYS(result.error, "z[5].y is ");
    ASSERT_SAYS(result.error, "\"ignore_channels\"");
}

TEST(built_in_cases_use_a_scale_of_at_least_one) {
    float got[3000] = {[1500] = 0.0009F, [2000] = 100.05F};
    float want[3000] = {[2000] = 100};
    double largest = 0;
    assert_int_equal(gml_first_mismatch(GML_F32, 1e-3, got, want, 3000, &largest), 3000);
    assert_true(largest == got[2000] - want[2000]);
    assert_int_equal(gml_first_mismatch(GML_F32, 6e-4, got, want, 3000, &largest), 1500);
    got[7] = -0.0F;
    assert_int_equal(gml_first_mismatch(GML_F32, 0, got, want, 3000, &largest), 7);
    assert_int_equal(gml_first_mismatch(GML_U8, 1, got, want, 12000, &largest), 31);
    got[9] = want[9] = NAN;
    assert_int_equal(gml_first_mismatch(GML_F32, 1e-3, got, want, 3000, &largest), 9);
}

RUN_TESTS(cmocka_unit_test(one_ordinary_element_off_by_100_tolerances_fails), cmocka_unit_test(a_dropped_tile_fails),
          cmocka_unit_test(half_the_tolerance_passes), cmocka_unit_test(a_reordered_sum_passes),
          cmocka_unit_test(a_longer_sum_fails_with_the_atol_that_passes),
          cmocka_unit_test(half_precision_does_not_pass_for_single),
          cmocka_unit_test(few_values_do_not_borrow_from_a_large_one),
          cmocka_unit_test(zeros_borrow_from_ordinary_values_but_not_from_a_mask),
          cmocka_unit_test(nothing_overflows_at_either_end), cmocka_unit_test(infinities_match_only_themselves),
          cmocka_unit_test(atol_and_rtol_are_those_of_numpy), cmocka_unit_test(each_component_has_its_own_scale),
          cmocka_unit_test(built_in_cases_use_a_scale_of_at_least_one))
