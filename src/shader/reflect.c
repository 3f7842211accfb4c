#include "shader/module.h"

typedef struct reflection {
    gml_arena *arena;
    gml_module module;
    const gml_foreign_shader *foreign;
    gml_error *error;
} reflection;

/* Changes the constant's default, so that the driver and everything here see one value. */
static bool specialise(reflection *job, gml_constant constant) {
    const gml_module *module = &job->module;
    bool found = false;
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) != SpvOpDecorate || word[2] != SpvDecorationSpecId || word[3] != constant.id)
            continue;
        found = true;
        uint32_t *definition = module->definitions[word[1]];
        gml_type type = gml_module_scalar_type(module, definition[1]);
        if (!gml_scalar_fits(type, constant.value))
            return GML_FAIL(job->error, "constant %u is %s, which cannot hold %.15g", constant.id,
                            gml_type_name(type).text, constant.value);
        if (gml_opcode(definition) != SpvOpSpecConstant) {
            definition[0] =
                (3U << SpvWordCountShift) | (constant.value != 0 ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse);
            continue;
        }
        definition[3] = gml_type_kind(type) == 'i' && constant.value < 0 ? UINT32_MAX : 0;
        gml_scalar_write(type, constant.value, &definition[3]);
    }
    return found || GML_FAIL(job->error, "it has no specialisation constant with the id %u", constant.id);
}

static bool find_workgroup(reflection *job) {
    const gml_module *module = &job->module;
    uint32_t *size = module->shader->workgroup;
    for (size_t i = 0; i < module->first_function; i++) { /* the built-in comes last, and overrides the modes */
        const uint32_t *word = module->instructions[i];
        SpvOp opcode = gml_opcode(word);
        for (uint32_t axis = 0; axis < 3; axis++) {
            if (opcode == SpvOpExecutionMode && word[1] == module->entry && word[2] == SpvExecutionModeLocalSize)
                size[axis] = word[3 + axis];
            if (opcode == SpvOpExecutionModeId && word[1] == module->entry && word[2] == SpvExecutionModeLocalSizeId)
                size[axis] = gml_module_constant(module, word[3 + axis], 0);
            if (opcode == SpvOpDecorate && word[2] == SpvDecorationBuiltIn && word[3] == SpvBuiltInWorkgroupSize)
                size[axis] = gml_module_constant(module, word[1], axis);
        }
    }
    return (size[0] && size[1] && size[2]) || GML_FAIL(job->error, "its workgroup is empty");
}

static bool add_variable(reflection *job, const uint32_t *variable) {
    const gml_module *module = &job->module;
    gml_shader *shader = module->shader;
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    if (variable[3] == SpvStorageClassPushConstant)
        return !job->foreign || gml_reflect_block(job->arena, module, type[1], &shader->push, job->error);
    if (variable[3] != SpvStorageClassWorkgroup)
        return gml_reflect_binding(job->arena, module, variable[2], type, variable[3], job->foreign, job->error);
    double packed = gml_module_packed_bytes(module, type[1]);
    uint64_t bytes = (uint64_t)GML_MIN(packed, 1e15);
    bool overlaps_the_others = gml_module_decoration(module, type[1], GML_WHOLE_ID, SpvDecorationBlock);
    shader->shared_bytes = overlaps_the_others ? GML_MAX(shader->shared_bytes, bytes) : shader->shared_bytes + bytes;
    return true;
}

bool gml_shader_reflect(gml_arena *arena, gml_shader *shader, const gml_foreign_shader *foreign, gml_error *error) {
    reflection job = {arena, .foreign = foreign, .error = error};
    shader->hash = gml_hash(GML_HASH_START, shader->words, 4 * shader->word_count);
    bool ok = gml_module_parse(&job.module, shader, foreign ? foreign->entry : NULL, error) &&
              gml_reflect_capabilities(&job.module, error);
    for (size_t i = 0; ok && foreign && i < foreign->constant_count; i++)
        ok = specialise(&job, foreign->constants[i]);
    if (ok)
        gml_module_fold(&job.module);
    ok = ok && find_workgroup(&job);
    for (size_t i = 0; ok && i < job.module.first_function; i++) {
        const uint32_t *word = job.module.instructions[i];
        ok = gml_opcode(word) != SpvOpVariable || !job.module.used[word[2]] || add_variable(&job, word);
    }
    if (ok)
        gml_reflect_slicing(&job.module);
    gml_arena_free(&job.module.scratch);
    return ok;
}
