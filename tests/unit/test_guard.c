#include "timing/guard.h"
#include "unit.h"

/* A GPU whose clock climbs only under unbroken load, and rests on false plateaus on the way. */
typedef struct simulation {
    double loaded_ns, top_mhz, memory_slowdown;
    double sample_ns, next_reading_error, every_reading_error;
    unsigned takes;
} simulation;

static gml_clocks read_clocks(const simulation *gpu) {
    double mhz = gpu->top_mhz;
    if (gpu->loaded_ns < 0.45e9)
        mhz = gpu->loaded_ns < 0.2e9 ? 345 : 630;
    return (gml_clocks){1980 / mhz * 50e3, 90e3 * (gpu->loaded_ns < 0.6e9 ? gpu->memory_slowdown : 1)};
}

static bool take(void *context, gml_clocks around[2]) {
    simulation *gpu = context;
    around[0] = around[1] = read_clocks(gpu);
    around[1].canary_ns *= 1 + gpu->next_reading_error;
    gpu->next_reading_error = gpu->every_reading_error;
    gpu->sample_ns = 20 * around[0].canary_ns;
    gpu->takes++;
    return true;
}

static bool load(void *context, double ns, gml_clocks *after) {
    simulation *gpu = context;
    gpu->loaded_ns += ns;
    *after = read_clocks(gpu);
    return true;
}

static bool accepted(gml_guard *guard, simulation *gpu) {
    gml_clocks clocks;
    bool steady = false;
    gpu->takes = 0;
    assert_true(gml_guard_take(guard, &(gml_guard_calls){take, load, gpu}, &clocks, &steady));
    return steady;
}

TEST(a_steady_plateau_is_not_believed) {
    gml_guard guard = {{50e3, 90e3}};
    simulation gpu = {.top_mhz = 1980, .memory_slowdown = 1};
    assert_true(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 2);
    ASSERT_NEAR(gpu.sample_ns, 1e6);
}

TEST(a_low_memory_clock_is_noticed_too) {
    gml_guard guard = {{50e3, 90e3}};
    simulation gpu = {.loaded_ns = 0.5e9, .top_mhz = 1980, .memory_slowdown = 1.07};
    assert_true(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 2);
}

TEST(within_three_percent_nothing_is_retaken) {
    gml_guard guard = {{50e3, 90e3}};
    simulation gpu = {.loaded_ns = 1e9, .top_mhz = 1980 / 1.029};
    assert_true(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 1);
}

TEST(a_clock_that_stays_low_is_waited_for_once_and_becomes_the_reference) {
    gml_guard guard = {{50e3, 90e3}};
    simulation gpu = {.loaded_ns = 1e9, .top_mhz = 1980 * 0.96};
    assert_true(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 2);
    ASSERT_NEAR(gpu.loaded_ns, 1.7e9);
    ASSERT_NEAR(guard.drop, 0.04);
    assert_true(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 1);
    ASSERT_NEAR(gpu.loaded_ns, 1.7e9);

    gpu.loaded_ns = 0; /* it has idled, and must climb back to its new level */
    assert_true(accepted(&guard, &gpu));
    ASSERT_NEAR(gpu.sample_ns, 1e6 / 0.96);
}

TEST(a_clock_that_changes_inside_every_batch_is_flagged_after_three_retakes) {
    gml_guard guard = {{50e3, 90e3}};
    simulation gpu = {.loaded_ns = 1e9, .top_mhz = 1980, .next_reading_error = 0.031, .every_reading_error = 0.031};
    assert_false(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 4);
    assert_true(gpu.loaded_ns < 1.1e9);
}

TEST(a_better_reference_outdates_earlier_batches) {
    gml_guard guard = {{0}};
    simulation gpu = {.loaded_ns = 0.3e9, .top_mhz = 1980, .memory_slowdown = 1};
    gml_clocks on_the_plateau = read_clocks(&gpu);
    assert_true(accepted(&guard, &gpu));
    gpu.loaded_ns = 1e9;
    assert_true(accepted(&guard, &gpu));
    assert_true(gml_guard_has_outrun(&guard, on_the_plateau));
}

TEST(one_short_reading_condemns_only_its_own_batch) {
    gml_guard guard = {{50e3, 90e3}};
    simulation gpu = {.loaded_ns = 1e9, .top_mhz = 1980, .memory_slowdown = 1, .next_reading_error = -0.05};
    assert_true(accepted(&guard, &gpu));
    assert_int_equal(gpu.takes, 2);
    ASSERT_NEAR(guard.fastest.canary_ns, 50e3);
}

TEST(a_new_run_has_a_drop_only_if_the_clock_is_still_down) {
    gml_guard guard = {{50e3, 90e3}, .settled = {62.5e3, 90e3}, .drop = 0.5};
    gml_guard_begin_run(&guard, (gml_clocks){62e3, 90e3});
    ASSERT_NEAR(guard.drop, 0.2);
    gml_guard_begin_run(&guard, (gml_clocks){50.5e3, 90e3});
    assert_true(guard.drop == 0 && guard.settled.canary_ns == 0);
}

RUN_TESTS(cmocka_unit_test(a_new_run_has_a_drop_only_if_the_clock_is_still_down),
          cmocka_unit_test(one_short_reading_condemns_only_its_own_batch),
          cmocka_unit_test(a_steady_plateau_is_not_believed), cmocka_unit_test(a_low_memory_clock_is_noticed_too),
          cmocka_unit_test(within_three_percent_nothing_is_retaken),
          cmocka_unit_test(a_clock_that_stays_low_is_waited_for_once_and_becomes_the_reference),
          cmocka_unit_test(a_clock_that_changes_inside_every_batch_is_flagged_after_three_retakes),
          cmocka_unit_test(a_better_reference_outdates_earlier_batches))
