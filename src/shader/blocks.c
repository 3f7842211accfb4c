/* Where each member of a push-constant or uniform block lies. */
#include "shader/module.h"

#define MAX_SCALARS 65536

typedef struct walk {
    gml_arena *arena;
    const gml_module *module;
    gml_block *block;
    bool is_transposed;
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

/* HLSL's and Slang's rows are SPIR-V's columns. */
static bool is_transposed(const gml_module *module) {
    const uint32_t dxc = 14, slang = 40, generator = module->shader->words[2] >> 16;
    for (size_t i = 0; i < module->first_function; i++)
        if (gml_opcode(module->instructions[i]) == SpvOpSource)
            return module->instructions[i][1] == SpvSourceLanguageHLSL;
    return generator == dxc || generator == slang;
}

static bool is_named(const gml_module *module, const uint32_t *type, const char *glob) {
    return gml_opcode(type) == SpvOpTypeStruct && gml_word_count(type) == 3 &&
           gml_glob_matches(glob, gml_module_name(module, type[1], GML_WHOLE_ID));
}

/* Slang puts an array, and at times a matrix as an array of vectors, alone in a struct that the source does not have.
 */
static bool is_wrapper(const gml_module *module, const uint32_t *type) {
    return is_named(module, type, "_Array_*") || is_named(module, type, "_MatrixStorage_*");
}

static bool holds_struct(const gml_module *module, uint32_t type) {
    const uint32_t *word = module->definitions[type];
    bool is_container = gml_opcode(word) == SpvOpTypeArray || is_wrapper(module, word);
    return is_container ? holds_struct(module, word[2]) : gml_opcode(word) == SpvOpTypeStruct;
}

static place member_place(const gml_module *module, uint32_t id, uint32_t member, uint32_t offset) {
    return (place){offset + number_or_0(gml_module_decoration(module, id, member, SpvDecorationOffset)),
                   number_or_0(gml_module_decoration(module, id, member, SpvDecorationMatrixStride)),
                   gml_module_decoration(module, id, member, SpvDecorationRowMajor) != NULL};
}

static uint32_t array_stride(const gml_module *module, const uint32_t *array) {
    return number_or_0(gml_module_decoration(module, array[1], GML_WHOLE_ID, SpvDecorationArrayStride));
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
        add_value(job, structure[2 + i], name, member_place(module, id, i, offset));
    }
}

/* A matrix is `count` vectors, which are its rows if `are_rows`. It is listed by column either way. */
static void add_matrix(walk *job, const uint32_t *vector, uint32_t count, bool are_rows, place at) {
    uint32_t bytes = (uint32_t)gml_type_bytes(gml_module_scalar_type(job->module, vector[2]));
    uint32_t vector_stride = at.row_major ? bytes : at.matrix_stride;
    uint32_t scalar_stride = at.row_major ? at.matrix_stride : bytes;
    for (uint32_t column = 0; column < (are_rows ? vector[3] : count); column++)
        add_scalars(job, vector[2], are_rows ? count : vector[3],
                    at.offset + column * (are_rows ? scalar_stride : vector_stride),
                    are_rows ? vector_stride : scalar_stride);
}

static void add_wrapped(walk *job, const uint32_t *wrapper, const char *name, uint32_t offset) {
    const gml_module *module = job->module;
    const uint32_t *inner = module->definitions[wrapper[2]];
    place at = member_place(module, wrapper[1], 0, offset);
    bool holds_rows = is_named(module, wrapper, "_MatrixStorage_*") && !is_named(module, wrapper, "*ColMajor*") &&
                      gml_opcode(inner) == SpvOpTypeArray &&
                      gml_opcode(module->definitions[inner[2]]) == SpvOpTypeVector &&
                      gml_module_constant(module, inner[3], 0) <= 4;
    if (holds_rows)
        add_matrix(job, module->definitions[inner[2]], gml_module_constant(module, inner[3], 0), true,
                   (place){at.offset, array_stride(module, inner)});
    else
        add_value(job, wrapper[2], name, at);
}

static void add_array(walk *job, const uint32_t *array, const char *name, place at) {
    uint32_t stride = array_stride(job->module, array);
    uint32_t length = gml_module_constant(job->module, array[3], 0);
    bool named = holds_struct(job->module, array[2]);
    for (uint32_t i = 0; i < length && take_step(job); i++, at.offset += stride)
        add_value(job, array[2], named ? gml_arena_format(job->arena, "%s[%u]", name, i) : name, at);
}

static void add_value(walk *job, uint32_t type, const char *name, place at) {
    const uint32_t *word = job->module->definitions[type];
    switch (gml_opcode(word)) {
    case SpvOpTypeStruct:
        (is_wrapper(job->module, word) ? add_wrapped : add_members)(job, word, name, at.offset);
        break;
    case SpvOpTypeArray: add_array(job, word, name, at); break;
    case SpvOpTypeMatrix: add_matrix(job, job->module->definitions[word[2]], word[3], job->is_transposed, at); break;
    case SpvOpTypeVector: add_scalars(job, word[2], word[3], at.offset, 0); break;
    default: add_scalars(job, type, 1, at.offset, 0);
    }
}

bool gml_reflect_block(gml_arena *arena, const gml_module *module, uint32_t type, gml_block *block, gml_error *error) {
    walk job = {arena, module, block, is_transposed(module)};
    add_members(&job, module->definitions[type], "", 0);
    return (is_within_limit(&job) && block->bytes <= GML_MIB) ||
           GML_FAIL(error, "a block is past the limit of %d values in 1 MiB", MAX_SCALARS);
}
