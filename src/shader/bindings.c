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
    binding->is_cube = image[3] == SpvDimCube;
    binding->dimensions = binding->is_cube ? 2 : image[3] - SpvDim1D + 1;
    binding->is_layered = image[5];
    binding->descriptor = has_sampler ? GML_SAMPLED_IMAGE : GML_IMAGE_WITHOUT_SAMPLER;
    if (for_storage)
        binding->descriptor = GML_STORAGE_IMAGE;
    if (binding->format == GML_FORMAT_COUNT && image[8] != SpvImageFormatUnknown)
        return "an image in an uncommon format";
    if (image[3] == SpvDimBuffer) {
        binding->descriptor = for_storage ? GML_STORAGE_TEXEL_BUFFER : GML_TEXEL_BUFFER;
        return NULL;
    }
    if (image[4] == 1)
        return "a shadow image";
    return image[3] > SpvDimCube || image[6] ? "a multisampled image or an attachment" : NULL;
}

static bool compares_depth(const gml_module *module) {
    for (size_t i = module->first_function; i < module->count; i++) {
        SpvOp opcode = gml_opcode(module->instructions[i]);
        if (opcode == SpvOpImageSampleDrefExplicitLod || opcode == SpvOpImageSampleProjDrefExplicitLod ||
            opcode == SpvOpImageDrefGather)
            return true;
    }
    return false;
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
    case SpvOpTypeSampler:
        binding->descriptor = GML_SAMPLER;
        return compares_depth(module) ? "a sampler in a shader that compares depths" : NULL;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: return "an array of arrays of descriptors";
    default: return "an acceleration structure";
    }
}

/* Whether an instruction picks an element of an array of descriptors. */
static bool indexes(const uint32_t *word, uint32_t variable) {
    return (gml_opcode(word) == SpvOpAccessChain || gml_opcode(word) == SpvOpInBoundsAccessChain) &&
           gml_word_count(word) > 4 && word[3] == variable;
}

static bool length_is_read(const gml_module *module, uint32_t variable, bool is_array) {
    for (size_t i = module->first_function; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        /* An element's pointer may have come any way, so any block that is not a variable counts. */
        if (gml_opcode(word) == SpvOpArrayLength &&
            (word[3] == variable || (is_array && gml_opcode(module->definitions[word[3]]) != SpvOpVariable)))
            return true;
    }
    return false;
}

/* Compilers do not declare the capabilities for this. */
static void note_variable_indices(const gml_module *module, uint32_t variable, gml_descriptor descriptor) {
    gml_feature feature = gml_has_texels(descriptor) ? GML_FEATURE_INDEXED_TEXEL_BUFFERS : GML_FEATURE_INDEXED_BUFFERS;
    if (gml_is_image_descriptor(descriptor) || descriptor == GML_SAMPLER)
        feature =
            descriptor == GML_STORAGE_IMAGE ? GML_FEATURE_INDEXED_STORAGE_IMAGES : GML_FEATURE_INDEXED_SAMPLED_IMAGES;
    for (size_t i = module->first_function; i < module->count; i++)
        if (indexes(module->instructions[i], variable) &&
            gml_module_constant(module, module->instructions[i][4], 0) == GML_UNKNOWN_SIZE)
            module->shader->needs[feature] = true;
}

/* 0 for a single descriptor. */
static uint32_t array_length(const gml_module *module, const uint32_t *type, const gml_foreign_shader *foreign) {
    if (gml_opcode(type) == SpvOpTypeRuntimeArray)
        return foreign ? GML_MAX(foreign->array_length, 1) : 1;
    return gml_opcode(type) == SpvOpTypeArray ? GML_MAX(gml_module_constant(module, type[3], 0), 1) : 0;
}

/* Several variables may share a binding, as arrays of different lengths too. */
static bool number_elements(gml_shader *shader, gml_error *error) {
    shader->element_count = 0;
    for (gml_shader_binding *each = shader->bindings; each < shader->bindings + shader->binding_count; each++) {
        each->first_element = (uint32_t)shader->element_count;
        if (each->length == GML_UNKNOWN_SIZE)
            return GML_FAIL(error, "the length of the array %s cannot be worked out", each->name);
        shader->element_count += each->length;
        if (shader->element_count > GML_MAX_ELEMENTS)
            return GML_FAIL(error, "its arrays are past the limit of %d descriptors", GML_MAX_ELEMENTS);
    }
    return true;
}

bool gml_reflect_binding(gml_arena *arena, const gml_module *module, uint32_t variable, const uint32_t *type,
                         uint32_t storage, const gml_foreign_shader *foreign, gml_error *error) {
    gml_shader *shader = module->shader;
    uint32_t *set = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationDescriptorSet);
    uint32_t *number = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationBinding);
    if (!set || !number)
        return true;
    uint32_t length = array_length(module, type, foreign);
    type = length ? module->definitions[type[2]] : type;
    const char *name = gml_module_name(module, variable, GML_WHOLE_ID);
    gml_shader_binding found = {foreign ? (uint32_t)shader->binding_count : *number, *set, *number,
                                *name ? name : gml_module_name(module, type[1], GML_WHOLE_ID)};
    const char *refused = classify(module, type, storage, &found);
    if (!refused && *set && !foreign)
        refused = "outside set 0";
    if (!refused && length && !foreign)
        refused = "an array of descriptors in a built-in shader";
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
    gml_reflect_declaration(arena, module, variable, type, &binding->declaration);
    binding->length_is_read |= length_is_read(module, variable, length);
    binding->length = GML_MAX(binding->length, length);
    if (length)
        note_variable_indices(module, variable, found.descriptor);
    if (!number_elements(shader, error))
        return false;
    *set = 0;
    *number = binding->slot;
    return !foreign || found.descriptor != GML_UNIFORM_BUFFER ||
           gml_reflect_block(arena, module, type[1], &binding->block, error);
}
