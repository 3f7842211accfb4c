/* The values of integer constants. SPIRV-Tools works out those that are computed from specialisation constants. It is
   given a module of the constants alone, which is quick, and leaves the words that the driver gets as they are. */
#include "shader/libraries.h"
#include "shader/module.h"

#include <string.h>

typedef struct folding {
    gml_module *module;
    uint32_t *words;
    size_t count;
    bool *is_copied; /* by id */
} folding;

uint32_t gml_module_constant(const gml_module *module, uint32_t id, uint32_t component) {
    const uint32_t *word = id < module->shader->words[3] ? module->definitions[id] : NULL;
    if (word && (gml_opcode(word) == SpvOpConstantComposite || gml_opcode(word) == SpvOpSpecConstantComposite))
        return 3 + component < gml_word_count(word) ? module->values[word[3 + component]] : GML_UNKNOWN_SIZE;
    return word ? module->values[id] : GML_UNKNOWN_SIZE;
}

static void note_value(uint32_t *values, const uint32_t *word) {
    SpvOp opcode = gml_opcode(word);
    if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant)
        values[word[2]] = gml_word_count(word) > 4 && word[4] ? GML_UNKNOWN_SIZE : word[3];
    else if (opcode == SpvOpConstantNull)
        values[word[2]] = 0;
}

static uint32_t *unknown_values(gml_arena *arena, uint32_t id_bound) {
    return memset(gml_arena_allocate(arena, id_bound, sizeof(uint32_t)), 0xff, id_bound * sizeof(uint32_t));
}

static void append(folding *job, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        *GML_APPEND(&job->module->scratch, job->words, job->count) = words[i];
}

/* Copies an instruction if the ids in its words from `first` to before `end` are there. */
static void copy(folding *job, const uint32_t *word, uint32_t id, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < GML_MIN(end, gml_word_count(word)); i++)
        if (word[i] >= job->module->shader->words[3] || !job->is_copied[word[i]])
            return;
    job->is_copied[id] = true;
    append(job, word, gml_word_count(word));
}

/* Where the ids among an operation's operands end, and its literals begin. */
static uint32_t end_of_ids(const uint32_t *operation) {
    if (operation[3] == SpvOpCompositeExtract)
        return 5;
    return operation[3] == SpvOpCompositeInsert || operation[3] == SpvOpVectorShuffle ? 6 : UINT32_MAX;
}

static void copy_if_needed(folding *job, const uint32_t *word) {
    SpvOp opcode = gml_opcode(word);
    if (opcode == SpvOpTypeBool || opcode == SpvOpTypeInt)
        copy(job, word, word[1], 0, 0);
    else if (opcode == SpvOpTypeVector)
        copy(job, word, word[1], 2, 3);
    else if (opcode == SpvOpTypeArray || opcode == SpvOpTypeStruct)
        copy(job, word, word[1], 2, UINT32_MAX);
    else if (opcode < SpvOpConstantTrue || opcode > SpvOpSpecConstantOp || !job->is_copied[word[1]])
        return;
    else if (opcode == SpvOpSpecConstantOp)
        copy(job, word, word[2], 4, end_of_ids(word));
    else
        copy(job, word, word[2], 3,
             opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite ? UINT32_MAX : 0);
}

/* A folded value gets a new id. So each is made the length of an array, whose id is the module's bound plus its old. */
static void read_folded(void *context, const void *data, size_t bytes) {
    const folding *job = context;
    const uint32_t *words = data;
    uint32_t *values = unknown_values(&job->module->scratch, words[3]);
    uint32_t id_bound = job->module->shader->words[3];
    for (const uint32_t *word = words + GML_HEADER_WORDS; word < words + bytes / 4; word += gml_word_count(word)) {
        note_value(values, word);
        if (gml_opcode(word) == SpvOpTypeArray && word[1] >= id_bound)
            job->module->values[word[1] - id_bound] = values[word[3]];
    }
}

static bool is_integer_operation(const gml_module *module, const uint32_t *word) {
    return gml_opcode(word) == SpvOpSpecConstantOp && gml_opcode(module->definitions[word[1]]) == SpvOpTypeInt;
}

bool gml_module_check_constants(const gml_module *module, gml_error *error) {
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        uint32_t end = gml_opcode(word) == SpvOpSpecConstantOp ? GML_MIN(end_of_ids(word), gml_word_count(word)) : 0;
        for (uint32_t k = 4; k < end; k++)
            if (word[k] < module->shader->words[3] &&
                (!module->definitions[word[k]] || module->definitions[word[k]] > word))
                return GML_FAIL(error, "glslang miscompiles && and || in a constant that is computed from "
                                       "specialisation constants; give the right side a constant of its own");
    }
    return true;
}

void gml_module_fold(gml_module *module) {
    const uint32_t *header = module->shader->words;
    uint32_t id_bound = header[3];
    module->values = unknown_values(&module->scratch, id_bound);
    bool has_operations = false;
    for (size_t i = 0; i < module->first_function; i++) {
        note_value(module->values, module->instructions[i]);
        has_operations |= is_integer_operation(module, module->instructions[i]);
    }
    if (!has_operations)
        return;
    folding job = {module, .is_copied = gml_arena_allocate(&module->scratch, id_bound, sizeof(bool))};
    append(&job, (const uint32_t[]){header[0], header[1], 0, 2 * id_bound, 0}, GML_HEADER_WORDS);
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        copy_if_needed(&job, word);
        if (is_integer_operation(module, word) && job.is_copied[word[2]])
            append(&job,
                   (const uint32_t[]){4U << SpvWordCountShift | SpvOpTypeArray, id_bound + word[2], word[1], word[2]},
                   4);
    }
    gml_spirv_fold(job.words, job.count, read_folded, &job);
}
