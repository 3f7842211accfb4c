/* Whether a shader would notice that its grid is dispatched in slices. */
#include "shader/module.h"

#include <string.h>

static uint32_t grid_size_variable(const gml_module *module) {
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpDecorate && word[2] == SpvDecorationBuiltIn && word[3] == SpvBuiltInNumWorkgroups)
            return word[1];
    }
    return 0;
}

/* A literal that equals the id counts too, which errs on the safe side. */
static bool mentions(const uint32_t *instruction, uint32_t id) {
    for (uint32_t i = 1; i < gml_word_count(instruction); i++)
        if (instruction[i] == id)
            return true;
    return false;
}

static bool reads_grid_size(const gml_module *module) {
    uint32_t variable = grid_size_variable(module);
    bool harmless = false;
    for (size_t i = module->first_function; variable && i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpFunction) /* see common.glsl */
            harmless = strcmp(gml_module_name(module, word[2], GML_WHOLE_ID), "gml_groups_above(") == 0;
        else if (!harmless && gml_opcode(word) != SpvOpLine && mentions(word, variable))
            return true;
    }
    return false;
}

static bool shares_across_groups(const uint32_t *word) {
    SpvOp opcode = gml_opcode(word);
    if (opcode != SpvOpDecorate && opcode != SpvOpMemberDecorate)
        return (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor) || opcode == SpvOpAtomicFAddEXT ||
               opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT;
    uint32_t decoration = word[opcode == SpvOpDecorate ? 2 : 3];
    return decoration == SpvDecorationCoherent || decoration == SpvDecorationVolatile;
}

void gml_reflect_slicing(const gml_module *module) {
    module->shader->reads_grid_size = reads_grid_size(module);
    for (size_t i = 0; i < module->count; i++)
        module->shader->groups_may_wait |= shares_across_groups(module->instructions[i]);
}
