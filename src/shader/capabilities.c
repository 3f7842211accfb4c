/* The device features that a module's capabilities stand for. */
#include "shader/module.h"

#define GML_OWN_NAME gml_capabilities_id_bound
#include "shader/spirv_tools.h"

#include <string.h>

#define ALWAYS GML_FEATURE_COUNT
#define NEEDS(capability, feature)                                                                                     \
    { SpvCapability##capability, GML_FEATURE_##feature }

static const struct {
    uint32_t capability;
    gml_feature feature;
} known[] = {
    {SpvCapabilityMatrix, ALWAYS},
    {SpvCapabilityShader, ALWAYS},
    {SpvCapabilityImageQuery, ALWAYS},
    {SpvCapabilitySampledBuffer, ALWAYS},
    {SpvCapabilityImageBuffer, ALWAYS},
    {SpvCapabilitySampled1D, ALWAYS},
    {SpvCapabilityImage1D, ALWAYS},
    {SpvCapabilityGroupNonUniform, ALWAYS},
    {SpvCapabilityStorageImageExtendedFormats, ALWAYS},
    NEEDS(Float16, FLOAT16),
    NEEDS(Float64, FLOAT64),
    NEEDS(Int8, INT8),
    NEEDS(Int16, INT16),
    NEEDS(Int64, INT64),
    NEEDS(StorageBuffer8BitAccess, STORAGE_8),
    NEEDS(StorageBuffer16BitAccess, STORAGE_16),
    NEEDS(UniformAndStorageBuffer8BitAccess, UNIFORM_8),
    NEEDS(UniformAndStorageBuffer16BitAccess, UNIFORM_16),
    NEEDS(StoragePushConstant8, PUSH_8),
    NEEDS(StoragePushConstant16, PUSH_16),
    NEEDS(Int64Atomics, INT64_ATOMICS),
    {SpvCapabilityAtomicFloat16AddEXT, ALWAYS}, /* floats.c finds which of these are used, and where */
    {SpvCapabilityAtomicFloat32AddEXT, ALWAYS},
    {SpvCapabilityAtomicFloat64AddEXT, ALWAYS},
    {SpvCapabilityAtomicFloat16MinMaxEXT, ALWAYS},
    {SpvCapabilityAtomicFloat32MinMaxEXT, ALWAYS},
    {SpvCapabilityAtomicFloat64MinMaxEXT, ALWAYS},
    NEEDS(DenormPreserve, FLOAT_CONTROLS),
    NEEDS(DenormFlushToZero, FLOAT_CONTROLS),
    NEEDS(SignedZeroInfNanPreserve, FLOAT_CONTROLS),
    NEEDS(RoundingModeRTE, FLOAT_CONTROLS),
    NEEDS(RoundingModeRTZ, FLOAT_CONTROLS),
    NEEDS(VulkanMemoryModel, MEMORY_MODEL),
    NEEDS(VulkanMemoryModelDeviceScope, MEMORY_MODEL),
    NEEDS(PhysicalStorageBufferAddresses, BUFFER_ADDRESS),
    NEEDS(VariablePointers, VARIABLE_POINTERS),
    NEEDS(VariablePointersStorageBuffer, VARIABLE_POINTERS),
    NEEDS(StorageImageReadWithoutFormat, IMAGE_READ_WITHOUT_FORMAT),
    NEEDS(StorageImageWriteWithoutFormat, IMAGE_WRITE_WITHOUT_FORMAT),
    NEEDS(ImageGatherExtended, IMAGE_GATHER),
    NEEDS(ImageCubeArray, CUBE_ARRAYS),
    NEEDS(SampledCubeArray, CUBE_ARRAYS),
    NEEDS(UniformBufferArrayDynamicIndexing, INDEXED_BUFFERS),
    NEEDS(StorageBufferArrayDynamicIndexing, INDEXED_BUFFERS),
    NEEDS(SampledImageArrayDynamicIndexing, INDEXED_SAMPLED_IMAGES),
    NEEDS(StorageImageArrayDynamicIndexing, INDEXED_STORAGE_IMAGES),
    NEEDS(UniformTexelBufferArrayDynamicIndexing, INDEXED_TEXEL_BUFFERS),
    NEEDS(StorageTexelBufferArrayDynamicIndexing, INDEXED_TEXEL_BUFFERS),
    NEEDS(ShaderNonUniform, DESCRIPTOR_INDEXING),
    NEEDS(RuntimeDescriptorArray, DESCRIPTOR_INDEXING),
    NEEDS(UniformBufferArrayNonUniformIndexing, NONUNIFORM_UNIFORM_BUFFERS),
    NEEDS(StorageBufferArrayNonUniformIndexing, NONUNIFORM_STORAGE_BUFFERS),
    NEEDS(SampledImageArrayNonUniformIndexing, NONUNIFORM_SAMPLED_IMAGES),
    NEEDS(StorageImageArrayNonUniformIndexing, NONUNIFORM_STORAGE_IMAGES),
    NEEDS(UniformTexelBufferArrayNonUniformIndexing, NONUNIFORM_TEXEL_BUFFERS),
    NEEDS(StorageTexelBufferArrayNonUniformIndexing, NONUNIFORM_TEXEL_BUFFERS),
    NEEDS(DotProduct, INTEGER_DOT),
    NEEDS(DotProductInputAll, INTEGER_DOT),
    NEEDS(DotProductInput4x8Bit, INTEGER_DOT),
    NEEDS(DotProductInput4x8BitPacked, INTEGER_DOT),
    NEEDS(ShaderClockKHR, SHADER_CLOCK),
    NEEDS(WorkgroupMemoryExplicitLayoutKHR, EXPLICIT_SHARED_LAYOUT),
    NEEDS(CooperativeMatrixNV, COOPERATIVE_MATRIX_NV),
    NEEDS(WorkgroupMemoryExplicitLayout8BitAccessKHR, EXPLICIT_SHARED_LAYOUT_8),
    NEEDS(WorkgroupMemoryExplicitLayout16BitAccessKHR, EXPLICIT_SHARED_LAYOUT_16),
    NEEDS(ExpectAssumeKHR, EXPECT_ASSUME),
    NEEDS(GroupNonUniformRotateKHR, SUBGROUP_ROTATE),
    NEEDS(GroupNonUniformVote, SUBGROUP_VOTE),
    NEEDS(GroupNonUniformArithmetic, SUBGROUP_ARITHMETIC),
    NEEDS(GroupNonUniformBallot, SUBGROUP_BALLOT),
    NEEDS(GroupNonUniformShuffle, SUBGROUP_SHUFFLE),
    NEEDS(GroupNonUniformShuffleRelative, SUBGROUP_SHUFFLE_RELATIVE),
    NEEDS(GroupNonUniformClustered, SUBGROUP_CLUSTERED),
    NEEDS(GroupNonUniformQuad, SUBGROUP_QUAD),
    /* By number, since some distributions' headers lack them. */
    {4212, GML_FEATURE_FLOAT8},
    {4213, GML_FEATURE_FLOAT8_MATRICES},
    {4473, GML_FEATURE_UNTYPED_POINTERS},
    {5087, GML_FEATURE_QUAD_CONTROL},
    {5116, GML_FEATURE_BFLOAT16},
    {5117, GML_FEATURE_BFLOAT16_DOT},
    {5118, GML_FEATURE_BFLOAT16_MATRICES},
    {5404, GML_FEATURE_FLOAT16_VECTOR_ATOMICS},
    {5426, GML_FEATURE_INDEXING_64},
    {5430, GML_FEATURE_MATRIX_REDUCTIONS},
    {5431, GML_FEATURE_MATRIX_CONVERSIONS},
    {5432, GML_FEATURE_MATRIX_PER_ELEMENT},
    {5433, GML_FEATURE_MATRIX_TENSORS},
    {5434, GML_FEATURE_MATRIX_BLOCK_LOADS},
    {5439, GML_FEATURE_MATRIX_TENSORS},
    {6022, GML_FEATURE_COOPERATIVE_MATRIX},
    {6024, GML_FEATURE_REPLICATED_COMPOSITES},
    {6029, GML_FEATURE_FLOAT_CONTROLS_2},
};

/* These come with no capability. */
static void note_extension(gml_shader *shader, const char *name) {
    shader->needs[GML_FEATURE_MAXIMAL_RECONVERGENCE] |= strcmp(name, "SPV_KHR_maximal_reconvergence") == 0;
    shader->needs[GML_FEATURE_UNIFORM_CONTROL_FLOW] |= strcmp(name, "SPV_KHR_subgroup_uniform_control_flow") == 0;
    shader->needs[GML_FEATURE_RELAXED_INSTRUCTIONS] |= strcmp(name, "SPV_KHR_relaxed_extended_instruction") == 0;
}

/* By disassembling a module that holds nothing else. */
static gml_label capability_name(const gml_shader *shader, const uint32_t *instruction) {
    const uint32_t *header = shader->words;
    const uint32_t alone[] = {header[0], header[1], 0, 1, 0, instruction[0], instruction[1]};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spvBinaryToText(context, alone, GML_COUNT(alone), SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, NULL);
    const char *name = text ? text->str + strlen("OpCapability ") : "?";
    gml_label label = gml_label_format("%.*s", (int)strcspn(name, "\n"), name);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return label;
}

bool gml_reflect_capabilities(const gml_module *module, gml_error *error) {
    gml_shader *shader = module->shader;
    for (size_t i = 0; gml_opcode(module->instructions[i]) == SpvOpCapability; i++) {
        uint32_t capability = module->instructions[i][1];
        size_t row = 0;
        while (row < GML_COUNT(known) && known[row].capability != capability)
            row++;
        if (row == GML_COUNT(known))
            return GML_UNSUPPORTED(error, "it needs the capability %s, which this program does not enable",
                                   capability_name(shader, module->instructions[i]).text);
        if (known[row].feature != ALWAYS)
            shader->needs[known[row].feature] = true;
        shader->uses_subgroups |=
            capability >= SpvCapabilityGroupNonUniform && capability <= SpvCapabilityGroupNonUniformQuad;
    }
    for (size_t i = 0; i < module->first_function; i++)
        if (gml_opcode(module->instructions[i]) == SpvOpExtension)
            note_extension(shader, (const char *)&module->instructions[i][1]);
    return true;
}
