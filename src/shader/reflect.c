#include "shader/module.h"

typedef struct reflection {
    gml_arena *arena;
    gml_module module;
    const gml_foreign_shader *foreign;
    gml_error *error;
} reflection;

static bool add_variable(reflection *job, const uint32_t *variable) {
    const gml_module *module = &job->module;
    gml_shader *shader = module->shader;
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    if (variable[3] == SpvStorageClassPushConstant)
        return !job->foreign || gml_reflect_block(job->arena, module, type[1], &shader->push, job->error);
    return gml_reflect_binding(job->arena, module, variable[2], type, variable[3], job->foreign, job->error);
}

bool gml_shader_reflect(gml_arena *arena, gml_shader *shader, const gml_foreign_shader *foreign, bool *size_is_default,
                        gml_error *error) {
    reflection job = {arena, .foreign = foreign, .error = error};
    shader->hash = gml_hash(GML_HASH_START, shader->words, 4 * shader->word_count);
    bool ok = gml_module_parse(&job.module, shader, foreign ? foreign->entry : NULL, error) &&
              gml_reflect_capabilities(&job.module, error);
    ok = ok && gml_module_specialise(arena, &job.module, foreign, size_is_default, error) &&
         gml_reflect_shared_memory(&job.module, error) && gml_reflect_matrices(arena, &job.module, error);
    for (size_t i = 0; ok && i < job.module.first_function; i++) {
        const uint32_t *word = job.module.instructions[i];
        ok = gml_opcode(word) != SpvOpVariable || !job.module.used[word[2]] || add_variable(&job, word);
    }
    if (ok) {
        gml_reflect_floats(&job.module);
        gml_reflect_slicing(&job.module);
    }
    gml_arena_free(&job.module.scratch);
    return ok;
}
