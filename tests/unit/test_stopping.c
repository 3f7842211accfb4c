#include "base/numbers.h"
#include "timing/stopping.h"
#include "unit.h"

typedef struct taken {
    size_t samples, rounds;
} taken;

/* Samples until no more are wanted. The batches alternate between `ns` and `ns` times 1 + `spread`. */
static taken take_all(gml_stopping_rule rule, double ns, double spread) {
    gml_samples samples = {0};
    for (size_t wanted = 0; (wanted = gml_next_batch_size(rule, &samples, ns, 0)) > 0; samples.run_ns = ns) {
        double batch[32];
        assert_true(wanted <= GML_COUNT(batch));
        for (size_t i = 0; i < wanted; i++)
            batch[i] = ns * (1 + spread * (double)(samples.batch_count % 2));
        gml_samples_add(&samples, (uint32_t)samples.batch_count, batch, wanted);
    }
    const taken all = {samples.count, samples.batch_count};
    gml_samples_clear(&samples);
    return all;
}

TEST(a_steady_case_takes_six_rounds_however_long_it_is) {
    const double times_and_samples[][2] = {{0.01, 96}, {0.25, 24}, {5, 6}, {900, 6}};
    for (size_t i = 0; i < GML_COUNT(times_and_samples); i++) {
        taken all = take_all(gml_usual_stopping(0), times_and_samples[i][0] * GML_MS, 0);
        assert_int_equal(all.rounds, 6);
        assert_int_equal(all.samples, times_and_samples[i][1]);
    }
}

TEST(a_wide_interval_is_sampled_until_the_time_or_the_rounds_run_out) {
    assert_int_equal(take_all(gml_usual_stopping(0), GML_MS, 0.010).rounds, 6);
    assert_int_equal(take_all(gml_usual_stopping(0), GML_MS, 0.014).rounds, 12);
    assert_int_equal(take_all(gml_usual_stopping(0), 3 * GML_MS, 0.014).rounds, 10);
}

TEST(iterations_are_exact_and_spread_over_the_rounds) {
    const size_t iterations_and_rounds[][2] = {{1, 1}, {5, 5}, {6, 6}, {7, 6}, {100, 6}};
    for (size_t i = 0; i < GML_COUNT(iterations_and_rounds); i++) {
        taken all = take_all(gml_usual_stopping((uint32_t)iterations_and_rounds[i][0]), GML_MS, 0.5);
        assert_int_equal(all.samples, iterations_and_rounds[i][0]);
        assert_int_equal(all.rounds, iterations_and_rounds[i][1]);
    }
}

TEST(a_thorough_comparison_fills_its_budget_even_if_it_is_steady) {
    assert_int_equal(take_all(gml_thorough_stopping(0, 100 * GML_MS), 4 * GML_MS, 0).rounds, 25);
    assert_int_equal(take_all(gml_thorough_stopping(0, 100 * GML_MS), 50 * GML_MS, 0).rounds, 12);
}

RUN_TESTS(cmocka_unit_test(a_steady_case_takes_six_rounds_however_long_it_is),
          cmocka_unit_test(a_wide_interval_is_sampled_until_the_time_or_the_rounds_run_out),
          cmocka_unit_test(iterations_are_exact_and_spread_over_the_rounds),
          cmocka_unit_test(a_thorough_comparison_fills_its_budget_even_if_it_is_steady))
