/* Finds the instructions that read or write a buffer, an image or shared memory. */
#include "shader/accesses.h"

/* Debian 12's headers lack these. */
enum {
    TYPE_MATRIX_KHR = 4456,
    MATRIX_LOAD_KHR = 4457,
    MATRIX_STORE_KHR = 4458,
    VECTOR_MULTIPLY_NV = 5289,
    VECTOR_OUTER_PRODUCT_NV = 5290,
    VECTOR_REDUCE_NV = 5291,
    VECTOR_MULTIPLY_ADD_NV = 5292,
    VECTOR_LOAD_NV = 5302,
    VECTOR_STORE_NV = 5303,
    TENSOR_LOAD_NV = 5367,
    TENSOR_STORE_NV = 5368
};

typedef struct finding {
    gml_arena *arena;
    const gml_module *module;
    gml_found_accesses found;
    size_t instruction;
} finding;

static gml_found_access *add(finding *job, uint32_t operand, gml_access_kind kind) {
    const gml_module *module = job->module;
    gml_found_access access = {
        {.kind = kind, .reads = kind != GML_STORE, .writes = kind != GML_LOAD}, job->instruction, .operand = operand};
    const uint32_t *texel = module->definitions[operand];
    if (gml_opcode(texel) == SpvOpImageTexelPointer)
        access.coordinates = texel[4];
    if (!gml_follow_pointer(job->arena, module, operand, &access.pointer, &access.about))
        return NULL;
    access.about.uncounted = access.about.unchecked;
    if (!access.about.unchecked && access.about.space != GML_SPACE_IMAGE)
        access.bytes = gml_shape_bytes(module, access.pointer.shape);
    gml_found_access *added = GML_APPEND(job->arena, job->found.items, job->found.count);
    *added = access;
    return added;
}

/* `at` is where the memory operands would start. */
static void add_plain(finding *job, const uint32_t *word, uint32_t operand, gml_access_kind kind, uint32_t at) {
    gml_found_access *access = add(job, operand, kind);
    if (!access || at >= gml_word_count(word))
        return;
    access->is_volatile = word[at] & (SpvMemoryAccessVolatileMask | SpvMemoryAccessNonPrivatePointerMask) &&
                          (word[at] & SpvMemoryAccessVolatileMask || access->about.space != GML_SPACE_SHARED);
    if (word[at] & SpvMemoryAccessAlignedMask)
        access->alignment = word[at + 1];
}

static void add_atomic(finding *job, uint32_t operand, bool reads, bool writes) {
    gml_found_access *access = add(job, operand, GML_ATOMIC);
    if (!access)
        return;
    access->about.reads = reads;
    access->about.writes = writes;
    access->is_volatile = true;
}

static bool chooses_a_mip(const gml_module *module, const uint32_t *word) {
    if (gml_word_count(word) < 7 || !(word[5] & (SpvImageOperandsLodMask | SpvImageOperandsGradMask)))
        return false;
    const uint32_t *level = module->definitions[word[6]];
    return gml_opcode(level) != SpvOpConstant || level[3] != 0;
}

static void add_texel(finding *job, const uint32_t *operands, gml_access_kind kind, bool is_sampled) {
    gml_found_access *access = add(job, operands[0], kind);
    access->coordinates = operands[1];
    access->is_sampled = is_sampled;
    if (is_sampled && !access->about.unchecked && access->pointer.binding->is_cube)
        access->about.uncounted = "a sample of a cube map";
    const uint32_t *word = job->module->instructions[job->instruction];
    if (kind == GML_LOAD && gml_opcode(word) != SpvOpImageGather && chooses_a_mip(job->module, word))
        access->about.uncounted = "a texel of a chosen mip";
}

static void add_unfollowed(finding *job, uint32_t operand, gml_access_kind kind, const char *what) {
    gml_found_access *access = add(job, operand, kind);
    if (access)
        access->about.unchecked = access->about.uncounted = what;
}

/* Which lane moves which element is the driver's choice, so in a buffer only the range is known. In shared memory the
   banks that meet follow from the stride, and it is counted as if each lane took a piece of a line. */
static void add_matrix(finding *job, const uint32_t *word, gml_access_kind kind) {
    const gml_module *module = job->module;
    const uint32_t *type = module->definitions[kind == GML_LOAD ? word[1] : gml_type_of_value(module, word[2])];
    const uint32_t at = kind == GML_LOAD ? 4 : 3;
    const bool is_khr = (uint32_t)gml_opcode(type) == TYPE_MATRIX_KHR;
    gml_found_access *access = add(job, word[kind == GML_LOAD ? 3 : 1], kind);
    if (!access)
        return;
    access->about.uncounted = "a cooperative matrix";
    uint32_t layout = at + 1 < gml_word_count(word) ? gml_module_constant(module, word[at + !is_khr], 0) : 2;
    access->matrix_lines = layout < 2 ? gml_module_constant(module, type[4 + layout], 0) : 0;
    if (!access->matrix_lines) {
        access->about.unchecked = access->about.uncounted;
        return;
    }
    access->matrix_stride = word[at + is_khr];
    access->bytes = gml_module_constant(module, type[5 - layout], 0) * gml_shape_bytes(module, (gml_shape){type[2]});
    if (access->about.space == GML_SPACE_SHARED && !access->about.unchecked && access->bytes % GML_MATRIX_PIECE == 0 &&
        gml_module_constant(module, type[3], 0) == SpvScopeSubgroup)
        access->about.uncounted = NULL;
}

static void add_instruction(finding *job, const uint32_t *word) {
    const uint32_t opcode = gml_opcode(word);
    switch (opcode) {
    case SpvOpLoad: add_plain(job, word, word[3], GML_LOAD, 4); break;
    case SpvOpStore: add_plain(job, word, word[1], GML_STORE, 3); break;
    case SpvOpCopyMemory:
        add_plain(job, word, word[2], GML_LOAD, 3);
        add_plain(job, word, word[1], GML_STORE, 3);
        break;
    case SpvOpAtomicLoad: add_atomic(job, word[3], true, false); break;
    case SpvOpAtomicStore: add_atomic(job, word[1], false, true); break;
    case SpvOpAtomicExchange: add_atomic(job, word[3], false, true); break;
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT: add_atomic(job, word[3], true, true); break;
    case SpvOpImageRead:
    case SpvOpImageFetch: add_texel(job, &word[3], GML_LOAD, false); break;
    case SpvOpImageWrite: add_texel(job, &word[1], GML_STORE, false); break;
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageGather: add_texel(job, &word[3], GML_LOAD, true); break;
    case SpvOpImageSampleProjExplicitLod: add_unfollowed(job, word[3], GML_LOAD, "a projected sample"); break;
    case MATRIX_LOAD_KHR:
    case SpvOpCooperativeMatrixLoadNV: add_matrix(job, word, GML_LOAD); break;
    case MATRIX_STORE_KHR:
    case SpvOpCooperativeMatrixStoreNV: add_matrix(job, word, GML_STORE); break;
    case TENSOR_LOAD_NV: add_unfollowed(job, word[3], GML_LOAD, "a tensor"); break;
    case TENSOR_STORE_NV: add_unfollowed(job, word[1], GML_STORE, "a tensor"); break;
    case VECTOR_LOAD_NV: add_unfollowed(job, word[3], GML_LOAD, "a cooperative vector"); break;
    case VECTOR_MULTIPLY_NV:
    case VECTOR_MULTIPLY_ADD_NV: add_unfollowed(job, word[5], GML_LOAD, "a cooperative vector"); break;
    case VECTOR_OUTER_PRODUCT_NV:
    case VECTOR_REDUCE_NV:
    case VECTOR_STORE_NV: add_unfollowed(job, word[1], GML_STORE, "a cooperative vector"); break;
    default:
        if (opcode >= SpvOpAtomicCompareExchange && opcode <= SpvOpAtomicXor)
            add_atomic(job, word[3], true, true);
    }
}

gml_found_accesses gml_find_accesses(gml_arena *arena, const gml_module *module) {
    finding job = {arena, module};
    bool is_reached = false;
    for (job.instruction = module->first_function; job.instruction < module->count; job.instruction++) {
        const uint32_t *word = module->instructions[job.instruction];
        if (gml_opcode(word) == SpvOpFunction)
            is_reached = module->used[word[2]];
        if (is_reached)
            add_instruction(&job, word);
    }
    return job.found;
}
