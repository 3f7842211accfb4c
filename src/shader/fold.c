/* The values of constants and the sizes of types. Each is defined before its use, so one pass finds them all. */
#include "shader/module.h"

#define COMPONENTS 4

struct gml_folded {
    uint32_t value[COMPONENTS]; /* a scalar's is in each */
    double packed_bytes;
};

uint32_t gml_module_constant(const gml_module *module, uint32_t id, uint32_t component) {
    return id < module->shader->words[3] && component < COMPONENTS ? module->folded[id].value[component] : 0;
}

double gml_module_packed_bytes(const gml_module *module, uint32_t type) { return module->folded[type].packed_bytes; }

static uint32_t operand(const gml_module *module, const uint32_t *word, uint32_t index, uint32_t component) {
    return index < gml_word_count(word) ? gml_module_constant(module, word[index], component) : 0;
}

/* The operations with which shaders size their arrays. Any other gives 0, which only understates shared memory. */
static uint32_t operate(const gml_module *module, const uint32_t *word, uint32_t component) {
    uint32_t a = operand(module, word, 4, component);
    uint32_t b = operand(module, word, 5, component);
    switch (word[3]) {
    case SpvOpCompositeExtract: return gml_word_count(word) == 6 ? operand(module, word, 4, word[5]) : 0;
    case SpvOpIAdd: return a + b;
    case SpvOpISub: return a - b;
    case SpvOpIMul: return a * b;
    case SpvOpUDiv:
    case SpvOpSDiv: return b ? a / b : 0;
    case SpvOpUMod: return b ? a % b : 0;
    case SpvOpShiftLeftLogical: return a << (b & 31);
    case SpvOpShiftRightLogical: return a >> (b & 31);
    case SpvOpULessThan: return a < b;
    case SpvOpUGreaterThan: return a > b;
    case SpvOpSelect: return a ? b : operand(module, word, 6, component);
    default: return 0;
    }
}

static uint32_t value_of(const gml_module *module, const uint32_t *word, uint32_t component) {
    switch (gml_opcode(word)) {
    case SpvOpConstant:
    case SpvOpSpecConstant: return word[3];
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: return 1;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: return operand(module, word, 3 + component, 0);
    case SpvOpSpecConstantOp: return operate(module, word, component);
    default: return 0;
    }
}

static double bytes_of(const gml_module *module, const uint32_t *word) {
    double sum = 0;
    switch (gml_opcode(word)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return gml_module_packed_bytes(module, word[2]) * word[3];
    case SpvOpTypeArray: return gml_module_packed_bytes(module, word[2]) * gml_module_constant(module, word[3], 0);
    case SpvOpTypeStruct:
        for (uint32_t member = 2; member < gml_word_count(word); member++)
            sum += gml_module_packed_bytes(module, word[member]);
        return sum;
    default: return (double)gml_type_bytes(gml_module_scalar_type(module, word[1]));
    }
}

void gml_module_fold(gml_module *module) {
    uint32_t id_bound = module->shader->words[3];
    module->folded = gml_arena_allocate(&module->scratch, id_bound, sizeof *module->folded);
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        /* A type's id is its first operand; a constant's follows its type. */
        if (gml_word_count(word) > 1 && word[1] < id_bound && module->definitions[word[1]] == word)
            module->folded[word[1]].packed_bytes = bytes_of(module, word);
        else if (gml_word_count(word) > 2 && word[2] < id_bound && module->definitions[word[2]] == word)
            for (uint32_t component = 0; component < COMPONENTS; component++)
                module->folded[word[2]].value[component] = value_of(module, word, component);
    }
}
