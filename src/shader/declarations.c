/* What a descriptor is called, and what a storage block holds. */
#include "shader/module.h"

#define MOST_STEPS 4096 /* structs may nest so that a whole walk never ends */

static void add_name(gml_arena *arena, gml_declaration *found, const char *name) {
    if (*name)
        *GML_APPEND(arena, found->names, found->name_count) = name;
}

static void add_types(const gml_module *module, uint32_t id, gml_declaration *found, unsigned *steps) {
    const uint32_t *type = module->definitions[id];
    if (++*steps > MOST_STEPS) {
        found->types = UINT32_MAX;
        return;
    }
    switch (gml_opcode(type)) {
    case SpvOpTypeStruct:
        for (uint32_t i = 2; i < gml_word_count(type); i++)
            add_types(module, type[i], found, steps);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeMatrix:
    case SpvOpTypeVector: add_types(module, type[2], found, steps); break;
    default: found->types |= 1U << gml_module_scalar_type(module, id);
    }
}

static void note_elements(const gml_module *module, const uint32_t *array, gml_declaration *found) {
    const uint32_t *stride = gml_module_decoration(module, array[1], GML_WHOLE_ID, SpvDecorationArrayStride);
    const uint32_t *element = module->definitions[array[2]];
    if (gml_opcode(array) != SpvOpTypeRuntimeArray || !stride)
        return;
    found->stride = *stride;
    found->holds_structs = gml_opcode(element) == SpvOpTypeStruct;
    found->holds_triples = gml_opcode(element) == SpvOpTypeVector && element[3] == 3;
}

void gml_reflect_declaration(gml_arena *arena, const gml_module *module, uint32_t variable, const uint32_t *type,
                             gml_declaration *found) {
    const bool has_alias = found->types;
    add_name(arena, found, gml_module_name(module, variable, GML_WHOLE_ID));
    if (gml_opcode(type) != SpvOpTypeStruct)
        return;
    add_name(arena, found, gml_module_name(module, type[1], GML_WHOLE_ID));
    for (uint32_t member = 0; member + 2 < gml_word_count(type); member++)
        add_name(arena, found, gml_module_name(module, type[1], member));
    add_types(module, type[1], found, &(unsigned){0});
    found->stride = 0;
    if (gml_word_count(type) == 3 && !has_alias)
        note_elements(module, module->definitions[type[2]], found);
}
