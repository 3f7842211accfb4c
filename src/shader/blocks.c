/* Where each member of a push-constant or uniform block lies. */
#include "shader/module.h"

#define MAX_SCALARS 65536

typedef struct walk {
    gml_arena *arena;
    const gml_module *module;
    gml_block *block;
    size_t scalars, steps;
} walk;

typedef struct place {
    uint32_t offset;
    uint32_t matrix_stride;
    bool row_major;
} place;

/* Steps into members and elements are counted too, since empty structs hold no scalars. */
static bool is_within_limit(const walk *job) { return job->scalars <= MAX_SCALARS && job->steps <= 4 * MAX_SCALARS; }

static bool take_step(walk *job) {
    job->steps++;
    return is_within_limit(job);
}

static uint32_t number_or_0(const uint32_t *operands) { return operands ? *operands : 0; }

static void add_scalars(walk *job, uint32_t type, uint32_t count, uint32_t offset, uint32_t stride) {
    gml_member *member = &job->block->members[job->block->count - 1];
    member->type = gml_module_scalar_type(job->module, type);
    uint32_t bytes = (uint32_t)gml_type_bytes(member->type);
    for (uint32_t i = 0; i < count; i++, job->scalars++) {
        uint32_t at = offset + i * (stride ? stride : bytes);
        *GML_APPEND(job->arena, member->offsets, member->count) = at;
        job->block->bytes = (uint32_t)GML_MAX(job->block->bytes, GML_MIN((uint64_t)at + bytes, UINT32_MAX));
    }
}

static bool holds_struct(const gml_module *module, uint32_t type) {
    const uint32_t *word = module->definitions[type];
    return gml_opcode(word) == SpvOpTypeArray ? holds_struct(module, word[2]) : gml_opcode(word) == SpvOpTypeStruct;
}

static void add_value(walk *job, uint32_t type, const char *name, place at);

static void add_members(walk *job, const uint32_t *structure, const char *prefix, uint32_t offset) {
    const gml_module *module = job->module;
    uint32_t id = structure[1];
    for (uint32_t i = 0; i + 2 < gml_word_count(structure) && take_step(job); i++) {
        const char *own = gml_module_name(module, id, i);
        const char *name = gml_arena_format(job->arena, "%s%s%s", prefix, *prefix && *own ? "." : "", own);
        if (!holds_struct(module, structure[2 + i]))
            GML_APPEND(job->arena, job->block->members, job->block->count)->name = name;
        add_value(job, structure[2 + i], name,
                  (place){offset + number_or_0(gml_module_decoration(module, id, i, SpvDecorationOffset)),
                          number_or_0(gml_module_decoration(module, id, i, SpvDecorationMatrixStride)),
                          gml_module_decoration(module, id, i, SpvDecorationRowMajor) != NULL});
    }
}

static void add_matrix(walk *job, const uint32_t *matrix, place at) {
    const uint32_t *column = job->module->definitions[matrix[2]];
    uint32_t bytes = (uint32_t)gml_type_bytes(gml_module_scalar_type(job->module, column[2]));
    for (uint32_t i = 0; i < matrix[3]; i++)
        add_scalars(job, column[2], column[3], at.offset + i * (at.row_major ? bytes : at.matrix_stride),
                    at.row_major ? at.matrix_stride : 0);
}

static void add_array(walk *job, const uint32_t *array, const char *name, place at) {
    uint32_t stride = number_or_0(gml_module_decoration(job->module, array[1], GML_WHOLE_ID, SpvDecorationArrayStride));
    uint32_t length = gml_module_constant(job->module, array[3], 0);
    bool named = holds_struct(job->module, array[2]);
    for (uint32_t i = 0; i < length && take_step(job); i++, at.offset += stride)
        add_value(job, array[2], named ? gml_arena_format(job->arena, "%s[%u]", name, i) : name, at);
}

static void add_value(walk *job, uint32_t type, const char *name, place at) {
    const uint32_t *word = job->module->definitions[type];
    switch (gml_opcode(word)) {
    case SpvOpTypeStruct: add_members(job, word, name, at.offset); break;
    case SpvOpTypeArray: add_array(job, word, name, at); break;
    case SpvOpTypeMatrix: add_matrix(job, word, at); break;
    case SpvOpTypeVector: add_scalars(job, word[2], word[3], at.offset, 0); break;
    default: add_scalars(job, type, 1, at.offset, 0);
    }
}

bool gml_reflect_block(gml_arena *arena, const gml_module *module, uint32_t type, gml_block *block, gml_error *error) {
    walk job = {arena, module, block};
    add_members(&job, module->definitions[type], "", 0);
    return (is_within_limit(&job) && block->bytes <= GML_MIB) ||
           GML_FAIL(error, "a block is past the limit of %d values in 1 MiB", MAX_SCALARS);
}
