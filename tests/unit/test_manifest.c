/* Exact arithmetic, bound expressions, and the files that a manifest reads. */
#include "base/file.h"
#include "build_info.h"
#include "manifest/custom/custom.h"
#include "manifest/plan.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static gml_arena arena;
static gml_error error;

/* Of any length up to 64 bits. */
static unsigned long long random_integer(void) {
    static uint32_t drawn;
    uint64_t bits = (uint64_t)gml_random_bits(1, drawn) << 32 | gml_random_bits(2, drawn);
    return bits >> gml_random_bits(3, drawn++) % 64 * (bits & 1);
}

static void assert_gives(gml_label text, unsigned long long want) {
    gml_value value;
    uint64_t got = 0;
    if (!gml_expression_number(gml_expression_parse(&arena, text.text), (gml_scope){0}, &value, &error) ||
        !gml_value_store(value, GML_U64, &got, &error) || got != want)
        fail_msg("%s gives %llu, not %llu: %s", text.text, (unsigned long long)got, want, error.text);
    assert_string_equal(gml_value_label(value).text, gml_label_format("%llu", want).text);
    gml_arena_free(&arena);
}

TEST(whole_numbers_are_worked_out_as_64_bit_integers_are) {
    for (int i = 0; i < 3000; i++) {
        unsigned long long a = random_integer();
        unsigned long long b = random_integer() | 1;
        unsigned long long word = (uint32_t)random_integer();
        assert_gives(gml_label_format("0x%llx", a), a);
        assert_gives(gml_label_format("(%llu + %llu) %% pow(2, 64)", a, b), a + b);
        assert_gives(gml_label_format("(pow(2, 64) + %llu - %llu) %% pow(2, 64)", a, b), a - b);
        assert_gives(gml_label_format("%llu * %llu %% pow(2, 64)", a, word), a * word);
        assert_gives(gml_label_format("-(-%llu %% %llu)", a, b), a % b);
        assert_gives(gml_label_format("%llu / %llu", a - a % b, b), a / b);
        assert_gives(gml_label_format("ceil_div(%llu, %llu)", a, b), a / b + (a % b != 0));
        assert_gives(gml_label_format("-ceil_div(-%llu, %llu)", a, b), a / b);
        assert_gives(gml_label_format("max(%llu, %llu)", a, a ^ 1), a | 1);
        assert_gives(gml_label_format("%llu < %llu", a, a ^ 1), !(a & 1));
        assert_gives(gml_label_format("%llu == %llu", a, a ^ 1), 0);
    }
}

TEST(a_bound_expression_follows_its_values_and_skips_what_is_settled) {
    gml_param axes[] = {{"k"}};
    const gml_point point = {.axes = {axes, 1}};
    const gml_expression *where = gml_expression_parse(&arena, "k == 0 || 12 % k == 0 && (k < 12 || absent)");
    const gml_scope scope = {&point, .bound = gml_expression_bind(&arena, where, &point)};
    gml_value value;
    for (int k = 0; k < 12; k++) {
        axes[0].value.number = k;
        assert_true(gml_expression_number(where, scope, &value, &error));
        assert_int_equal(value.number, k == 0 || 12 % k == 0);
    }
    axes[0].value.number = 12;
    assert_false(gml_expression_number(where, scope, &value, &error));
    assert_non_null(strstr(error.text, "unknown name 'absent'"));
    gml_arena_free(&arena);
}

TEST(the_deepest_expression_fits_the_stack) {
    const char *text = "1";
    for (int depth = 1; depth < 64; depth++)
        text = gml_arena_format(&arena, "max(%d, %s)", depth, text);
    double value = 0;
    assert_true(gml_evaluate(text, &(gml_point){0}, &value, &error));
    assert_int_equal(value, 63);
    gml_arena_free(&arena);
}

static void plan_of(const char *experiment, gml_manifest *manifest, gml_plan *plan) {
    static const char *all[] = {"all"};
    static const gml_request request = {.experiments = {all, 1}};
    const char *text = gml_arena_format(&arena, "{'experiments': [{'id': 'x', 'workload': 'custom', %s}]}", experiment);
    for (char *quote = NULL; (quote = strchr(text, '\''));)
        *quote = '"';
    assert_true(gml_write_text("manifest-test.json", text, &error));
    assert_true(
        gml_manifest_load(manifest, "manifest-test.json", GML_SOURCE_DIR "/config/manifest.schema.json", &error));
    assert_true(gml_plan_build(plan, manifest, &request, (gml_plan_limits){GML_GIB}, &error));
}

static void release(gml_manifest *manifest, gml_plan *plan) {
    gml_arena_free(&plan->arena);
    gml_manifest_free(manifest);
    gml_arena_free(&arena);
}

TEST(a_plan_lists_each_file_that_it_reads_once) {
    gml_manifest manifest;
    gml_plan plan;
    plan_of("'axes': {'n': [1, 2]}, 'shader': 's', 'threads': 1, 'buffers': [{'name': 'z', 'type': 'u8', 'count': 1,"
            "'output': true, 'init': {'file': 'in'}, 'expect': {'file': 'want{2 * n}'}}], 'variants': [{'name': 'a'},"
            "{'name': 'b', 'passes': [{'passes': [{'preamble': 'pre'}]}]}]",
            &manifest, &plan);
    const char *const names[] = {"in", "pre", "want2", "want4", "manifest-test.json"};
    const gml_texts files = gml_plan_input_files(&arena, &plan, &manifest, NULL, false);
    assert_int_equal(files.count, GML_COUNT(names));
    for (size_t i = 0; i < files.count; i++) {
        size_t found = 0;
        for (size_t k = 0; k < files.count; k++)
            found += strcmp(gml_path_name(files.items[k]), names[i]) == 0;
        assert_int_equal(found, 1);
    }
    release(&manifest, &plan);
}

static gml_error read_array(const gml_array *array, char *out) {
    gml_error failure = {""};
    array->desc.make(&(gml_ingredients){array->desc.args.data, .error = &failure}, 0, array->desc.count, out);
    return failure;
}

TEST(a_file_that_changes_is_another_array_and_fails_the_old_one) {
    static const gml_device device = {.max_buffer_bytes = GML_GIB, .has_queue = {true}};
    gml_manifest manifest;
    gml_plan plan;
    plan_of(
        "'buffers': [{'name': 'z', 'type': 'u8', 'count': 3, 'output': true, 'init': {'file': 'manifest-test.bin'}}],"
        "'variants': [{'name': 'a', 'passes': [{'clear': 'z'}]}]",
        &manifest, &plan);
    gml_case *cases[3];
    for (size_t i = 0; i < GML_COUNT(cases); i++) {
        assert_true(i == 1 || gml_write_text("manifest-test.bin", i ? "new" : "old", &error));
        gml_describe_custom(cases[i] = gml_case_create(&plan.cases[0].point, &device, (gml_compiler){0}));
    }
    const gml_array *old = cases[0]->resources[0].data;
    assert_int_equal(old->key, cases[1]->resources[0].data->key);
    assert_int_not_equal(old->key, cases[2]->resources[0].data->key);
    char content[4] = "";
    assert_string_equal(read_array(old, content).text, "manifest-test.bin changed while it was in use");
    assert_string_equal(read_array(cases[2]->resources[0].data, content).text, "");
    assert_string_equal(content, "new");
    for (size_t i = 0; i < GML_COUNT(cases); i++)
        gml_case_destroy(cases[i]);
    release(&manifest, &plan);
}

RUN_TESTS(cmocka_unit_test(whole_numbers_are_worked_out_as_64_bit_integers_are),
          cmocka_unit_test(a_bound_expression_follows_its_values_and_skips_what_is_settled),
          cmocka_unit_test(the_deepest_expression_fits_the_stack),
          cmocka_unit_test(a_plan_lists_each_file_that_it_reads_once),
          cmocka_unit_test(a_file_that_changes_is_another_array_and_fails_the_old_one))
