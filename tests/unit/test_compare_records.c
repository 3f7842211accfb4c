/* Layouts, integers, NaN and unwritten elements. */
#include "outputs.h"

#define COUNT 3000
#define ROOM (32 * COUNT)

/* An output after each of two runs. */
typedef struct runs {
    gml_record_layout layout;
    uint32_t words[2][ROOM / 4];
    gml_records records;
} runs;

static runs got, want;
static const gml_output_rules strict = {{"z"}};
static const gml_output_rules partial = {{"z"}, .partial = true};

static void poison(runs *output, gml_record_layout layout) {
    output->layout = layout;
    for (size_t i = 0; i < ROOM / 4; i++) {
        output->words[0][i] = GML_POISON;
        output->words[1][i] = GML_SECOND_POISON;
    }
    output->records = (gml_records){&output->layout, {output->words[0]}, layout.count, {output->words[1]}};
}

static void store(runs *output, uint32_t f, size_t index, uint32_t component, double value) {
    const gml_field_layout *field = &output->layout.fields[f];
    size_t at = gml_field_offset(field, index) + component * gml_type_bytes(field->type);
    for (int run = 0; run < 2; run++)
        gml_scalar_write(field->type, value, (char *)output->words[run] + at);
}

static void write_range(runs *output, gml_type type, size_t first, size_t end) {
    poison(output, plain_layout(type, 1, COUNT));
    for (size_t i = first; i < end; i++)
        store(output, 0, i, 0, (double)(i % 100));
}

TEST(the_poisons_are_nans_that_differ_in_every_byte) {
    uint32_t poisons[2][2] = {{GML_POISON, GML_POISON}, {GML_SECOND_POISON, GML_SECOND_POISON}};
    for (int i = 0; i < 4; i++) {
        assert_int_not_equal(poisons[0][0] >> 8 * i & 255, poisons[1][0] >> 8 * i & 255);
        assert_true(isnan(gml_scalar_read(GML_F16, (uint16_t *)poisons[1] + i)));
    }
    assert_true(isnan(gml_scalar_read(GML_F32, poisons[1])) && isnan(gml_scalar_read(GML_F64, poisons[1])));
}

TEST(an_unwritten_element_fails_in_every_type) {
    for (gml_type type = 0; type < GML_TYPE_COUNT; type++) {
        write_range(&got, type, 0, COUNT);
        assert_true(judge(&strict, &got.records, NULL, false).passes);
        write_range(&got, type, 0, COUNT - 33);
        verdict result = judge(&strict, &got.records, NULL, false);
        ASSERT_SAYS(result.error, "z[2967] is unwritten (33 of 3000 elements, 1.1%)");
        ASSERT_SAYS(result.error, "\"partial\"");
        assert_true(judge(&partial, &got.records, NULL, false).passes);
        got.records.count = COUNT - 33;
        assert_true(judge(&strict, &got.records, NULL, false).passes);
        write_range(&got, type, 0, 0);
        result = judge(&partial, &got.records, NULL, false);
        ASSERT_SAYS(result.error, "nothing was written to z");
        ASSERT_SAYS(result.error, "\"init\"");
    }
}

TEST(bytes_that_look_like_poison_are_written) {
    poison(&got, plain_layout(GML_U8, 1, COUNT));
    memcpy(got.words[1], got.words[0], COUNT);
    assert_true(judge(&strict, &got.records, NULL, false).passes);
}

TEST(partial_outputs_must_write_the_same_elements) {
    for (gml_type type = 0; type < GML_TYPE_COUNT; type++)
        for (int unordered = 0; unordered < 2; unordered++) {
            gml_output_rules rules = partial;
            rules.unordered = unordered;
            write_range(&got, type, 1, COUNT - 1);
            write_range(&want, type, 1, COUNT - 1);
            assert_true(judge(&rules, &got.records, &want.records, false).passes);
            write_range(&want, type, 1, COUNT);
            verdict result = judge(&rules, &got.records, &want.records, false);
            ASSERT_SAYS(result.error, unordered ? "2998 written elements, expected 2999" : "z[2999] is unwritten, but");
            assert_false(judge(&rules, &want.records, &got.records, false).passes);
            write_range(&want, type, 0, COUNT);
            want.records.second_run[0] = NULL;
            assert_true(judge(&rules, &got.records, &want.records, true).passes);
            store(&got, 0, 5, 0, 120);
            assert_false(judge(&rules, &got.records, &want.records, true).passes);
        }
}

TEST(a_sum_onto_the_poison_asks_for_an_init) {
    poison(&got, plain_layout(GML_U32, 1, COUNT));
    for (uint32_t i = 0; i < COUNT; i++)
        for (int run = 0; run < 2; run++)
            got.words[run][i] += i + 1;
    verdict result = judge(&partial, &got.records, NULL, false);
    ASSERT_SAYS(result.error, "z[0] depends on what it held before the run");
    ASSERT_SAYS(result.error, "\"init\"");
    for (uint32_t i = 1; i < COUNT; i++) /* as after atomics in another order */
        got.words[1][i] = got.words[0][COUNT - i];
    assert_true(judge(&strict, &got.records, NULL, false).passes);
}

TEST(nan_needs_an_expect_or_a_key) {
    static const gml_type types[] = {GML_F16, GML_F32, GML_F64};
    const gml_output_rules allowing = {{"z"}, {{.allow_nan = true}}};
    for (size_t t = 0; t < GML_COUNT(types); t++) {
        write_range(&got, types[t], 0, COUNT);
        write_range(&want, types[t], 0, COUNT);
        size_t bytes = gml_type_bytes(types[t]);
        for (int run = 0; run < 2; run++)
            memset((char *)got.words[run] + 2000 * bytes, 0xff, bytes);
        verdict result = judge(&strict, &got.records, NULL, false);
        ASSERT_SAYS(result.error, "z[2000] is NaN");
        ASSERT_SAYS(result.error, "\"allow_nan\"");
        assert_true(judge(&allowing, &got.records, NULL, false).passes);
        assert_false(judge(&allowing, &got.records, &want.records, false).passes);
        assert_false(judge(&strict, &got.records, &want.records, true).passes);
        for (int run = 0; run < 2; run++) { /* another NaN */
            memset((char *)want.words[run] + 2000 * bytes, 0xfe, bytes);
            ((uint8_t *)want.words[run])[2001 * bytes - 1] = 0x7f;
        }
        assert_true(judge(&strict, &got.records, &want.records, true).passes);
        assert_true(judge(&allowing, &got.records, &want.records, false).passes);
        assert_false(judge(&strict, &got.records, &want.records, false).passes);
    }
}

/* A padded vec3 and a u16: in a struct, and in blocks of 8. */
static void write_both_layouts(void) {
    poison(&got, (gml_record_layout){COUNT, 2, 1, {{0, 0, 1, 16, 0, GML_F32, 3}, {12, 0, 1, 16, 0, GML_U16, 1}}});
    poison(&want, (gml_record_layout){COUNT, 2, 1, {{0, 16, 8, 144, 0, GML_F32, 3}, {128, 2, 8, 144, 0, GML_U16, 1}}});
    for (size_t i = 0; i < COUNT; i++)
        for (uint32_t k = 0; k < 4; k++) {
            store(&got, k / 3, i, k % 3, (double)(4 * i + k));
            store(&want, k / 3, i, k % 3, (double)(4 * i + k));
        }
}

TEST(layouts_and_padding_do_not_count) {
    gml_output_rules rules = {{"p.position", "p.id"}};
    write_both_layouts();
    assert_true(judge(&rules, &got.records, &want.records, false).passes);
    assert_true(judge(&rules, &want.records, &got.records, false).passes);
    float *positions = gml_records_unpack(&want.records, 0);
    assert_true(positions[3 * 2999 + 2] == 4 * 2999 + 2);
    free(positions);
    store(&got, 1, 2999, 0, 1);
    ASSERT_SAYS(judge(&rules, &got.records, &want.records, false).error, "p.id[2999] is 1, expected 11999; 1 value(s)");
}

TEST(fields_and_channels_can_be_left_out) {
    for (int unordered = 0; unordered < 2; unordered++) {
        gml_output_rules rules = {{"p.position", "p.id"}, .unordered = unordered};
        write_both_layouts();
        store(&got, 1, 5, 0, 1);
        store(&got, 0, 6, 2, NAN);
        got.words[0][4 * 7 + 2] = GML_POISON;
        got.words[1][4 * 7 + 2] = GML_SECOND_POISON;
        verdict result = judge(&rules, &got.records, &want.records, false);
        ASSERT_SAYS(result.error, "p.position[7].z is unwritten");
        ASSERT_SAYS(result.error, "\"ignore_channels\"");
        rules.fields[0].ignored_components = 4;
        result = judge(&rules, &got.records, &want.records, false);
        ASSERT_SAYS(result.error, "p.id[");
        ASSERT_SAYS(result.error, "\"check\": false");
        rules.fields[1].ignored_components = UINT16_MAX;
        assert_true(judge(&rules, &got.records, &want.records, false).passes);
    }
}

static verdict judge_integer(gml_field_rules rules, gml_type type, uint64_t value, uint64_t wanted) {
    return judge_vectors((gml_output_rules){.fields = {rules}}, type, 1, &value, &wanted, 1);
}

TEST(integers_are_exact_at_64_bits) {
    gml_field_rules exact = {0};
    gml_field_rules one = {1, .kind = GML_TOLERANCE_SCALED};
    gml_field_rules tenth = {.atol = 1, .rtol = 0.1, .kind = GML_TOLERANCE_NUMPY};
    ASSERT_SAYS(
        judge_integer(exact, GML_U64, UINT64_MAX, UINT64_MAX - 1).error,
        "z[0] is 18446744073709551615, expected 18446744073709551614; 1 value(s) differ, and the largest error is 1");
    assert_true(judge_integer(one, GML_U64, UINT64_MAX, UINT64_MAX - 1).passes);
    assert_false(judge_integer(one, GML_U64, UINT64_MAX, UINT64_MAX - 2).passes);
    assert_false(judge_integer(one, GML_U64, UINT64_MAX, 0).passes);
    assert_true(judge_integer(one, GML_I64, UINT64_MAX, 0).passes);
    assert_true(judge_integer(one, GML_I8, 0xff, 0).passes);
    assert_false(judge_integer(one, GML_I8, 0x80, 0x7f).passes);
    assert_true(judge_integer(tenth, GML_I32, (uint32_t)-111, (uint32_t)-100).passes);
    assert_false(judge_integer(tenth, GML_I32, (uint32_t)-112, (uint32_t)-100).passes);
    verdict result = judge_integer(one, GML_I64, 1ULL << 63, INT64_MAX);
    ASSERT_SAYS(result.error, "z[0] is -9223372036854775808, expected 9223372036854775807");
    one.tolerance = advised(&result, "tolerance");
    assert_true(judge_integer(one, GML_I64, 1ULL << 63, INT64_MAX).passes);
}

RUN_TESTS(cmocka_unit_test(the_poisons_are_nans_that_differ_in_every_byte),
          cmocka_unit_test(an_unwritten_element_fails_in_every_type),
          cmocka_unit_test(bytes_that_look_like_poison_are_written),
          cmocka_unit_test(partial_outputs_must_write_the_same_elements),
          cmocka_unit_test(a_sum_onto_the_poison_asks_for_an_init), cmocka_unit_test(nan_needs_an_expect_or_a_key),
          cmocka_unit_test(layouts_and_padding_do_not_count), cmocka_unit_test(fields_and_channels_can_be_left_out),
          cmocka_unit_test(integers_are_exact_at_64_bits))
