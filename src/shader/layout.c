#include "shader/accesses.h"

#define MOST_SCALARS (1U << 20)
#define MOST_FIELDS 64

uint32_t gml_type_parts(const gml_module *module, uint32_t type) {
    const uint32_t *word = module->definitions[type];
    switch (gml_opcode(word)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return word[3];
    case SpvOpTypeArray: return gml_module_constant(module, word[3], 0) % GML_UNKNOWN_SIZE;
    case SpvOpTypeStruct: return gml_word_count(word) - 2;
    default: return 0;
    }
}

uint32_t gml_part_type(const gml_module *module, uint32_t type, uint32_t index) {
    const uint32_t *word = module->definitions[type];
    return word[gml_opcode(word) == SpvOpTypeStruct ? 2 + index : 2];
}

static bool is_struct(const gml_module *module, uint32_t type) {
    return gml_opcode(module->definitions[type]) == SpvOpTypeStruct;
}

static uint32_t scalar_bytes(const gml_module *module, uint32_t type) {
    return (uint32_t)gml_type_bytes(gml_module_scalar_type(module, type));
}

static uint32_t natural_bytes(const gml_module *module, uint32_t type) {
    const double bytes = module->layouts[type].bytes;
    return bytes < UINT32_MAX ? (uint32_t)bytes : 0;
}

static uint32_t aligned_for(const gml_module *module, uint32_t type, uint32_t offset) {
    return (uint32_t)gml_round_up(offset, (uint64_t)GML_MAX(module->layouts[type].alignment, 1));
}

static uint32_t natural_stride(const gml_module *module, uint32_t type) {
    return aligned_for(module, type, natural_bytes(module, type));
}

static gml_shape member_of(const gml_module *module, uint32_t type, uint32_t index, uint32_t *offset) {
    const uint32_t *stated = gml_module_decoration(module, type, index, SpvDecorationOffset);
    *offset = stated ? *stated : 0;
    for (uint32_t i = 0; !stated && i < index; i++)
        *offset = aligned_for(module, gml_part_type(module, type, i + 1),
                              *offset + natural_bytes(module, gml_part_type(module, type, i)));
    const uint32_t *stride = gml_module_decoration(module, type, index, SpvDecorationMatrixStride);
    return (gml_shape){gml_part_type(module, type, index), stride ? *stride : 0,
                       gml_module_decoration(module, type, index, SpvDecorationRowMajor) != NULL};
}

gml_shape gml_shape_part(const gml_module *module, gml_shape shape, uint32_t index, uint32_t *offset) {
    const uint32_t *word = module->definitions[shape.type];
    if (gml_opcode(word) == SpvOpTypeStruct)
        return member_of(module, shape.type, index, offset);
    uint32_t stride = 0;
    if (gml_opcode(word) == SpvOpTypeMatrix) {
        stride = shape.row_major ? scalar_bytes(module, module->definitions[word[2]][2]) : shape.matrix_stride;
    } else if (gml_opcode(word) == SpvOpTypeVector) {
        stride = shape.row_major ? shape.matrix_stride : 0;
    } else {
        const uint32_t *stated = gml_module_decoration(module, shape.type, GML_WHOLE_ID, SpvDecorationArrayStride);
        stride = stated ? *stated : 0;
    }
    *offset = index * (stride ? stride : natural_stride(module, word[2]));
    shape.type = word[2];
    return shape;
}

uint32_t gml_shape_bytes(const gml_module *module, gml_shape shape) {
    uint32_t parts = gml_type_parts(module, shape.type);
    if (!parts)
        return scalar_bytes(module, shape.type);
    /* Stated offsets may come in any order. */
    bool any_is_last = gml_module_decoration(module, shape.type, 0, SpvDecorationOffset) != NULL;
    uint32_t end = 0;
    for (uint32_t i = any_is_last ? 0 : parts - 1; i < parts; i++) {
        uint32_t offset = 0;
        uint32_t bytes = gml_shape_bytes(module, gml_shape_part(module, shape, i, &offset));
        end = GML_MAX(end, offset + bytes);
    }
    return end;
}

uint32_t gml_type_scalars(const gml_module *module, uint32_t type) {
    uint64_t parts = gml_type_parts(module, type);
    if (!parts)
        return 1;
    uint64_t count = 0;
    if (!is_struct(module, type))
        count = parts * gml_type_scalars(module, gml_part_type(module, type, 0));
    else
        for (uint32_t i = 0; i < parts && count < MOST_SCALARS; i++)
            count += gml_type_scalars(module, gml_part_type(module, type, i));
    return (uint32_t)GML_MIN(count, MOST_SCALARS);
}

static void mark(const gml_module *module, gml_shape shape, uint64_t *live, bool *bytes) {
    uint32_t parts = gml_type_parts(module, shape.type);
    for (uint32_t i = 0; i < parts; i++) {
        uint32_t offset = 0;
        gml_shape part = gml_shape_part(module, shape, i, &offset);
        mark(module, part, live, bytes + offset);
    }
    if (parts)
        return;
    for (uint32_t i = 0; (*live & 1) && i < scalar_bytes(module, shape.type); i++)
        bytes[i] = true;
    *live = *live >> 1 | (*live & 1ULL << 63);
}

void gml_shape_mark(const gml_module *module, gml_shape shape, uint64_t live, bool *bytes) {
    mark(module, shape, &live, bytes);
}

gml_record_type gml_record_type_of(gml_arena *arena, const gml_module *module, gml_shape element, uint32_t start,
                                   uint32_t stride) {
    gml_record_type record = {start, stride};
    uint32_t parts = gml_type_parts(module, element.type);
    if (is_struct(module, element.type) && parts <= MOST_FIELDS) {
        for (uint32_t i = 0; i < parts; i++) {
            gml_record_field field = {0};
            field.bytes = gml_shape_bytes(module, gml_shape_part(module, element, i, &field.offset));
            const char *name = gml_module_name(module, element.type, i);
            field.name = *name ? gml_arena_format(arena, "%s", name) : gml_arena_format(arena, "member %u", i);
            *GML_APPEND(arena, record.fields, record.field_count) = field;
        }
    } else if (gml_opcode(module->definitions[element.type]) == SpvOpTypeVector && parts <= 4) {
        static const char *const names[] = {"x", "y", "z", "w"};
        uint32_t bytes = scalar_bytes(module, gml_part_type(module, element.type, 0));
        for (uint32_t i = 0; i < parts; i++)
            *GML_APPEND(arena, record.fields, record.field_count) = (gml_record_field){names[i], i * bytes, bytes};
    } else if (gml_shape_bytes(module, element) < stride) {
        *GML_APPEND(arena, record.fields, record.field_count) =
            (gml_record_field){"the element", 0, gml_shape_bytes(module, element)};
    }
    return record.field_count ? record : (gml_record_type){0};
}
