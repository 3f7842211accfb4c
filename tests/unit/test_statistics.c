#include "run/result.h"
#include "unit.h"

static gml_summary of_one_to(size_t count) {
    static double samples[1000];
    for (size_t i = 0; i < count; i++)
        samples[i] = (double)(count - i);
    return gml_summarise(samples, count);
}

TEST(quantiles_interpolate_between_ranks) {
    gml_summary even = gml_summarise((double[]){40, 10, 30, 20}, 4);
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

/* Each batch has three samples, 1 ns apart. */
static gml_samples in_batches(const double *medians, uint32_t count, uint32_t first_round) {
    gml_samples samples = {0};
    for (uint32_t i = 0; i < count; i++)
        gml_samples_add(&samples, first_round + i, (double[]){medians[i] - 1, medians[i], medians[i] + 1}, 3);
    return samples;
}

static gml_timing timing_of(const gml_samples *samples, double items) {
    return (gml_timing){samples, gml_typical_time(samples, 0), items};
}

TEST(the_interval_reaches_a_step_of_the_timer_and_of_the_clock) {
    gml_samples same = in_batches((double[]){320, 320, 320, 320, 320, 320}, 6, 0);
    ASSERT_NEAR(gml_relative_half_width(gml_typical_time(&same, 0.01)), 0.01);
    same.timer_step_ns = 32;
    ASSERT_NEAR(gml_typical_time(&same, 0.01).ci95.low, 288);
    ASSERT_NEAR(gml_typical_time(&same, 0.01).ci95.high, 352);
    gml_samples_clear(&same);
}

TEST(the_interval_covers_the_spread_between_batches_and_the_time_is_the_typical_one) {
    gml_samples samples = in_batches((double[]){1000, 900, 1000, 1000, 1200, 1000}, 6, 0);
    gml_summary time = gml_typical_time(&samples, 0);
    ASSERT_NEAR(time.median, 1000);
    ASSERT_NEAR(time.ci95.low, 900);
    ASSERT_NEAR(time.ci95.high, 1200);
    samples.batch_count = 5;
    assert_false(gml_typical_time(&samples, 0).ci95.known);
    gml_samples_clear(&samples);
}

TEST(a_drift_that_meets_both_cases_leaves_their_speedup_and_its_interval_alone) {
    gml_samples base = in_batches((double[]){1000, 1100, 1200, 1300, 1400, 1500}, 6, 0);
    gml_samples faster = in_batches((double[]){500, 550, 600, 650, 700, 750}, 6, 0);
    gml_speedup speedup = gml_speedup_over(timing_of(&base, 10), timing_of(&faster, 20));
    assert_int_equal(speedup.rounds, 6);
    ASSERT_NEAR(speedup.ratio, 4);
    ASSERT_NEAR(speedup.ci95.low, 3.99);
    ASSERT_NEAR(speedup.ci95.high, 4.01);
    gml_samples_clear(&base);
    gml_samples_clear(&faster);
}

TEST(without_common_rounds_speedup_is_per_item_and_widened_by_the_canaries) {
    gml_timing base = {&(gml_samples){.clocks.canary_ns = 50}, {100, 0, {true, 90, 110}}, .items = 10};
    gml_timing faster = {&(gml_samples){.clocks.canary_ns = 51}, {50, 0, {true, 40, 60}}, .items = 20};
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
                               .samples.timer_step_ns = 10,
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
          cmocka_unit_test(the_interval_has_the_sign_tests_ranks),
          cmocka_unit_test(the_interval_reaches_a_step_of_the_timer_and_of_the_clock),
          cmocka_unit_test(the_interval_covers_the_spread_between_batches_and_the_time_is_the_typical_one),
          cmocka_unit_test(a_drift_that_meets_both_cases_leaves_their_speedup_and_its_interval_alone),
          cmocka_unit_test(without_common_rounds_speedup_is_per_item_and_widened_by_the_canaries),
          cmocka_unit_test(each_flag_has_its_threshold))
