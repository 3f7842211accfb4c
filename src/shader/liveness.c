/* Which scalars of each value are used. A shader that loads a whole structure and uses one field of it costs only that
   field, since every compiler drops the rest. Variables count as used wherever they are read. */
#include "shader/accesses.h"

#define ALL UINT64_MAX
#define UNKNOWN UINT32_MAX

typedef struct liveness {
    const gml_module *module;
    const uint8_t *roles;
    uint64_t *live; /* of a variable, its contents; of a function, its result */
    bool grew;
} liveness;

/* Scalars from `first` on, in a value or a variable. */
typedef struct part {
    uint32_t id, first;
} part;

static void use(liveness *job, uint32_t id, uint64_t bits) {
    job->grew |= (bits & ~job->live[id]) != 0;
    job->live[id] |= bits;
}

static void use_part(liveness *job, part used, uint32_t type, uint64_t bits) {
    uint32_t count = gml_type_scalars(job->module, type);
    if (count < 64)
        bits &= (1ULL << count) - 1;
    if (bits)
        use(job, used.id, used.first == UNKNOWN || used.first + count >= 64 ? ALL : bits << used.first);
}

static uint64_t live_in_part(const liveness *job, part read, uint32_t type) {
    uint32_t count = gml_type_scalars(job->module, type);
    if (read.first == UNKNOWN || read.first + count >= 64)
        return job->live[read.id] ? ALL : 0;
    return job->live[read.id] >> read.first & ((1ULL << count) - 1);
}

static void step_into(const gml_module *module, part *at, uint32_t *type, uint32_t index) {
    if (at->first == UNKNOWN || index >= gml_type_parts(module, *type) || index >= 64) {
        at->first = UNKNOWN;
        return;
    }
    for (uint32_t i = 0; i < index; i++)
        at->first += gml_type_scalars(module, gml_part_type(module, *type, i));
    *type = gml_part_type(module, *type, index);
}

static bool is_chain(const uint32_t *word) {
    return gml_opcode(word) == SpvOpAccessChain || gml_opcode(word) == SpvOpInBoundsAccessChain;
}

/* The pointer's type if it is to a thread's own variable, or NULL. */
static const uint32_t *local_pointer(const gml_module *module, uint32_t id) {
    const uint32_t *word = module->definitions[id];
    if (!word || !gml_is_declared_by(module, word, 2) || gml_opcode(word) == SpvOpFunction)
        return NULL;
    const uint32_t *type = module->definitions[word[1]];
    bool is_local = gml_opcode(type) == SpvOpTypePointer &&
                    (type[2] == SpvStorageClassFunction || type[2] == SpvStorageClassPrivate);
    return is_local ? type : NULL;
}

static part pointed_to(const gml_module *module, uint32_t id) {
    const uint32_t *word = module->definitions[id];
    if (gml_opcode(word) == SpvOpCopyObject)
        return pointed_to(module, word[3]);
    if (!is_chain(word))
        return (part){id};
    part at = pointed_to(module, word[3]);
    uint32_t type = module->definitions[gml_type_of_value(module, word[3])][3];
    for (uint32_t i = 4; i < gml_word_count(word); i++) {
        const uint32_t *index = module->definitions[word[i]];
        step_into(module, &at, &type, gml_opcode(index) == SpvOpConstant ? index[3] : UNKNOWN);
    }
    return at;
}

static void use_whole(liveness *job, uint32_t id) {
    use(job, local_pointer(job->module, id) ? pointed_to(job->module, id).id : id, ALL);
}

static void use_operands(liveness *job, const uint32_t *word, uint32_t first) {
    const uint8_t *roles = job->roles + (word - job->module->shader->words);
    for (uint32_t i = first; i < gml_word_count(word); i++)
        if (roles[i] == GML_WORD_ID)
            use_whole(job, word[i]);
}

static void visit_call(liveness *job, const uint32_t *call) {
    const gml_module *module = job->module;
    use(job, call[3], job->live[call[2]]);
    const uint32_t *parameter = module->definitions[call[3]];
    for (uint32_t i = 4; i < gml_word_count(call); i++) {
        do
            parameter += gml_word_count(parameter);
        while (gml_opcode(parameter) != SpvOpFunctionParameter);
        if (!local_pointer(module, call[i])) {
            use(job, call[i], job->live[parameter[2]]);
            continue;
        }
        const part passed = pointed_to(module, call[i]);
        const uint32_t type = local_pointer(module, call[i])[3];
        use_part(job, passed, type, job->live[parameter[2]]);
        use(job, parameter[2], live_in_part(job, passed, type));
    }
}

static void visit_extract(liveness *job, const uint32_t *word) {
    part at = {word[3]};
    uint32_t type = gml_type_of_value(job->module, word[3]);
    for (uint32_t i = 4; i < gml_word_count(word); i++)
        step_into(job->module, &at, &type, word[i]);
    use_part(job, at, word[1], job->live[word[2]]);
}

static void visit_construct(liveness *job, const uint32_t *word) {
    part at = {word[2]};
    for (uint32_t i = 3; i < gml_word_count(word); i++) {
        uint32_t type = gml_type_of_value(job->module, word[i]);
        use(job, word[i], live_in_part(job, at, type));
        at.first += gml_type_scalars(job->module, type);
    }
}

static void visit_shuffle(liveness *job, const uint32_t *word) {
    const uint32_t first_count = gml_type_scalars(job->module, gml_type_of_value(job->module, word[3]));
    for (uint32_t i = 5; i < gml_word_count(word); i++)
        if (job->live[word[2]] >> (i - 5) & 1 && word[i] < 32)
            use(job, word[i] < first_count ? word[3] : word[4],
                1ULL << (word[i] < first_count ? word[i] : word[i] - first_count));
}

static void visit(liveness *job, const uint32_t *word, uint32_t function) {
    const gml_module *module = job->module;
    const SpvOp opcode = gml_opcode(word);
    if (opcode == SpvOpLoad && local_pointer(module, word[3]))
        use_part(job, pointed_to(module, word[3]), word[1], job->live[word[2]]);
    else if (opcode == SpvOpStore && local_pointer(module, word[1]))
        use(job, word[2], live_in_part(job, pointed_to(module, word[1]), gml_type_of_value(module, word[2])));
    else if (is_chain(word))
        use_operands(job, word, local_pointer(module, word[3]) ? 4 : 3);
    else if (opcode == SpvOpFunctionCall)
        visit_call(job, word);
    else if (opcode == SpvOpReturnValue)
        use(job, word[1], job->live[function]);
    else if (opcode == SpvOpCompositeExtract)
        visit_extract(job, word);
    else if (opcode == SpvOpCompositeConstruct)
        visit_construct(job, word);
    else if (opcode == SpvOpVectorShuffle)
        visit_shuffle(job, word);
    else if (opcode == SpvOpCopyLogical || opcode == SpvOpCopyObject)
        use(job, word[3], job->live[word[2]]);
    else if (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount && !job->live[word[2]])
        return; /* arithmetic whose result is unused */
    else if (!gml_is_debug_information(module, word))
        use_operands(job, word, 1);
}

const uint64_t *gml_find_live_scalars(gml_arena *arena, const gml_module *module, const uint8_t *roles) {
    liveness job = {module, roles, gml_arena_allocate(arena, module->shader->words[3], sizeof(uint64_t)), true};
    uint32_t *functions = gml_arena_allocate(arena, module->count, sizeof *functions);
    for (size_t i = module->first_function; i < module->count; i++)
        functions[i] =
            gml_opcode(module->instructions[i]) == SpvOpFunction ? module->instructions[i][2] : functions[i - 1];
    while (job.grew) {
        job.grew = false;
        for (size_t i = module->count; i-- > module->first_function;)
            if (module->used[functions[i]])
                visit(&job, module->instructions[i], functions[i]);
    }
    return job.live;
}
