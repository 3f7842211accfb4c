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

#define SPIRV_FORMAT(name, glsl, vulkan, spirv, ...) SpvImageFormat##spirv,

/* Each of these two gives NULL, or the kind of descriptor that is not supported. */
static const char *classify_image(const gml_module *module, const uint32_t *image, bool has_sampler,
                                  gml_shader_binding *binding) {
    static const uint32_t formats[] = {GML_FORMATS(SPIRV_FORMAT)};
    bool for_storage = image[7] == 2;
    for (binding->format = 0; binding->format < GML_FORMAT_COUNT && formats[binding->format] != image[8];)
        binding->format++;
    binding->texel_kind = gml_type_kind(gml_module_scalar_type(module, image[2]));
    binding->dimensions = image[3] == SpvDim3D ? 3 : 2;
    binding->descriptor = has_sampler ? GML_SAMPLED_IMAGE : GML_IMAGE_WITHOUT_SAMPLER;
    if (for_storage)
        binding->descriptor = GML_STORAGE_IMAGE;
    if (binding->format == GML_FORMAT_COUNT && image[8] != SpvImageFormatUnknown)
        return "an image in an uncommon format";
    if (image[3] == SpvDimBuffer) {
        binding->descriptor = GML_TEXEL_BUFFER;
        return for_storage ? "a storage texel buffer" : NULL;
    }
    bool plain = (image[3] == SpvDim2D || image[3] == SpvDim3D) && image[4] != 1 && !image[5] && !image[6];
    return plain ? NULL : "a 1D, cube, array, shadow or multisampled image";
}

static const char *classify(const gml_module *module, const uint32_t *type, uint32_t storage,
                            gml_shader_binding *binding) {
    switch (gml_opcode(type)) {
    case SpvOpTypeStruct: {
        bool old_storage = gml_module_decoration(module, type[1], GML_WHOLE_ID, SpvDecorationBufferBlock);
        binding->descriptor =
            storage == SpvStorageClassUniform && !old_storage ? GML_UNIFORM_BUFFER : GML_STORAGE_BUFFER;
        return NULL;
    }
    case SpvOpTypeImage: return classify_image(module, type, false, binding);
    case SpvOpTypeSampledImage: return classify_image(module, module->definitions[type[2]], true, binding);
    case SpvOpTypeSampler: return "a separate sampler";
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: return "an array of descriptors";
    default: return "an acceleration structure";
    }
}

static bool length_is_read(const gml_module *module, uint32_t variable) {
    for (size_t i = module->first_function; i < module->count; i++)
        if (gml_opcode(module->instructions[i]) == SpvOpArrayLength && module->instructions[i][3] == variable)
            return true;
    return false;
}

static bool add_binding(reflection *job, uint32_t variable, const uint32_t *type, uint32_t storage) {
    const gml_module *module = &job->module;
    gml_shader *shader = module->shader;
    uint32_t *set = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationDescriptorSet);
    uint32_t *number = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationBinding);
    if (!set || !number)
        return true;
    const char *name = gml_module_name(module, variable, GML_WHOLE_ID);
    gml_shader_binding found = {job->foreign ? (uint32_t)shader->binding_count : *number, *set, *number,
                                *name ? name : gml_module_name(module, type[1], GML_WHOLE_ID)};
    const char *refused = classify(module, type, storage, &found);
    if (!refused && *set && !job->foreign)
        refused = "outside set 0";
    if (refused)
        return GML_FAIL(job->error, "set %u, binding %u (%s) is %s, which is not supported", *set, *number, found.name,
                        refused);
    gml_shader_binding *binding = shader->bindings;
    while (binding && binding < shader->bindings + shader->binding_count &&
           (binding->set != *set || binding->binding != *number))
        binding++;
    if (!binding || binding == shader->bindings + shader->binding_count)
        *(binding = GML_APPEND(job->arena, shader->bindings, shader->binding_count)) = found;
    if (binding->descriptor != found.descriptor)
        return GML_FAIL(job->error, "set %u, binding %u is declared as two kinds of descriptor", *set, *number);
    binding->length_is_read |= length_is_read(module, variable);
    *set = 0;
    *number = binding->slot;
    return !job->foreign || found.descriptor != GML_UNIFORM_BUFFER ||
           gml_reflect_block(job->arena, module, type[1], &binding->block, job->error);
}

static bool add_variable(reflection *job, const uint32_t *variable) {
    const gml_module *module = &job->module;
    gml_shader *shader = module->shader;
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    if (variable[3] == SpvStorageClassPushConstant)
        return !job->foreign || gml_reflect_block(job->arena, module, type[1], &shader->push, job->error);
    if (variable[3] != SpvStorageClassWorkgroup)
        return add_binding(job, variable[2], type, variable[3]);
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
