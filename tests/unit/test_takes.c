#include "measure/takes.h"
#include "unit.h"

static gml_result take_of(double median_ns) {
    return (gml_result){.status = GML_OK,
                        .time.median = median_ns,
                        .depends_on_host = true,
                        .take_medians_ns = {median_ns},
                        .take_count = 1,
                        .elapsed_ns = 20 * GML_MS};
}

/* Takes from the list for as long as another is wanted. */
static gml_result settle(const double *medians_ns) {
    gml_result kept = take_of(*medians_ns++);
    while (gml_wants_another_take(&kept, 0)) {
        gml_result fresh = take_of(*medians_ns++);
        gml_keep_better_take(&kept, &fresh);
    }
    return kept;
}

static bool is_noisy(const gml_result *result) { return gml_result_has_flag(result, &(gml_ceilings){0}, GML_NOISY); }

TEST(the_fastest_of_ten_takes_stands) {
    gml_result result = settle((double[]){1000, 1009, 1100, 1200, 1001, 1002, 1003, 1004, 1005, 1006, 500});
    assert_int_equal(result.take_count, 10);
    ASSERT_NEAR(result.time.median, 1000);
    ASSERT_NEAR(result.elapsed_ns, 200 * GML_MS);
}

TEST(a_disturbed_take_gives_way) {
    gml_result result = settle((double[]){1090, 1090, 1002, 1029, 1090, 1029, 1090, 1029, 1029, 1000});
    ASSERT_NEAR(result.time.median, 1000);
    ASSERT_NEAR(result.take_medians_ns[0], 1090);
    assert_false(is_noisy(&result));
}

TEST(a_take_far_faster_than_most_is_noisy) {
    gml_result result = settle((double[]){1300, 1000, 1001, 1002, 1003, 1031, 1031, 1031, 1031, 1031});
    ASSERT_NEAR(result.time.median, 1000);
    assert_true(is_noisy(&result));
}

TEST(a_costly_case_or_run_gets_no_further_take) {
    gml_result result = take_of(1000);
    result.elapsed_ns = 499 * GML_MS;
    assert_true(gml_wants_another_take(&result, 24.9e9));
    assert_false(gml_wants_another_take(&result, 25e9));
    result.elapsed_ns = 500 * GML_MS;
    assert_false(gml_wants_another_take(&result, 0));
}

TEST(a_take_that_may_replace_an_unsteady_one_is_never_cut_short) {
    gml_result kept = take_of(1000);
    ASSERT_NEAR(gml_time_to_beat(&kept), 1000);
    kept.clock_unsteady = true;
    ASSERT_NEAR(gml_time_to_beat(&kept), 0);
    gml_result slower = take_of(1100);
    gml_keep_better_take(&kept, &slower);
    ASSERT_NEAR(kept.time.median, 1100);
}

TEST(a_failed_take_stands_and_a_skipped_or_unsteady_one_does_not) {
    gml_result kept = take_of(1000);
    gml_result unsteady = take_of(900);
    unsteady.clock_unsteady = true;
    gml_keep_better_take(&kept, &unsteady);
    gml_keep_better_take(&kept, &(gml_result){.status = GML_SKIPPED});
    assert_int_equal(kept.status, GML_OK);
    ASSERT_NEAR(kept.time.median, 1000);
    gml_keep_better_take(&kept, &(gml_result){.status = GML_FAILED});
    assert_int_equal(kept.status, GML_FAILED);
    assert_false(gml_wants_another_take(&kept, 0));
}

RUN_TESTS(cmocka_unit_test(the_fastest_of_ten_takes_stands), cmocka_unit_test(a_disturbed_take_gives_way),
          cmocka_unit_test(a_take_far_faster_than_most_is_noisy),
          cmocka_unit_test(a_costly_case_or_run_gets_no_further_take),
          cmocka_unit_test(a_take_that_may_replace_an_unsteady_one_is_never_cut_short),
          cmocka_unit_test(a_failed_take_stands_and_a_skipped_or_unsteady_one_does_not))
