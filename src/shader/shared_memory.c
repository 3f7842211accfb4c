/* How much shared memory a module takes. Where it states no layout, Vulkan lets a driver pad as far as std430 does. */
#include "shader/libraries.h"
#include "shader/module.h"

#include <math.h>

typedef gml_type_layout layout;

static double align(double bytes, double alignment) { return ceil(bytes / alignment) * alignment; }

static double stated_or(const uint32_t *decoration, double otherwise) { return decoration ? *decoration : otherwise; }

static layout repeated(layout element, double count, const uint32_t *stated_stride) {
    return (layout){count * stated_or(stated_stride, align(element.bytes, element.alignment)), element.alignment};
}

static layout struct_layout(const gml_module *module, const layout *layouts, const uint32_t *word) {
    layout whole = {0, 1};
    bool is_explicit = false;
    for (uint32_t i = 0; i + 2 < gml_word_count(word); i++) {
        const layout member = layouts[word[2 + i]];
        const uint32_t *offset = gml_module_decoration(module, word[1], i, SpvDecorationOffset);
        double end = stated_or(offset, align(whole.bytes, member.alignment)) + member.bytes;
        whole.bytes = end < whole.bytes || isnan(whole.bytes) ? whole.bytes : end;
        whole.alignment = GML_MAX(whole.alignment, member.alignment);
        is_explicit |= offset != NULL;
    }
    return (layout){is_explicit ? whole.bytes : align(whole.bytes, whole.alignment), whole.alignment};
}

static layout type_layout(const gml_module *module, const layout *layouts, const uint32_t *word) {
    switch (gml_opcode(word)) {
    case SpvOpTypeVector:
        return (layout){layouts[word[2]].bytes * word[3], layouts[word[2]].bytes * (word[3] == 3 ? 4 : word[3])};
    case SpvOpTypeMatrix: return repeated(layouts[word[2]], word[3], NULL);
    case SpvOpTypeArray: {
        uint32_t length = gml_module_constant(module, word[3], 0);
        return repeated(layouts[word[2]], length == 0 || length > INT32_MAX ? (double)NAN : length,
                        gml_module_decoration(module, word[1], GML_WHOLE_ID, SpvDecorationArrayStride));
    }
    case SpvOpTypeStruct: return struct_layout(module, layouts, word);
    default: {
        double bytes = (double)gml_type_bytes(gml_module_scalar_type(module, word[1]));
        return (layout){bytes, bytes};
    }
    }
}

void gml_module_lay_out(gml_module *module) {
    uint32_t id_bound = module->shader->words[3];
    layout *layouts = module->layouts = gml_arena_allocate(&module->scratch, id_bound, sizeof *layouts);
    /* A type is defined before its use, and its id is its first operand. */
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_word_count(word) > 1 && word[1] < id_bound && module->definitions[word[1]] == word)
            layouts[word[1]] = type_layout(module, layouts, word);
        if (gml_opcode(word) == SpvOpTypeForwardPointer)
            layouts[word[1]] = (layout){8, 8};
    }
}

bool gml_reflect_shared_memory(gml_module *module, gml_error *error) {
    gml_module_lay_out(module);
    const layout *layouts = module->layouts;
    double total = 0;
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) != SpvOpVariable || word[3] != SpvStorageClassWorkgroup || !module->used[word[2]])
            continue;
        uint32_t type = module->definitions[word[1]][3];
        if (isnan(layouts[type].bytes))
            return GML_FAIL(
                error,
                "the length of the shared array '%s' is not positive, or cannot be worked out" GML_OLD_TOOLS_ADVICE,
                gml_module_name(module, word[2], GML_WHOLE_ID));
        bool overlaps_the_others = gml_module_decoration(module, type, GML_WHOLE_ID, SpvDecorationBlock);
        total = overlaps_the_others ? GML_MAX(total, layouts[type].bytes)
                                    : align(total, layouts[type].alignment) + layouts[type].bytes;
    }
    module->shader->shared_bytes = (uint64_t)GML_MIN(total, 1e15);
    return true;
}
