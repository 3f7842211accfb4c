#include "shader/module.h"

#define GML_OWN_NAME gml_spirv_file_id_bound
#include "shader/spirv_tools.h"

#include <string.h>

static spv_target_env environment_for(uint32_t version) {
    if (version <= 0x10300)
        return SPV_ENV_VULKAN_1_1;
    return version <= 0x10500 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_3;
}

static bool validate(const gml_shader *shader, gml_error *error) {
    spv_context context = spvContextCreate(environment_for(shader->words[1]));
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spv_diagnostic fault = NULL;
    bool ok = spvValidateWithOptions(context, options, &(spv_const_binary_t){shader->words, shader->word_count},
                                     &fault) == SPV_SUCCESS;
    const char *text = fault ? fault->error : "";
    if (!ok)
        gml_error_set(error, false, "the SPIR-V does not validate: %.*s", (int)strcspn(text, "\n"), text);
    spvDiagnosticDestroy(fault);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return ok;
}

bool gml_spirv_accept(gml_arena *arena, gml_shader *shader, const void *binary, size_t bytes, gml_error *error) {
    shader->words = gml_arena_copy(arena, binary, bytes);
    shader->word_count = bytes / 4;
    if (bytes % 4 || shader->word_count < 5 || shader->words[0] != SpvMagicNumber)
        return GML_FAIL(error, "it is not a SPIR-V binary");
    return validate(shader, error);
}
