#include "unit.h"
#include "verify/compare.h"
#include "workloads/pieces/traffic.h"

static bool passes(gml_type type, const void *got, const void *want, double tolerance) {
    return gml_first_mismatch(type, tolerance, got, want, 2, &(double){0}) == 2;
}

TEST(the_tolerance_is_relative_above_one_and_absolute_below) {
    const float want[] = {0, 1000};
    assert_true(passes(GML_F32, (float[]){0.0009F, 1000.9F}, want, 1e-3));
    assert_false(passes(GML_F32, (float[]){0.0011F, 1000}, want, 1e-3));
    assert_false(passes(GML_F32, (float[]){0, 1001.5F}, want, 1e-3));
    assert_int_equal(gml_first_mismatch(GML_F32, 1e-3, (float[]){0, 1001.5F}, want, 2, &(double){0}), 1);
}

TEST(nan_never_passes_a_tolerance) {
    assert_false(passes(GML_F32, (float[]){0, NAN}, (float[]){0, NAN}, 1e9));
    assert_false(passes(GML_F64, (double[]){NAN, 0}, (double[]){0, 0}, 1e9));
    assert_false(passes(GML_F16, (uint16_t[]){0x3c00, 0x7ffb}, (uint16_t[]){0x3c00, 0}, 1e9));
    assert_true(passes(GML_F16, (uint16_t[]){0x3c01, 0}, (uint16_t[]){0x3c00, 0}, 1e-3));
}

TEST(integers_are_exact_and_poison_is_named) {
    assert_false(passes(GML_U32, (uint32_t[]){1000001, 0}, (uint32_t[]){1000000, 0}, 0.5));
    assert_false(passes(GML_I32, (uint32_t[]){1, GML_POISON}, (int32_t[]){1, -2}, 0));
    assert_string_equal(gml_scalar_label(GML_I32, &(uint32_t){GML_POISON}).text, "unwritten");
}

static uint64_t units_by_marking(gml_access_pattern pattern) {
    bool touched[1024] = {false};
    uint64_t units = 0;
    for (uint64_t byte = 0; byte < pattern.count * pattern.run_bytes; byte++) {
        uint64_t address =
            pattern.offset_bytes + byte / pattern.run_bytes * pattern.period_bytes + byte % pattern.run_bytes;
        units += !touched[address / 32];
        touched[address / 32] = true;
    }
    return units;
}

TEST(the_traffic_model_counts_the_units_touched) {
    for (uint32_t seed = 0; seed < 8000; seed += 4) {
        gml_access_pattern pattern = {1 + gml_random_bits(seed, 0) % 100, 1 + gml_random_bits(seed, 1) % 80,
                                      .offset_bytes = gml_random_bits(seed, 2) % 70};
        pattern.period_bytes = pattern.run_bytes + gml_random_bits(seed, 3) % 100;
        assert_int_equal(gml_traffic_bytes(pattern, 32), 32 * units_by_marking(pattern));
    }
}

RUN_TESTS(cmocka_unit_test(the_tolerance_is_relative_above_one_and_absolute_below),
          cmocka_unit_test(nan_never_passes_a_tolerance), cmocka_unit_test(integers_are_exact_and_poison_is_named),
          cmocka_unit_test(the_traffic_model_counts_the_units_touched))
