#include "base/numbers.h"
#include "base/random.h"
#include "manifest/expression.h"
#include "unit.h"

#include <string.h>

static gml_param axes[] = {{"n", {.number = 10}}, {"mode", {.text = "fast"}}};
static const gml_point point = {.axes = {axes, GML_COUNT(axes)}};

TEST(sizes_parse) {
    const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {{"1G", GML_GIB},          {"1g", GML_GIB}, {"1GiB", GML_GIB},
                 {"1.5G", 1536 * GML_MIB}, {"4096", 4096},  {"64 kb", 65536}};
    gml_error error;
    uint64_t bytes = 0;
    for (size_t i = 0; i < GML_COUNT(sizes); i++) {
        assert_true(gml_parse_size(sizes[i].text, &bytes, &error));
        assert_int_equal(bytes, sizes[i].bytes);
    }
    const char *const bad[] = {"", "-1", "0", "12Q", "G", "nan", "inf", "0x10", "1.5", "1,5G", "1e30", "1GG"};
    for (size_t i = 0; i < GML_COUNT(bad); i++)
        assert_false(gml_parse_size(bad[i], &bytes, &error));
}

TEST(expressions_evaluate) {
    const struct {
        const char *text;
        double value;
    } cases[] = {{"1 + 2 * n", 21},
                 {"(1 + 2) * n", 30},
                 {"n - 3 - 2", 5},
                 {"n / 4", 2.5},
                 {"-n % 4", -2},
                 {"ceil_div(n, 4)", 3},
                 {"min(n, 3) + max(n, 3)", 13},
                 {"log2(8)", 3},
                 {".5 * n", 5},
                 {"n <= 10 && n > 9", 1},
                 {"1 || 0 && 0", 1},
                 {"mode == 'fast'", 1},
                 {"!(mode != 'slow')", 0}};
    for (size_t i = 0; i < GML_COUNT(cases); i++) {
        gml_error error;
        double value = 0;
        assert_true(gml_evaluate(cases[i].text, &point, &value, &error));
        ASSERT_NEAR(value, cases[i].value);
    }
}

TEST(expression_errors_name_the_cause) {
    const char *const cases[][2] = {
        {"n / (n - 10)", "in \"n / (n - 10)\": division by zero"},
        {"mdoe", "in \"mdoe\": unknown name 'mdoe'; did you mean 'mode'?"},
        {"mode + 1", "in \"mode + 1\": 'fast' is not a number"},
        {"min(n", "in \"min(n\": expected ',' at the end"},
        {"n n", "in \"n n\": expected an operator at 'n'"},
        {"width", "in \"width\": unknown name 'width'"},
        {"2,5", "in \"2,5\": expected an operator at ',5'; write numbers as 2.5 and 1000, without a comma"},
        {"log2(0)", "in \"log2(0)\": the result is not a finite number"}};
    for (size_t i = 0; i < GML_COUNT(cases); i++) {
        gml_error error;
        double value = 0;
        assert_false(gml_evaluate(cases[i][0], &point, &value, &error));
        assert_string_equal(error.text, cases[i][1]);
    }
}

TEST(any_text_gives_a_finite_number_or_a_message) {
    const char *const tokens[] = {"n", "mode", "0", "1e308", "(",  ")", "'",    ",",     "-",   "!",
                                  "*", "/",    "<", "==",    "&&", " ", "min(", "log2(", "\xff"};
    unsigned evaluated = 0;
    for (uint32_t seed = 0; seed < 20000; seed++) {
        gml_label text = {""};
        for (uint32_t i = 0; i <= seed % 9; i++)
            text = gml_label_format("%s%s", text.text, tokens[gml_random_bits(16 * seed, i) % GML_COUNT(tokens)]);
        gml_error error = {{0}};
        double value = NAN;
        bool ok = gml_evaluate(text.text, &point, &value, &error);
        assert_true(ok ? isfinite(value) : strlen(error.text) > strlen(text.text));
        evaluated += ok;
    }
    assert_true(evaluated > 100);
}

RUN_TESTS(cmocka_unit_test(sizes_parse), cmocka_unit_test(expressions_evaluate),
          cmocka_unit_test(expression_errors_name_the_cause),
          cmocka_unit_test(any_text_gives_a_finite_number_or_a_message))
