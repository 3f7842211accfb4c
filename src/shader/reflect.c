#include "base/numbers.h"
#include "shader/shader.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

/* What is known of one SPIR-V id. Definitions come before their uses, so one pass is enough. */
typedef struct id_facts {
    uint64_t bytes; /* of a type, or of what a pointer points to */
    uint32_t value; /* of a constant */
    uint32_t set, binding;
    bool has_binding, has_descriptor;
    gml_descriptor descriptor;
} id_facts;

typedef struct reflection {
    gml_arena *arena;
    gml_shader *shader;
    id_facts *ids;
    gml_error *error;
} reflection;

static void note_capability(gml_shader *shader, uint32_t capability) {
    static const struct {
        SpvCapability capability;
        gml_feature feature;
    } needs[] = {
        {SpvCapabilityFloat16, GML_FEATURE_FLOAT16},
        {SpvCapabilityFloat64, GML_FEATURE_FLOAT64},
        {SpvCapabilityInt8, GML_FEATURE_INT8},
        {SpvCapabilityInt16, GML_FEATURE_INT16},
        {SpvCapabilityInt64, GML_FEATURE_INT64},
        {SpvCapabilityStorageBuffer8BitAccess, GML_FEATURE_STORAGE_8},
        {SpvCapabilityStorageBuffer16BitAccess, GML_FEATURE_STORAGE_16},
        {SpvCapabilityInt64Atomics, GML_FEATURE_INT64_ATOMICS},
        {SpvCapabilityAtomicFloat32AddEXT, GML_FEATURE_FLOAT_ATOMIC_ADD},
        {SpvCapabilityVulkanMemoryModel, GML_FEATURE_MEMORY_MODEL},
        {SpvCapabilityGroupNonUniformVote, GML_FEATURE_SUBGROUP_VOTE},
        {SpvCapabilityGroupNonUniformArithmetic, GML_FEATURE_SUBGROUP_ARITHMETIC},
        {SpvCapabilityGroupNonUniformBallot, GML_FEATURE_SUBGROUP_BALLOT},
        {SpvCapabilityGroupNonUniformShuffle, GML_FEATURE_SUBGROUP_SHUFFLE},
        {SpvCapabilityGroupNonUniformShuffleRelative, GML_FEATURE_SUBGROUP_SHUFFLE_RELATIVE},
        {SpvCapabilityGroupNonUniformClustered, GML_FEATURE_SUBGROUP_CLUSTERED},
        {SpvCapabilityGroupNonUniformQuad, GML_FEATURE_SUBGROUP_QUAD},
    };
    for (size_t i = 0; i < GML_COUNT(needs); i++)
        shader->needs[needs[i].feature] |= (uint32_t)needs[i].capability == capability;
    shader->uses_subgroups |= capability == SpvCapabilityGroupNonUniform;
}

static void note_descriptor(id_facts *type, gml_descriptor descriptor) {
    type->descriptor = descriptor;
    type->has_descriptor = true;
}

static bool note_variable(reflection *job, const id_facts *pointer, const id_facts *variable, uint32_t storage) {
    gml_shader *shader = job->shader;
    if (storage == SpvStorageClassWorkgroup)
        shader->shared_bytes += pointer->bytes;
    if (!variable->has_binding)
        return true;
    if (variable->set != 0 || !pointer->has_descriptor)
        return GML_FAIL(job->error, "set %u, binding %u is not one buffer, storage image or sampler at set 0",
                        variable->set, variable->binding);
    for (size_t i = 0; i < shader->binding_count; i++)
        if (shader->bindings[i].binding == variable->binding)
            return true; /* another view of the same buffer */
    *GML_APPEND(job->arena, shader->bindings, shader->binding_count) =
        (gml_shader_binding){variable->binding, pointer->descriptor};
    return true;
}

static void note_type(id_facts *ids, const spv_parsed_instruction_t *instruction) {
    const uint32_t *word = instruction->words;
    id_facts *type = &ids[instruction->result_id];
    switch (instruction->opcode) {
    case SpvOpTypeBool: type->bytes = 4; break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: type->bytes = word[2] / 8; break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: type->bytes = ids[word[2]].bytes * word[3]; break;
    case SpvOpTypeArray: type->bytes = ids[word[2]].bytes * ids[word[3]].value; break;
    case SpvOpTypeStruct:
        for (size_t member = 2; member < instruction->num_words; member++)
            type->bytes += ids[word[member]].bytes;
        note_descriptor(type, GML_STORAGE_BUFFER);
        break;
    case SpvOpTypeImage: {
        bool for_storage = word[7] == 2;
        if ((word[3] == SpvDimBuffer) != for_storage)
            note_descriptor(type, for_storage ? GML_STORAGE_IMAGE : GML_TEXEL_BUFFER);
        break;
    }
    case SpvOpTypeSampledImage:
        note_descriptor(type, ids[word[2]].descriptor == GML_TEXEL_BUFFER ? GML_TEXEL_BUFFER : GML_SAMPLED_IMAGE);
        break;
    case SpvOpTypePointer:
        *type = ids[word[3]];
        if (word[2] == SpvStorageClassUniform)
            type->descriptor = GML_UNIFORM_BUFFER;
        break;
    default: break;
    }
}

static spv_result_t note_instruction(void *context, const spv_parsed_instruction_t *instruction) {
    reflection *job = context;
    const uint32_t *word = instruction->words;
    switch (instruction->opcode) {
    case SpvOpCapability: note_capability(job->shader, word[1]); break;
    case SpvOpExecutionMode:
        for (size_t axis = 0; axis < 3 && word[2] == SpvExecutionModeLocalSize; axis++)
            job->shader->workgroup[axis] = word[3 + axis];
        break;
    case SpvOpDecorate:
        if (word[2] == SpvDecorationDescriptorSet)
            job->ids[word[1]].set = word[3];
        if (word[2] == SpvDecorationBinding) {
            job->ids[word[1]].binding = word[3];
            job->ids[word[1]].has_binding = true;
        }
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant: job->ids[word[2]].value = word[3]; break;
    case SpvOpVariable:
        return note_variable(job, &job->ids[word[1]], &job->ids[word[2]], word[3]) ? SPV_SUCCESS
                                                                                   : SPV_REQUESTED_TERMINATION;
    default: note_type(job->ids, instruction);
    }
    return SPV_SUCCESS;
}

bool gml_shader_reflect(gml_arena *arena, gml_shader *shader, gml_error *error) {
    uint32_t id_bound = shader->words[3];
    reflection job = {arena, shader, gml_allocate(id_bound, sizeof(id_facts)), error};
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_result_t result =
        spvBinaryParse(context, &job, shader->words, shader->word_count, NULL, note_instruction, NULL);
    spvContextDestroy(context);
    free(job.ids);
    if (result != SPV_SUCCESS && result != SPV_REQUESTED_TERMINATION)
        return GML_FAIL(error, "the compiler's SPIR-V cannot be read");
    return result == SPV_SUCCESS;
}
