/* The shapes and types of a module's KHR cooperative matrices. A device supports only those that it lists. */
#include "shader/module.h"

/* These are newer than some distributions' headers. */
enum { OP_TYPE_MATRIX = 4456, OP_MULTIPLY_ADD = 4459, ENCODING_BFLOAT16 = 0, ENCODING_E4M3 = 4214, SATURATES = 0x10 };

static const char *component_name(const uint32_t *type, bool is_signed) {
    static const char *const names[][4] = {
        {"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}, {"e5m2", "f16", "f32", "f64"}};
    bool is_float = gml_opcode(type) == SpvOpTypeFloat;
    if (is_float && gml_word_count(type) > 3 && (type[3] == ENCODING_BFLOAT16 || type[3] == ENCODING_E4M3))
        return type[3] == ENCODING_BFLOAT16 ? "bf16" : "e4m3";
    return names[is_float ? 2 : is_signed][(type[2] > 8) + (type[2] > 16) + (type[2] > 32)];
}

/* `signed_bit` is the product's word on it, which overrides the type's. */
static gml_matrix matrix_of(const gml_module *module, uint32_t id, const uint32_t *signed_bit) {
    const uint32_t *type = module->definitions[id];
    const uint32_t *component = module->definitions[type[2]];
    bool is_signed = signed_bit ? *signed_bit != 0 : gml_opcode(component) == SpvOpTypeInt && component[3];
    return (gml_matrix){component_name(component, is_signed), gml_module_constant(module, type[4], 0),
                        gml_module_constant(module, type[5], 0), gml_module_constant(module, type[6], 0),
                        gml_module_constant(module, type[3], 0) == SpvScopeWorkgroup};
}

static gml_matrix_product product_of(const gml_module *module, const uint32_t *word) {
    uint32_t flags = gml_word_count(word) > 6 ? word[6] : 0;
    gml_matrix_product product = {.saturates = flags & SATURATES};
    for (uint32_t i = 0; i < GML_COUNT(product.operands); i++) {
        uint32_t type = i < 3 ? module->definitions[word[3 + i]][1] : word[1];
        product.operands[i] = matrix_of(module, type, &(uint32_t){flags & 1U << i});
    }
    return product;
}

bool gml_reflect_matrices(gml_arena *arena, const gml_module *module, gml_error *error) {
    gml_shader *shader = module->shader;
    for (size_t i = 0; shader->needs[GML_FEATURE_COOPERATIVE_MATRIX] && i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if ((uint32_t)gml_opcode(word) == OP_MULTIPLY_ADD)
            *GML_APPEND(arena, shader->products, shader->product_count) = product_of(module, word);
        if ((uint32_t)gml_opcode(word) != OP_TYPE_MATRIX)
            continue;
        const gml_matrix matrix = matrix_of(module, word[1], NULL);
        if (!matrix.rows || !matrix.columns || GML_MAX(matrix.rows, matrix.columns) > INT32_MAX || matrix.use > 2)
            return GML_FAIL(error, "the size of a cooperative matrix is not positive, or cannot be worked out");
        *GML_APPEND(arena, shader->matrices, shader->matrix_count) = matrix;
        shader->needs[GML_FEATURE_WORKGROUP_MATRICES] |= matrix.spans_workgroup;
        shader->uses_subgroups = true;
    }
    return true;
}
