/* Seeded random inputs, each judged by a round trip or by a second way to the answer. */
#include "base/file.h"
#include "base/random.h"
#include "build_info.h"
#include "manifest/custom/custom.h"
#include "manifest/expression.h"
#include "manifest/json_file.h"
#include "manifest/plan.h"
#include "shader/module.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gml_arena arena;
static gml_error error;

#define FORMAT(...) gml_arena_format(&arena, __VA_ARGS__)
#define ONE_OF(list) (list)[below(GML_COUNT(list))]

static uint32_t below(size_t end) {
    static uint32_t drawn;
    return gml_random_bits(1, drawn++) % (uint32_t)end;
}

static const char *write_file(const char *name, const void *data, size_t bytes) {
    const char *path = FORMAT("property-%s", name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    fclose(file);
    return path;
}

static const char *write_text(const char *name, const char *text) { return write_file(name, text, strlen(text)); }

typedef struct term {
    const char *text;
    double value;
    int binding; /* of its outermost operator */
} term;

static const char *bracketed_below(term t, int binding) {
    return t.binding < binding ? FORMAT("(%s)", t.text) : t.text;
}

/* A tree, written with the fewest brackets, and its value. */
static term random_term(int depth) {
    uint32_t number = below(9);
    if (!depth)
        return number ? (term){FORMAT("%g", number / 4.0), number / 4.0, 9} : (term){"n", 10, 9};
    term left = random_term((int)below((size_t)depth));
    term right = random_term((int)below((size_t)depth));
    double a = left.value;
    double b = right.value;
    const term whole[] = {{FORMAT("-%s", bracketed_below(left, 6)), -a, 6},
                          {FORMAT("!%s", bracketed_below(left, 6)), a == 0, 6},
                          {FORMAT("min(%s,%s)", left.text, right.text), GML_MIN(a, b), 9},
                          {FORMAT("max( %s, %s )", left.text, right.text), GML_MAX(a, b), 9}};
    const term joints[] = {{"/", b != 0 ? a / b : 0, 5},
                           {"%", b != 0 ? fmod(a, b) : 0, 5},
                           {"*", a * b, 5},
                           {"+", a + b, 4},
                           {"-", a - b, 4},
                           {"<", b > a, 3},
                           {">", a > b, 3},
                           {"<=", a <= b, 3},
                           {">=", a >= b, 3},
                           {"==", a == b, 3},
                           {"!=", a != b, 3},
                           {"&&", a != 0 && b != 0, 2},
                           {"||", a != 0 || b != 0, 1}};
    size_t divisions = b == 0 ? 2 : 0;
    term joint = joints[divisions + below(GML_COUNT(joints) - divisions)];
    joint.text = FORMAT("%s%s%s%s", bracketed_below(left, joint.binding), below(2) ? " " : "", joint.text,
                        bracketed_below(right, joint.binding + 1));
    return number < 2 ? ONE_OF(whole) : joint;
}

TEST(an_expression_has_the_value_of_its_tree) {
    const gml_point point = {.axes = {&(gml_param){"n", {.number = 10}}, 1}};
    for (int i = 0; i < 3000; i++) {
        term tree = random_term(6);
        double value = NAN;
        if (!gml_evaluate(tree.text, &point, &value, &error) || value != tree.value)
            fail_msg("%s gives %g, not %g", tree.text, value, tree.value);
        gml_arena_free(&arena);
    }
}

TEST(a_size_reads_back_in_any_spelling) {
    static const char *const units[][4] = {
        {"", "B", "b", " B"}, {"K", "k", " KiB", "kb"}, {"M", "m", "MiB", " MB"}, {"G", "g", "gib", " GB"}};
    for (int i = 0; i < 2000; i++) {
        uint32_t unit = below(GML_COUNT(units));
        uint64_t quarters = unit ? 1 + below(4096) : 4 * (1 + (uint64_t)below(1 << 30));
        uint64_t bytes = 0;
        assert_true(gml_parse_size(gml_label_format("%.15g%s", (double)quarters / 4, ONE_OF(units[unit])).text, &bytes,
                                   &error));
        assert_int_equal(bytes, (quarters << 10 * unit) / 4);
    }
}

TEST(a_saved_array_reads_back_and_a_cut_one_is_refused) {
    static const double zeros[5 * 5 * 5 * 5];
    for (int i = 0; i < 200; i++) {
        const gml_field_layout field = {.type = below(GML_TYPE_COUNT), .components = 1};
        uint64_t shape[4];
        size_t rank = 1 + below(4);
        uint64_t scalars = 1;
        for (size_t side = 0; side < rank; side++)
            scalars *= shape[side] = 1 + below(5);
        assert_true(gml_save_npy("property-saved.npy", field.type, shape, rank, zeros, &error));
        uint64_t count = 0;
        uint64_t offset = 0;
        size_t bytes = 0;
        const void *content = gml_read_file(&arena, "property-saved.npy", &bytes, &error);
        assert_true(gml_check_array_file("property-saved.npy", &field, &count, &offset, &error));
        assert_int_equal(count, scalars);
        assert_int_equal(offset + count * gml_type_bytes(field.type), bytes);
        count = 0;
        assert_false(
            gml_check_array_file(write_file("cut.npy", content, below(bytes)), &field, &count, &offset, &error));
    }
    gml_arena_free(&arena);
}

static const char *const line_ends[] = {"\n", "\r\n", "\r"};

TEST(a_slip_in_json_is_placed_exactly) {
    static const char *const items[] = {"1", "-2.5e3", "\"\xC3\xA9//\"", "\"\\\",]\"", "{\"a\": [null]}", "true"};
    static const char *const slips[][2] = {{"// x", "no comments"},   {"'a'", "double quotes"}, {"True", "lower case"},
                                           {"\xE2\x80\x9C", "curly"}, {"64K", "a size"},        {"\"a\n", "closing"}};
    for (int i = 0; i < 300; i++) {
        const char *text = "[";
        unsigned line = 1;
        size_t column = 2;
        for (uint32_t left = below(12); left; left--) {
            const char *item = ONE_OF(items);
            bool breaks = below(2);
            text = FORMAT("%s%s,%s", text, item, breaks ? ONE_OF(line_ends) : "");
            line += breaks;
            column = breaks ? 1 : column + strlen(item) + (item != items[2]);
        }
        const char *const *slip = ONE_OF(slips);
        assert_null(gml_json_read(write_text("slip.json", FORMAT("%s%s]", text, slip[0])), &error));
        if (!strstr(error.text, FORMAT("line %u, column %zu:", line, column)) || !strstr(error.text, slip[1]))
            fail_msg("%s%s: %s", text, slip[0], error.text);
        gml_arena_free(&arena);
    }
}

/* Each of its plain lines says where it stands. Gives how many there are, with those of its includes. */
static unsigned write_source(unsigned number, const unsigned *lines_of_earlier, bool is_main) {
    const char *text =
        FORMAT("%s%s", below(2) ? "\xEF\xBB\xBF" : "", is_main ? "#version 450\nshared uint s; void main() {\n" : "");
    unsigned lines = 0;
    for (unsigned line = 1 + 2 * is_main, end = 3 + below(8); line < end; line++) {
        uint32_t kind = number ? below(4) : 2 + below(2);
        uint32_t other = number ? below(number) : 0;
        const char *const kinds[] = {FORMAT("#include \"property-%u\"", other),
                                     FORMAT(" # include <property-%u>", other), "// #include \"nothing\" /*",
                                     FORMAT("s = %uu;", 10 * line + number)};
        lines += kind < 2 ? lines_of_earlier[other] : kind == 3;
        text = FORMAT("%s%s%s", text, kinds[kind], line + 1 < end || below(2) ? ONE_OF(line_ends) : "");
    }
    write_text(FORMAT("%u", number), FORMAT("%s%s", text, is_main ? "\n}" : ""));
    return lines;
}

TEST(every_included_line_is_there_under_its_file_and_number) {
    for (int i = 0; i < 40; i++) {
        unsigned lines[4];
        for (unsigned file = 0; file < 4; file++)
            lines[file] = write_source(file, lines, file == 3);
        gml_shader shader;
        const gml_shader_desc desc = {".", "property-3", {0}, "", "", .line_info = true};
        assert_true(gml_shader_compile(&arena, &desc, &shader, &error));
        gml_module module;
        assert_true(gml_module_parse(&module, &shader, NULL, &error));
        const char *place = "";
        for (size_t k = module.first_function; k < module.count; k++) {
            const uint32_t *word = module.instructions[k];
            if (gml_opcode(word) == SpvOpLine) {
                place = FORMAT("%s:%u", (const char *)&module.definitions[word[1]][2], word[2]);
            } else if (gml_opcode(word) == SpvOpStore) {
                uint32_t value = module.definitions[word[2]][3];
                assert_string_equal(place, FORMAT("property-%u:%u", value % 10, value / 10));
                lines[3]--;
            }
        }
        gml_arena_free(&module.scratch);
        assert_int_equal(lines[3], 0);
        gml_arena_free(&arena);
    }
}

/* Some of 0 to 5, as a JSON list that may repeat them, and as bits. */
static const char *random_values(unsigned *bits) {
    const char *text = "";
    *bits = 0;
    for (uint32_t left = 1 + below(5); left; left--) {
        uint32_t value = below(6);
        *bits |= 1U << value;
        text = FORMAT(below(2) ? "%s%s%u" : "%s%s\"%u\"", text, *text ? "," : "", value);
    }
    return text;
}

static unsigned axis_of(const gml_point *point, const char *name) {
    return (unsigned)gml_point_find(point, name)->number;
}

TEST(a_plan_holds_each_wanted_point_once_beside_its_baseline) {
    for (int i = 0; i < 100; i++) {
        unsigned a[2];
        unsigned b[2];
        const char *sweeps[2];
        for (int s = 0; s < 2; s++)
            sweeps[s] = FORMAT("{\"axes\": {\"a\": [%s], \"b\": [%s]}}", random_values(&a[s]), random_values(&b[s]));
        const char *path = write_text(
            "plan.json", FORMAT("{\"experiments\": [{\"id\": \"x\", \"workload\": \"custom\", \"sweeps\": [%s, %s], "
                                "\"baseline\": \"v\","
                                "\"variants\": [{\"name\": \"u\"}, {\"name\": \"v\", \"where\": \"a <= b\"}]}]}",
                                sweeps[0], sweeps[1]));
        gml_manifest manifest;
        gml_plan plan;
        const gml_request request = {.experiments = {(const char *[]){"x"}, 1}};
        assert_true(gml_manifest_load(&manifest, path, GML_SOURCE_DIR "/config/manifest.schema.json", &error));
        assert_true(gml_plan_build(&plan, &manifest, &request, (gml_plan_limits){GML_GIB}, &error));
        unsigned seen[2][6][6] = {0};
        for (size_t c = 0; c < plan.case_count; c++) {
            const gml_point *point = &plan.cases[c].point;
            const gml_point *base = NULL;
            for (size_t other = 0; other < plan.case_count; other++)
                if (other != c && gml_is_baseline_of(manifest.experiments, &plan.cases[other], &plan.cases[c]))
                    base = &plan.cases[other].point;
            bool is_u = *plan.cases[c].variant == 'u';
            seen[!is_u][axis_of(point, "a")][axis_of(point, "b")]++;
            assert_int_equal(base != NULL, is_u && axis_of(point, "a") <= axis_of(point, "b"));
            assert_true(!base || (base != point && axis_of(base, "a") == axis_of(point, "a") &&
                                  axis_of(base, "b") == axis_of(point, "b")));
        }
        for (unsigned x = 0; x < 6; x++)
            for (unsigned y = 0; y < 6; y++) {
                unsigned swept = ((a[0] >> x & b[0] >> y) | (a[1] >> x & b[1] >> y)) & 1;
                assert_int_equal(seen[0][x][y], swept);
                assert_int_equal(seen[1][x][y], swept && x <= y);
            }
        gml_arena_free(&plan.arena);
        gml_manifest_free(&manifest);
        gml_arena_free(&arena);
    }
}

TEST(shared_memory_follows_a_chain_of_specialised_constants) {
    for (int i = 0; i < 10; i++) {
        uint32_t values[60] = {1 + below(1000)};
        const char *text = "#version 450\nlayout(local_size_x = 1) in;\nlayout(constant_id = 0) const uint k0 = 1u;\n";
        for (uint32_t k = 1; k < GML_COUNT(values); k++) {
            uint32_t other = k - 1 - below(GML_MIN(k, 2));
            uint32_t a = values[k - 1];
            uint32_t b = values[other];
            const uint32_t results[] = {a + b, a * b, a / b, a % b};
            uint32_t operation = below(GML_COUNT(results));
            values[k] = results[operation] % 997 + 1;
            text = FORMAT("%sconst uint k%u = (k%u %c k%u) %% 997u + 1u;\n", text, k, k - 1, "+*/%"[operation], other);
        }
        const gml_foreign_shader foreign = {.constants = &(gml_constant){0, values[0]}, .constant_count = 1};
        const char *path =
            write_text("chain.comp", FORMAT("%sshared vec2 s[k59];\nvoid main() { s[0].x = 1; }\n", text));
        gml_shader shader;
        assert_true(gml_shader_compile(&arena, &(gml_shader_desc){".", path, {0}, "", "", &foreign}, &shader, &error));
        assert_int_equal(shader.shared_bytes, 8 * values[59]);
        gml_arena_free(&arena);
    }
}

RUN_TESTS(cmocka_unit_test(an_expression_has_the_value_of_its_tree),
          cmocka_unit_test(a_size_reads_back_in_any_spelling),
          cmocka_unit_test(a_saved_array_reads_back_and_a_cut_one_is_refused),
          cmocka_unit_test(a_slip_in_json_is_placed_exactly),
          cmocka_unit_test(every_included_line_is_there_under_its_file_and_number),
          cmocka_unit_test(a_plan_holds_each_wanted_point_once_beside_its_baseline),
          cmocka_unit_test(shared_memory_follows_a_chain_of_specialised_constants))
