#include "base/file.h"
#include "shader/module.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>
#include <limits.h>
#include <string.h>

void gml_shader_compiler_start(void) { glslang_initialize_process(); }

void gml_shader_compiler_stop(void) { glslang_finalize_process(); }

gml_label gml_shader_compiler_version(void) {
    return gml_label_format("%d.%d.%d", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH);
}

/* Later errors mostly follow from the first. */
static bool first_error(const char *name, const char *log, gml_error *error) {
    const char *marked = strstr(log, "ERROR: ");
    const char *line = marked ? marked + strlen("ERROR: ") : log;
    int length = (int)strcspn(line, "\n");
    const char *lacking = strstr(line, "extension not supported");
    return GML_FAIL(error, "%s does not compile: %.*s%s", gml_path_name(name), length, line,
                    lacking && lacking < line + length
                        ? "; this glslang lacks it, so compile the shader yourself and give the .spv"
                        : "");
}

static bool compile_glsl(gml_arena *arena, const gml_shader_desc *desc, gml_shader *shader, bool *declares_workgroup,
                         gml_error *error) {
    const char *source = gml_shader_source(arena, desc, error);
    if (!source)
        return false;
    /* The device's limits decide, later: past them a case is skipped, not failed. */
    glslang_resource_t limits = *glslang_default_resource();
    limits.max_compute_work_group_size_x = limits.max_compute_work_group_size_y = INT_MAX;
    limits.max_compute_work_group_size_z = INT_MAX;
    uint32_t minor = desc->foreign ? desc->foreign->vulkan_minor : 1;
    static const glslang_target_language_version_t spirv[] = {GLSLANG_TARGET_SPV_1_0, GLSLANG_TARGET_SPV_1_3,
                                                              GLSLANG_TARGET_SPV_1_5, GLSLANG_TARGET_SPV_1_6};
    static const glslang_target_client_version_t vulkan[] = {GLSLANG_TARGET_VULKAN_1_0, GLSLANG_TARGET_VULKAN_1_1,
                                                             GLSLANG_TARGET_VULKAN_1_2, GLSLANG_TARGET_VULKAN_1_3};
    const glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL,
                                   .stage = GLSLANG_STAGE_COMPUTE,
                                   .client = GLSLANG_CLIENT_VULKAN,
                                   .client_version = vulkan[minor],
                                   .target_language = GLSLANG_TARGET_SPV,
                                   .target_language_version = spirv[minor],
                                   .code = source,
                                   .default_version = 450,
                                   .default_profile = GLSLANG_NO_PROFILE,
                                   .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
                                   .resource = &limits};
    glslang_shader_t *unit = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    bool ok = (glslang_shader_preprocess(unit, &input) && glslang_shader_parse(unit, &input)) ||
              first_error(desc->name, glslang_shader_get_info_log(unit), error);
    if (ok) {
        *declares_workgroup = strstr(glslang_shader_get_preprocessed_code(unit), "local_size_") != NULL;
        glslang_program_add_shader(program, unit);
        ok = glslang_program_link(program, (int)input.messages) ||
             first_error(desc->name, glslang_program_get_info_log(program), error);
    }
    if (ok) {
        glslang_program_SPIRV_generate(program, GLSLANG_STAGE_COMPUTE);
        *shader = (gml_shader){.word_count = glslang_program_SPIRV_get_size(program)};
        shader->words = gml_arena_copy(arena, glslang_program_SPIRV_get_ptr(program), 4 * shader->word_count);
    }
    glslang_program_delete(program);
    glslang_shader_delete(unit);
    return ok;
}

bool gml_shader_compile(gml_arena *arena, const gml_shader_desc *desc, gml_shader *shader, gml_error *error) {
    bool is_spirv = gml_glob_matches("*.spv", desc->name);
    bool declares_workgroup = true;
    if (!is_spirv && !compile_glsl(arena, desc, shader, &declares_workgroup, error))
        return false;
    if ((!is_spirv || gml_spirv_load(arena, desc, shader, error)) &&
        gml_shader_reflect(arena, shader, desc->foreign, declares_workgroup, error))
        return true;
    gml_error_set(error, error->unsupported, "%s: %s", gml_path_shown(desc->name), error->text);
    return false;
}
