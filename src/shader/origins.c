/* Follows integers from buffers, atomics and built-ins through arithmetic, variables and calls, in any order of
   execution. A mask, a remainder or a long shift brings any value into range, so a buffer's trail ends there. */
#include "shader/origins.h"

#define MOST_PASSES 64

_Static_assert(GML_MAX_SLOTS <= 32, "each slot has a bit");

typedef struct tracing {
    const gml_module *module;
    uint64_t *origins;
    bool *is_descriptor;
    uint32_t *first_parameter; /* by function: its place among the instructions */
    uint32_t function;
    bool grew;
} tracing;

static void add(tracing *job, uint32_t id, uint64_t origins) {
    job->grew |= (origins & ~job->origins[id]) != 0;
    job->origins[id] |= origins;
}

static uint32_t root_of(const gml_module *module, uint32_t pointer) {
    const uint32_t *word = module->definitions[pointer];
    while (gml_opcode(word) == SpvOpAccessChain || gml_opcode(word) == SpvOpInBoundsAccessChain)
        word = module->definitions[word[3]];
    return word[2];
}

static uint64_t of_operands(const tracing *job, const uint32_t *word, uint32_t first, uint32_t end) {
    uint64_t origins = 0;
    for (uint32_t i = first; i < GML_MIN(end, gml_word_count(word)); i++)
        origins |= job->origins[word[i]];
    return origins;
}

static void pass_arguments(tracing *job, const uint32_t *call) {
    const gml_module *module = job->module;
    size_t at = job->first_parameter[call[3]];
    for (uint32_t i = 4; at && i < gml_word_count(call) && at < module->count; at++) {
        const uint32_t *parameter = module->instructions[at];
        if (gml_opcode(parameter) != SpvOpFunctionParameter)
            continue;
        const uint32_t argument = root_of(module, call[i++]);
        add(job, parameter[2], job->origins[argument]);
        if (gml_opcode(module->definitions[parameter[1]]) == SpvOpTypePointer && !job->is_descriptor[argument])
            add(job, argument, job->origins[parameter[2]]);
    }
}

static uint64_t of_result(const tracing *job, const uint32_t *word) {
    const SpvOp opcode = gml_opcode(word);
    switch (opcode) {
    case SpvOpLoad: return job->origins[root_of(job->module, word[3])];
    case SpvOpFunctionCall:
    case SpvOpImage:
    case SpvOpImageFetch:
    case SpvOpImageRead:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpCompositeExtract:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpBitcast:
    case SpvOpAny:
    case SpvOpAll:
    case SpvOpSNegate: return job->origins[word[3]];
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpShiftLeftLogical:
    case SpvOpBitwiseOr: return of_operands(job, word, 3, 5);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: /* a short one turns a byte's address into an index */
        return of_operands(job, word, 3, 5) & ~(gml_module_constant(job->module, word[4], 0) > 4 ? GML_FROM_SLOTS : 0);
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseXor:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem: return of_operands(job, word, 3, 5) & ~GML_FROM_SLOTS;
    case SpvOpSelect: return of_operands(job, word, 4, 6);
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformShuffle: return job->origins[word[4]];
    case SpvOpPhi:
    case SpvOpCompositeConstruct: return of_operands(job, word, 3, UINT32_MAX);
    case SpvOpExtInst: return of_operands(job, word, 5, 8);
    default:
        if (opcode >= SpvOpAtomicExchange && opcode <= SpvOpAtomicISub)
            return GML_FROM_ATOMIC;
        return opcode >= SpvOpLogicalEqual && opcode <= SpvOpSLessThanEqual ? of_operands(job, word, 3, 5) : 0;
    }
}

static void follow(tracing *job, const uint32_t *word) {
    const SpvOp opcode = gml_opcode(word);
    if (opcode == SpvOpFunction)
        job->function = word[2];
    if (opcode == SpvOpReturnValue)
        add(job, job->function, job->origins[word[1]]);
    if (opcode == SpvOpFunctionCall)
        pass_arguments(job, word);
    if (opcode == SpvOpStore && !job->is_descriptor[root_of(job->module, word[1])])
        add(job, root_of(job->module, word[1]), job->origins[word[2]]);
    /* Only in GLSL's own set of extended instructions is every operand sure to be an id. */
    if (opcode == SpvOpExtInst && *(const char *)&job->module->definitions[word[3]][2] != 'G')
        return;
    const uint64_t origins = of_result(job, word);
    if (origins)
        add(job, word[2], origins);
}

static void seed(tracing *job, uint32_t variable) {
    const uint32_t slot = gml_slot_of_variable(job->module, variable);
    const uint32_t *built_in = gml_module_decoration(job->module, variable, GML_WHOLE_ID, SpvDecorationBuiltIn);
    job->is_descriptor[variable] = slot < GML_MAX_SLOTS;
    if (slot < GML_MAX_SLOTS)
        job->origins[variable] = 1ULL << slot;
    else if (built_in && *built_in != SpvBuiltInNumWorkgroups)
        job->origins[variable] = *built_in == SpvBuiltInWorkgroupId ? GML_FROM_GROUP : GML_FROM_THREAD;
}

const uint64_t *gml_find_origins(gml_arena *arena, const gml_module *module) {
    const uint32_t ids = module->shader->words[3];
    tracing job = {module, gml_arena_allocate(arena, ids, sizeof(uint64_t)),
                   gml_arena_allocate(arena, ids, sizeof(bool)), gml_arena_allocate(arena, ids, sizeof(uint32_t)),
                   .grew = true};
    for (size_t i = 0; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpVariable && i < module->first_function)
            seed(&job, word[2]);
        if (gml_opcode(word) == SpvOpFunction)
            job.first_parameter[word[2]] = (uint32_t)i + 1;
    }
    for (int pass = 0; job.grew && pass < MOST_PASSES; pass++) {
        job.grew = false;
        for (size_t i = module->first_function; i < module->count; i++)
            follow(&job, module->instructions[i]);
    }
    return job.origins;
}

uint64_t gml_loop_origins(gml_arena *arena, const gml_module *module, const uint64_t *origins) {
    bool *leaves_loop = gml_arena_allocate(arena, module->shader->words[3], sizeof(bool));
    uint32_t block = 0;
    for (size_t i = module->first_function; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpLabel)
            block = word[1];
        if (gml_opcode(word) == SpvOpLoopMerge)
            leaves_loop[word[1]] = true;
        if (gml_opcode(word) == SpvOpBranch && leaves_loop[word[1]]) /* a break */
            leaves_loop[block] = true;
    }
    uint64_t found = 0;
    for (size_t i = module->first_function; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpBranchConditional && (leaves_loop[word[2]] || leaves_loop[word[3]]))
            found |= origins[word[1]];
    }
    return found;
}
