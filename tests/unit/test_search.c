/* Spaces and searches, without a device. */
#include "base/numbers.h"
#include "run/tuning/search.h"
#include "unit.h"

#include <stdlib.h>

static gml_arena arena;
static gml_error error;

/* The names a, b and c, each from 0 to below `count`. */
static gml_space_view *make_view(size_t count, const char *where) {
    static const char *const names[] = {"a", "b", "c"};
    gml_search_space *space = gml_arena_allocate(&arena, 1, sizeof *space);
    gml_planned_case planned = {.space = space};
    for (size_t i = 0; i < GML_COUNT(names); i++) {
        gml_axis *axis = GML_APPEND(&arena, space->axes, space->axis_count);
        axis->name = GML_APPEND(&arena, planned.point.axes.items, planned.point.axes.count)->name = names[i];
        for (size_t value = 0; value < count; value++)
            GML_APPEND(&arena, axis->values, axis->count)->number = (double)value;
    }
    space->where[0] = gml_expression_parse(&arena, where);
    assert_true(gml_space_finish(&arena, space, &error));
    return gml_space_view_create(&arena, &planned, NULL);
}

TEST(cutting_by_clauses_lists_what_testing_each_configuration_would) {
    static const char *const conditions[] = {"c > 2 && a != b",
                                             "a == 1 && b == 2 || c == 3",
                                             "(a == 1 || b == 2) && c < 2",
                                             "c != 0 && a != 0 && 6 / a > b",
                                             "!(a > 1 && b > 1) && max(a && b, c) > 0",
                                             "'&&' != 'x' && a < c"};
    for (size_t i = 0; i < GML_COUNT(conditions); i++) {
        gml_space_view *view = make_view(5, conditions[i]);
        const gml_configurations all = gml_space_list(view, 125, UINT64_MAX);
        size_t count = 0;
        for (uint64_t configuration = 0; configuration < 125; configuration++)
            if (gml_space_allows(view, configuration, &error)) {
                assert_string_equal(error.text, "");
                assert_int_equal(all.items[count++], configuration);
            }
        assert_true(all.is_whole && count > 0 && count < 125);
        assert_int_equal(all.count, count);
        free(all.items);
    }
    gml_arena_free(&arena);
}

TEST(a_draw_finds_one_in_a_million_among_a_billion) {
    gml_space_view *view = make_view(1000, "c == 999 - b && a == b");
    uint64_t sum = 0;
    for (uint32_t seed = 0; seed < 100; seed++) {
        uint64_t drawn = 0;
        assert_true(gml_space_draw(view, seed, &drawn));
        assert_int_equal(drawn, drawn / 1000000 * 1000999 + 999);
        sum += drawn / 1000000;
    }
    assert_in_range(sum / 100, 400, 600);
    gml_arena_free(&arena);
}

typedef struct bowl {
    size_t left;
    double best_ns;
    uint64_t order; /* a hash of the trials */
} bowl;

static bool measure_bowl(void *context, gml_trial *trial) {
    bowl *job = context;
    assert_true(trial && trial->ns == 0);
    const uint32_t digits[] = {(uint32_t)trial->configuration / 1000000, (uint32_t)trial->configuration / 1000 % 1000,
                               (uint32_t)trial->configuration % 1000};
    trial->ns = 100 + fabs(digits[0] - 123.0) + fabs(digits[1] - 456.0) + fabs(digits[2] - 789.0);
    job->best_ns = fmin(job->best_ns, trial->ns);
    job->order = GML_HASH(job->order, trial->configuration);
    return --job->left;
}

static bowl search_bowl(gml_strategy strategy, uint32_t seed) {
    bowl job = {600, INFINITY};
    gml_search search;
    gml_search_start(&search, &(gml_search_desc){make_view(1000, "a != b"), seed, .listing_effort = 1000});
    gml_search_run(&search, strategy, &(gml_search_calls){NULL, measure_bowl, &job, 16});
    gml_search_free(&search);
    gml_arena_free(&arena);
    return job;
}

TEST(the_guided_strategy_finds_the_bottom_of_a_bowl_of_a_billion_points) {
    for (uint32_t seed = 1; seed <= 5; seed++) {
        const double best_ns = search_bowl(gml_guided_strategy, seed).best_ns;
        assert_true(best_ns <= 110 && best_ns < search_bowl(gml_random_strategy, seed).best_ns);
    }
}

TEST(the_seed_decides_a_search) {
    assert_int_equal(search_bowl(gml_guided_strategy, 1).order, search_bowl(gml_guided_strategy, 1).order);
    assert_int_not_equal(search_bowl(gml_guided_strategy, 1).order, search_bowl(gml_guided_strategy, 2).order);
}

RUN_TESTS(cmocka_unit_test(cutting_by_clauses_lists_what_testing_each_configuration_would),
          cmocka_unit_test(a_draw_finds_one_in_a_million_among_a_billion),
          cmocka_unit_test(the_guided_strategy_finds_the_bottom_of_a_bowl_of_a_billion_points),
          cmocka_unit_test(the_seed_decides_a_search))
