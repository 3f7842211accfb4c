/* The descriptors that a module uses. */
#include "shader/module.h"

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

bool gml_reflect_binding(gml_arena *arena, const gml_module *module, uint32_t variable, const uint32_t *type,
                         uint32_t storage, bool is_foreign, gml_error *error) {
    gml_shader *shader = module->shader;
    uint32_t *set = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationDescriptorSet);
    uint32_t *number = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationBinding);
    if (!set || !number)
        return true;
    const char *name = gml_module_name(module, variable, GML_WHOLE_ID);
    gml_shader_binding found = {is_foreign ? (uint32_t)shader->binding_count : *number, *set, *number,
                                *name ? name : gml_module_name(module, type[1], GML_WHOLE_ID)};
    const char *refused = classify(module, type, storage, &found);
    if (!refused && *set && !is_foreign)
        refused = "outside set 0";
    if (refused)
        return GML_FAIL(error, "set %u, binding %u (%s) is %s, which is not supported", *set, *number, found.name,
                        refused);
    gml_shader_binding *binding = shader->bindings;
    while (binding && binding < shader->bindings + shader->binding_count &&
           (binding->set != *set || binding->binding != *number))
        binding++;
    if (!binding || binding == shader->bindings + shader->binding_count)
        *(binding = GML_APPEND(arena, shader->bindings, shader->binding_count)) = found;
    if (binding->descriptor != found.descriptor)
        return GML_FAIL(error, "set %u, binding %u is declared as two kinds of descriptor", *set, *number);
    binding->length_is_read |= length_is_read(module, variable);
    *set = 0;
    *number = binding->slot;
    return !is_foreign || found.descriptor != GML_UNIFORM_BUFFER ||
           gml_reflect_block(arena, module, type[1], &binding->block, error);
}
