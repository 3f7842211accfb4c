#include "measure/stopping.h"
#include "unit.h"

/* Samples until no more are wanted. They alternate between `ns` and `ns` times 1 + `spread`. */
static size_t count_taken(gml_sampling sampling, double ns, double spread) {
    double samples_ns[GML_MOST_SAMPLES];
    gml_result take = {0};
    size_t wanted = 0;
    while ((wanted = gml_samples_still_wanted(sampling, &take, ns, ns * (double)take.sample_count)) > 0) {
        assert_true(take.sample_count + wanted <= GML_MOST_SAMPLES);
        for (; wanted; wanted--, take.sample_count++)
            samples_ns[take.sample_count] = ns * (1 + spread * (double)(take.sample_count % 2));
        take.time = gml_summarise(samples_ns, take.sample_count, 1);
    }
    return take.sample_count;
}

static const gml_sampling as_needed = {0};

TEST(a_steady_case_fills_12_ms_within_its_bounds) {
    assert_int_equal(count_taken(as_needed, 0.01 * GML_MS, 0), 101);
    assert_int_equal(count_taken(as_needed, 0.25 * GML_MS, 0), 48);
    assert_int_equal(count_taken(as_needed, 5 * GML_MS, 0), 11);
    assert_int_equal(count_taken(as_needed, 21 * GML_MS, 0), 3);
}

TEST(a_wide_interval_is_sampled_until_the_time_or_the_count_runs_out) {
    assert_int_equal(count_taken(as_needed, GML_MS, 0.006), 12);
    assert_int_equal(count_taken(as_needed, GML_MS, 0.008), 50);
    assert_int_equal(count_taken(as_needed, 0.25 * GML_MS, 0.008), 101);
}

TEST(a_beaten_take_stops_after_its_first_batch) {
    assert_int_equal(count_taken((gml_sampling){.rival_ns = 5 * GML_MS}, 5 * GML_MS, 0), 3);
    assert_int_equal(count_taken((gml_sampling){.rival_ns = GML_MS}, GML_MS, 0.008), 12);
}

TEST(a_take_that_will_be_reported_is_sampled_in_full) {
    assert_int_equal(count_taken((gml_sampling){.rival_ns = 5.1 * GML_MS}, 5 * GML_MS, 0), 11);
    assert_int_equal(count_taken((gml_sampling){.rival_ns = 1.1 * GML_MS}, GML_MS, 0.008), 50);
}

RUN_TESTS(cmocka_unit_test(a_steady_case_fills_12_ms_within_its_bounds),
          cmocka_unit_test(a_wide_interval_is_sampled_until_the_time_or_the_count_runs_out),
          cmocka_unit_test(a_beaten_take_stops_after_its_first_batch),
          cmocka_unit_test(a_take_that_will_be_reported_is_sampled_in_full))
