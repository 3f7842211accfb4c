/* Checks SPIR-V that was not compiled here, since a driver may crash on a broken module. */
#include "shader/libraries.h"
#include "shader/module.h"

#define GML_OWN_NAME gml_spirv_file_id_bound
#include "shader/spirv_tools.h"

#include <string.h>

static spv_target_env environment_for(uint32_t version) {
    if (version <= 0x10300)
        return SPV_ENV_VULKAN_1_1;
    return version <= 0x10500 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_3;
}

/* Tools from before a language would refuse its number. Slang is like HLSL in all that reflection asks. */
static void replace_newer_language(gml_shader *shader) {
    const uint32_t slang = 11;
    uint32_t *end = shader->words + shader->word_count;
    for (uint32_t *word = shader->words + GML_HEADER_WORDS; word + 1 < end && gml_word_count(word);
         word += GML_MIN(gml_word_count(word), (size_t)(end - word)))
        if (gml_opcode(word) == SpvOpSource && word[1] > SpvSourceLanguageHLSL)
            word[1] = word[1] == slang ? SpvSourceLanguageHLSL : SpvSourceLanguageUnknown;
}

/* SPIRV-Tools has one word for a number that is wrong and for one that was assigned after its release. */
static bool explain_fault(const char *text, gml_error *error) {
    static const char *const unknown[] = {"Invalid * operand: *", "Invalid opcode*", "Invalid extended instruction*"};
    int length = (int)strcspn(text, "\n");
    int skipped = (int)strlen("Invalid ");
    for (size_t i = 0; i < GML_COUNT(unknown); i++)
        if (gml_glob_matches(unknown[i], text))
            return GML_FAIL(
                error,
                "SPIRV-Tools %s does not know its %.*s, so the module may be newer than that" GML_OLD_TOOLS_ADVICE,
                spvSoftwareVersionString(), length - skipped, text + skipped);
    return GML_FAIL(error, "the SPIR-V does not validate: %.*s" GML_OLD_TOOLS_ADVICE, length, text);
}

bool gml_spirv_validate(const gml_shader *shader, gml_error *error) {
    spv_context context = spvContextCreate(environment_for(shader->words[1]));
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spv_diagnostic fault = NULL;
    bool ok = spvValidateWithOptions(context, options, &(spv_const_binary_t){shader->words, shader->word_count},
                                     &fault) == SPV_SUCCESS;
    ok = ok || explain_fault(fault ? fault->error : "", error);
    spvDiagnosticDestroy(fault);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return ok;
}

bool gml_spirv_accept(gml_arena *arena, gml_shader *shader, const void *binary, size_t bytes, gml_error *error) {
    shader->words = gml_arena_copy(arena, binary, bytes);
    shader->word_count = bytes / 4;
    if (bytes % 4 || shader->word_count < GML_HEADER_WORDS || shader->words[0] != SpvMagicNumber)
        return GML_FAIL(error, "it is not a SPIR-V binary");
    if (shader->words[1] > SpvVersion)
        return GML_FAIL(error, "it is SPIR-V %u.%u, which is newer than this program", shader->words[1] >> 16,
                        shader->words[1] >> 8 & 0xff);
    replace_newer_language(shader);
    return gml_spirv_validate(shader, error);
}
