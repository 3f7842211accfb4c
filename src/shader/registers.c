/* HLSL's b0, t0, u0 and s0 all become binding 0. Where registers of two kinds meet in that way, each kind is moved to a
   range of its own, as the compilers' shift options would do. */
#include "shader/module.h"

#define RANGE 100

typedef enum register_kind { REGISTER_B, REGISTER_T, REGISTER_U, REGISTER_S } register_kind;

typedef struct bound_variable {
    uint32_t set, *binding;
    register_kind kind;
} bound_variable;

static register_kind kind_of(const gml_module *module, const uint32_t *variable) {
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    while (gml_opcode(type) == SpvOpTypeArray || gml_opcode(type) == SpvOpTypeRuntimeArray)
        type = module->definitions[type[2]];
    if (gml_opcode(type) == SpvOpTypeSampler)
        return REGISTER_S;
    if (gml_opcode(type) != SpvOpTypeStruct)
        return gml_opcode(type) == SpvOpTypeImage && type[7] == 2 ? REGISTER_U : REGISTER_T;
    if (variable[3] == SpvStorageClassUniform &&
        !gml_module_decoration(module, type[1], GML_WHOLE_ID, SpvDecorationBufferBlock))
        return REGISTER_B;
    bool is_read_only = gml_module_decoration(module, variable[2], GML_WHOLE_ID, SpvDecorationNonWritable) ||
                        gml_module_decoration(module, type[1], 0, SpvDecorationNonWritable);
    return is_read_only ? REGISTER_T : REGISTER_U;
}

static void shift_if_they_clash(gml_module *module) {
    bound_variable *variables = NULL;
    size_t count = 0;
    bool clash = false;
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) != SpvOpVariable || !module->used[word[2]])
            continue;
        const uint32_t *set = gml_module_decoration(module, word[2], GML_WHOLE_ID, SpvDecorationDescriptorSet);
        uint32_t *binding = gml_module_decoration(module, word[2], GML_WHOLE_ID, SpvDecorationBinding);
        if (!set || !binding)
            continue;
        const bound_variable found = {*set, binding, kind_of(module, word)};
        for (size_t k = 0; k < count; k++)
            clash |= variables[k].set == *set && *variables[k].binding == *binding && variables[k].kind != found.kind;
        *GML_APPEND(&module->scratch, variables, count) = found;
    }
    for (size_t i = 0; clash && i < count; i++)
        *variables[i].binding += RANGE * variables[i].kind;
}

void gml_separate_registers(gml_shader *shader, const char *entry) {
    gml_module module;
    if (gml_module_parse(&module, shader, entry, &(gml_error){0})) /* reflection reports a failure */
        shift_if_they_clash(&module);
    gml_arena_free(&module.scratch);
}
