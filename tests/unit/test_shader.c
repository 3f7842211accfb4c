/* What a compiled shader tells about its source. */
#include "unit.h"

#include "base/file.h"
#include "shader/module.h"

#include <stdio.h>
#include <string.h>

static gml_arena arena;
static gml_error error;
static gml_shader shader;

static void write_text(const char *path, const char *text) { assert_true(gml_write_text(path, text, &error)); }

static bool compile(const char *name, const gml_foreign_shader *foreign) {
    const gml_shader_desc desc = {".", name, {0}, "", "", foreign, foreign->preamble, .line_info = true};
    gml_arena_free(&arena);
    return gml_shader_compile(&arena, &desc, &shader, &error);
}

#define OPENING "#version 450\nlayout(local_size_x = 1) in;\n"

TEST(a_shader_is_stale_once_any_file_differs_even_after_a_failure) {
    const gml_foreign_shader foreign = {.preamble = "shader-preamble.h"};
    remove("shader-later.h");
    write_text("shader-preamble.h", "");
    write_text("shader-a.comp", OPENING "#include \"shader-later.h\"\n");
    assert_false(compile("shader-a.comp", &foreign));
    assert_false(gml_shader_is_stale(&shader));
    write_text("shader-later.h", "void main() {}");
    assert_true(gml_shader_is_stale(&shader));

    assert_true(compile("shader-a.comp", &foreign));
    assert_int_equal(shader.file_count, 3);
    write_text("shader-later.h", "void main() {}");
    assert_false(gml_shader_is_stale(&shader));
    write_text("shader-preamble.h", " ");
    assert_true(gml_shader_is_stale(&shader));
}

TEST(identifiers_come_from_all_code_and_no_comment) {
    write_text("shader-off.h", "FAR 1e5 0.5f \"STRING\"");
    write_text("shader-b.comp", OPENING "#if OFF // LINE \\\n JOINED\n#include \"shader-off.h\"\n#endif /* BLOCK */\n"
                                        "void main() {}");
    assert_true(compile("shader-b.comp", &(gml_foreign_shader){0}));
    const char *all = "";
    for (size_t i = 0; i < shader.identifier_count; i++)
        all = gml_arena_format(&arena, "%s%s ", all, shader.identifiers[i]);
    assert_string_equal(all, "FAR OFF endif if in layout local_size_x main void ");
}

TEST(constants_are_set_by_name_at_all_64_bits_and_may_be_optional) {
    write_text("shader-c.comp", OPENING "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                                        "layout(constant_id = 9) const int64_t WIDE = 0;\n"
                                        "shared int64_t s; void main() { s = WIDE; }");
    const uint64_t magnitude = (1ULL << 62) + 1;
    gml_constant constants[] = {{.name = "WIDE", .value = -(double)magnitude, .magnitude = magnitude},
                                {.name = "WIDER", .optional = true}};
    const gml_foreign_shader foreign = {.constants = constants, .constant_count = 2};
    assert_true(compile("shader-c.comp", &foreign));
    assert_int_equal(gml_shader_find_constant(&shader, &constants[0])->id, 9);
    assert_null(gml_shader_find_constant(&shader, &constants[1]));
    uint64_t written = 0;
    for (const uint32_t *word = shader.words + GML_HEADER_WORDS; !written; word += gml_word_count(word))
        if (gml_opcode(word) == SpvOpSpecConstant)
            memcpy(&written, &word[3], sizeof written);
    assert_int_equal(written, 0 - magnitude);

    constants[1].optional = false;
    assert_false(compile("shader-c.comp", &foreign));
    assert_non_null(strstr(error.text, "named 'WIDER'; did you mean 'WIDE'?"));
    constants[0] = (gml_constant){9, 0x1p63, 1ULL << 63};
    assert_false(compile("shader-c.comp", &foreign));
    assert_non_null(strstr(error.text, "constant 9 is i64, which cannot hold"));
}

TEST(slang_and_hlsl_name_the_line_of_a_store_in_an_include) {
    const char *const names[] = {"shader-d.slang", "shader-d.hlsl"};
    write_text("shader-store.h", "RWStructuredBuffer<uint> z;\nvoid store(uint i) {\n    z[i] = 77u;\n}\n");
    for (size_t i = 0; i < GML_COUNT(names); i++) {
        write_text(names[i], "#include \"shader-store.h\"\n[numthreads(1, 1, 1)]\n"
                             "void main(uint3 id : SV_DispatchThreadID) { store(id.x); }\n");
        assert_true(compile(names[i], &(gml_foreign_shader){.vulkan_minor = 1}));
        gml_module module;
        assert_true(gml_module_parse(&module, &shader, NULL, &error));
        const char *place = "", *store = "";
        for (size_t k = module.first_function; k < module.count; k++) {
            const uint32_t *word = module.instructions[k];
            if (gml_opcode(word) == SpvOpLine)
                place = gml_arena_format(&arena, "%s:%u", (const char *)&module.definitions[word[1]][2], word[2]);
            if (gml_opcode(word) == SpvOpStore && gml_opcode(module.definitions[word[2]]) == SpvOpConstant)
                store = place;
        }
        gml_arena_free(&module.scratch);
        assert_string_equal(store, "shader-store.h:3");
    }
}

RUN_TESTS(cmocka_unit_test(a_shader_is_stale_once_any_file_differs_even_after_a_failure),
          cmocka_unit_test(identifiers_come_from_all_code_and_no_comment),
          cmocka_unit_test(constants_are_set_by_name_at_all_64_bits_and_may_be_optional),
          cmocka_unit_test(slang_and_hlsl_name_the_line_of_a_store_in_an_include))
