#include "measure/result.h"
#include "unit.h"

static gml_summary of_one_to(size_t count) {
    static double samples[1000];
    for (size_t i = 0; i < count; i++)
        samples[i] = (double)(count - i);
    return gml_summarise(samples, count, 0);
}

TEST(quantiles_interpolate_between_ranks) {
    gml_summary even = gml_summarise((double[]){40, 10, 30, 20}, 4, 0);
    ASSERT_NEAR(even.median, 25);
    ASSERT_NEAR(even.p95, 38.5);
    ASSERT_NEAR(of_one_to(11).median, 6);
    ASSERT_NEAR(of_one_to(11).p95, 10.5);
    ASSERT_NEAR(of_one_to(1).p95, 1);
}

TEST(the_interval_has_the_sign_tests_ranks) {
    assert_false(of_one_to(5).ci95.known);
    const size_t ranks[][3] = {{6, 1, 6},   {8, 1, 8},     {9, 2, 8},       {11, 2, 10},
                               {20, 6, 15}, {100, 40, 61}, {1000, 469, 532}};
    for (size_t i = 0; i < GML_COUNT(ranks); i++) {
        gml_interval interval = of_one_to(ranks[i][0]).ci95;
        assert_true(interval.known);
        assert_int_equal(interval.low, ranks[i][1]);
        assert_int_equal(interval.high, ranks[i][2]);
    }
}

TEST(the_interval_is_a_timer_step_wide) {
    gml_summary same = gml_summarise((double[]){320, 320, 320, 320, 320, 320}, 6, 32);
    ASSERT_NEAR(same.ci95.low, 304);
    ASSERT_NEAR(same.ci95.high, 336);
    ASSERT_NEAR(gml_relative_half_width(same), 0.05);
}

TEST(speedup_is_per_item_and_widened_by_the_canaries) {
    gml_timing base = {{100, 0, {true, 90, 110}}, .items = 10, .canary_ns = 50};
    gml_timing faster = {{50, 0, {true, 40, 60}}, .items = 20, .canary_ns = 51};
    gml_speedup speedup = gml_speedup_over(base, faster);
    ASSERT_NEAR(speedup.ratio, 4);
    ASSERT_NEAR(speedup.ci95.low, 3 / 1.02);
    ASSERT_NEAR(speedup.ci95.high, 5.5 * 1.02);
    faster.time.ci95.known = false;
    assert_false(gml_speedup_over(base, faster).ci95.known);
}

static unsigned flags_of(double median, double half_width, uint64_t working_set) {
    const gml_ceilings ceilings = {{1, 2, 1, 1}, .last_cache_bytes = 1000, .bound_by_memory = true};
    const gml_result result = {.status = GML_OK,
                               .timer_step_ns = 10,
                               .time = {median, 0, {true, median - half_width, median + half_width}},
                               .work.working_set_bytes = working_set};
    unsigned flags = 0;
    for (gml_flag flag = 0; flag < GML_FLAG_COUNT; flag++)
        flags |= (unsigned)gml_result_has_flag(&result, &ceilings, flag) << flag;
    return flags;
}

TEST(each_flag_has_its_threshold) {
    assert_int_equal(flags_of(2000, 39, 4399), 0);
    assert_int_equal(flags_of(2000, 41, 4000), 1 << GML_NOISY);
    assert_int_equal(flags_of(2000, 0, 4401), 1 << GML_FASTER_THAN_MEMORY);
    assert_int_equal(flags_of(1000, 0, 3999), 1 << GML_CACHE_ASSISTED);
    assert_int_equal(flags_of(999, 0, 0), 1 << GML_NEAR_TIMER_RESOLUTION);
}

RUN_TESTS(cmocka_unit_test(quantiles_interpolate_between_ranks),
          cmocka_unit_test(the_interval_has_the_sign_tests_ranks), cmocka_unit_test(the_interval_is_a_timer_step_wide),
          cmocka_unit_test(speedup_is_per_item_and_widened_by_the_canaries),
          cmocka_unit_test(each_flag_has_its_threshold))
