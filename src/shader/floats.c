/* What a module asks of floats: modes of arithmetic, and atomics. A device supports each for some widths only. */
#include "shader/module.h"

static uint32_t width_index(uint32_t bits) { return (uint32_t)(bits > 16) + (bits > 32); }

/* GML_ATOMIC_KIND_COUNT for any other instruction. */
static gml_atomic_kind atomic_kind(SpvOp opcode) {
    if (opcode == SpvOpAtomicLoad || opcode == SpvOpAtomicStore || opcode == SpvOpAtomicExchange)
        return GML_ATOMIC_EXCHANGE;
    if (opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT)
        return GML_ATOMIC_MIN_MAX;
    return opcode == SpvOpAtomicFAddEXT ? GML_ATOMIC_ADD : GML_ATOMIC_KIND_COUNT;
}

static void note_atomic(const gml_module *module, const uint32_t *word, gml_atomic_kind kind) {
    bool is_store = gml_opcode(word) == SpvOpAtomicStore;
    const uint32_t *type = module->definitions[is_store ? module->definitions[word[4]][1] : word[1]];
    if (gml_opcode(type) != SpvOpTypeFloat)
        return;
    uint32_t storage = module->definitions[module->definitions[word[is_store ? 1 : 3]][1]][2];
    gml_atomic_place place = storage == SpvStorageClassImage ? GML_IN_IMAGES : GML_IN_BUFFERS;
    if (storage == SpvStorageClassWorkgroup)
        place = GML_IN_SHARED_MEMORY;
    module->shader->floats.atomics[kind][place][width_index(type[2])] = true;
}

void gml_reflect_floats(const gml_module *module) {
    for (size_t i = 0; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpExecutionMode && word[1] == module->entry &&
            word[2] - SpvExecutionModeDenormPreserve < GML_FLOAT_MODE_COUNT)
            module->shader->floats.modes[word[2] - SpvExecutionModeDenormPreserve][width_index(word[3])] = true;
        if (atomic_kind(gml_opcode(word)) != GML_ATOMIC_KIND_COUNT)
            note_atomic(module, word, atomic_kind(gml_opcode(word)));
    }
}
