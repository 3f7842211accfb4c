/* An unordered output passes exactly when some matching of its records does. */
#include "outputs.h"

#define FEW 60
#define MANY 40000

static const gml_output_rules unordered = {.unordered = true};
static float got[MANY][2], want[MANY][2];

/* The textbook search, over every pair. */
static bool finds_partner(size_t row, size_t count, bool *seen, int *owners) {
    for (size_t i = 0; i < count; i++) {
        if (seen[i] || fabsf(got[row][0] - want[i][0]) > 1 || fabsf(got[row][1] - want[i][1]) > 1)
            continue;
        seen[i] = true;
        if (owners[i] < 0 || finds_partner(owners[i], count, seen, owners)) {
            owners[i] = (int)row;
            return true;
        }
    }
    return false;
}

TEST(the_verdict_is_that_of_an_exhaustive_search) {
    const gml_output_rules rules = {.fields = {{.atol = 1, .kind = GML_TOLERANCE_NUMPY}}, .unordered = true};
    int passes = 0;
    for (uint32_t seed = 0; seed < 1000; seed++) {
        uint32_t state = gml_mix(seed);
        size_t count = 1 + seed % FEW;
        for (size_t i = 0; i < count; i++)
            for (int k = 0; k < 2; k++) {
                want[i][k] = (float)floor(uniform(&state) * (8 + seed % 23)) / 4;
                got[count - 1 - i][k] = want[i][k] + (float)round((uniform(&state) - 0.5) * (8 + seed % 4)) / 4;
            }
        int owners[FEW];
        memset(owners, -1, sizeof owners);
        bool exists = true;
        for (size_t row = 0; exists && row < count; row++)
            exists = finds_partner(row, count, (bool[FEW]){0}, owners);
        verdict result = judge_vectors(rules, GML_F32, 2, got, want, count);
        assert_int_equal(result.passes, exists);
        assert_true(!exists || result.largest_error <= 1);
        passes += exists;
    }
    assert_in_range(passes, 200, 800);
}

/* Spread out, all nearly equal, nearly equal in one column, in two clusters, and a dense band. */
static double draw(int kind, int column, uint32_t *state) {
    switch (kind) {
    case 0: return normal(state);
    case 1: return 1;
    case 2: return column ? uniform(state) : 1;
    case 3: return uniform(state) < 0.5 ? 1 : 2;
    default: return 1 + 0.01 * uniform(state);
    }
}

TEST(many_near_ties_pass_and_one_wrong_record_among_them_fails) {
    for (int kind = 0; kind < 5; kind++) {
        uint32_t state = gml_mix(kind);
        for (size_t i = 0; i < MANY; i++)
            for (int k = 0; k < 2; k++) {
                double value = draw(kind, k, &state);
                want[i][k] = (float)(value * (1 + 1e-6 * uniform(&state)));
                got[i * 7 % MANY][k] = (float)(value * (1 + 1e-6 * uniform(&state)));
            }
        assert_true(judge_vectors(unordered, GML_F32, 2, got, want, MANY).passes);
        got[5][1] += 5;
        verdict result = judge_vectors(unordered, GML_F32, 2, got, want, MANY);
        ASSERT_SAYS(result.error, "once sorted, z[");
        gml_output_rules rules = unordered;
        rules.fields[0] = (gml_field_rules){.atol = advised(&result, "atol"), .kind = GML_TOLERANCE_NUMPY};
        assert_true(judge_vectors(rules, GML_F32, 2, got, want, MANY).passes);
    }
}

TEST(a_record_counts_as_often_as_it_occurs) {
    ASSERT_SAYS(judge_vectors(unordered, GML_I32, 1, (int[]){2, -1, 2}, (int[]){-1, -1, 2}, 3).error,
                "once sorted, z[1] is 2, expected -1");
    assert_true(judge_vectors(unordered, GML_I32, 1, (int[]){2, -1, -1}, (int[]){-1, -1, 2}, 3).passes);
    assert_false(judge_vectors(unordered, GML_U32, 2, (int[]){1, 4, 3, 2}, (int[]){1, 2, 3, 4}, 2).passes);
    assert_true(
        judge_vectors(unordered, GML_F32, 1, (float[]){NAN, -0.0F, INFINITY}, (float[]){INFINITY, -NAN, 0}, 3).passes);
    assert_true(judge_vectors(unordered, GML_F32, 1, got, want, 0).passes);
}

TEST(a_permutation_of_many_integers_passes) {
    static uint64_t keys[2][MANY];
    for (uint32_t i = 0; i < MANY; i++)
        keys[0][i] = keys[1][i * 7 % MANY] = (uint64_t)gml_mix(i) << (i % 33) >> (i % 3 ? 40 : 0);
    assert_true(judge_vectors(unordered, GML_U64, 1, keys[0], keys[1], MANY).passes);
    keys[0][33 * 3 - 3] ^= 1;
    assert_false(judge_vectors(unordered, GML_U64, 1, keys[0], keys[1], MANY).passes);
}

RUN_TESTS(cmocka_unit_test(the_verdict_is_that_of_an_exhaustive_search),
          cmocka_unit_test(many_near_ties_pass_and_one_wrong_record_among_them_fails),
          cmocka_unit_test(a_record_counts_as_often_as_it_occurs),
          cmocka_unit_test(a_permutation_of_many_integers_passes))
