/* Private to this folder: the stages from a file to a reflected shader. */
#pragma once

#include "shader/shader.h"

#include <spirv/unified1/spirv.h>

bool gml_spirv_validate(const gml_shader *shader, gml_error *error);
/* Validates a binary from elsewhere, and makes a copy of it the shader's words. */
bool gml_spirv_accept(gml_arena *arena, gml_shader *shader, const void *binary, size_t bytes, gml_error *error);

typedef struct gml_type_layout {
    double bytes, alignment; /* doubles cannot overflow; NaN where a length is unknown */
} gml_type_layout;

/* A module's instructions, which point into the shader's words. Word 0 of one holds its opcode and length. */
typedef struct gml_module {
    gml_arena scratch;
    gml_shader *shader;
    uint32_t **instructions;
    size_t count, first_function;
    uint32_t **definitions; /* by id */
    uint32_t entry;
    uint32_t *values;         /* by id, after gml_module_fold */
    gml_type_layout *layouts; /* by id, after gml_module_lay_out */
    bool *used;               /* by id: whether the entry point reaches it */
} gml_module;

#define GML_HEADER_WORDS 5

static inline SpvOp gml_opcode(const uint32_t *instruction) { return (SpvOp)(instruction[0] & SpvOpCodeMask); }
static inline uint32_t gml_word_count(const uint32_t *instruction) { return instruction[0] >> SpvWordCountShift; }

/* Finds the entry point: the one named, else "main", else the only one. Free `scratch` even after a failure. */
bool gml_module_parse(gml_module *module, gml_shader *shader, const char *entry, gml_error *error);

#define GML_WHOLE_ID UINT32_MAX
/* A decoration's operands, or NULL; of a struct's member, or of GML_WHOLE_ID. */
uint32_t *gml_module_decoration(const gml_module *module, uint32_t id, uint32_t member, SpvDecoration decoration);
const char *gml_module_name(const gml_module *module, uint32_t id, uint32_t member); /* "" if stripped */
/* Refuses what glslang makes of some constant expressions, on which a driver may crash. */
bool gml_module_check_constants(const gml_module *module, gml_error *error);
/* Works out what the next one gives, once the constants are specialised. */
void gml_module_fold(gml_module *module);
#define GML_UNKNOWN_SIZE UINT32_MAX
/* The value of an integer constant, or of one of a vector's; GML_UNKNOWN_SIZE if it cannot be worked out. */
uint32_t gml_module_constant(const gml_module *module, uint32_t id, uint32_t component);
/* Of a scalar type; a bool is 32 bits and a pointer 64. bfloat16 and its kin are their bits, unsigned. */
gml_type gml_module_scalar_type(const gml_module *module, uint32_t type);

/* Lists the specialisation constants, sets those given, folds, and finds the workgroup's size. That is the default if
   it is 1 x 1 x 1 and the host gave none of it. */
bool gml_module_specialise(gml_arena *arena, gml_module *module, const gml_foreign_shader *foreign,
                           bool *size_is_default, gml_error *error);
void gml_separate_registers(gml_shader *shader, const char *entry);
/* After folding: as std430 has it, where the module states no offset or stride. */
void gml_module_lay_out(gml_module *module);
bool gml_reflect_shared_memory(gml_module *module, gml_error *error);
bool gml_reflect_capabilities(const gml_module *module, gml_error *error);
void gml_reflect_floats(const gml_module *module);
bool gml_reflect_matrices(gml_arena *arena, const gml_module *module, gml_error *error);
void gml_reflect_slicing(const gml_module *module);
bool gml_reflect_block(gml_arena *arena, const gml_module *module, uint32_t type, gml_block *block, gml_error *error);
/* Adds to what other variables at its binding have given. */
void gml_reflect_declaration(gml_arena *arena, const gml_module *module, uint32_t variable, const uint32_t *type,
                             gml_declaration *found);
/* Lists a variable, which points to `type`, if it is a descriptor. */
bool gml_reflect_binding(gml_arena *arena, const gml_module *module, uint32_t variable, const uint32_t *type,
                         uint32_t storage, const gml_foreign_shader *foreign, gml_error *error);
/* Specialises the words too, and renumbers a foreign shader's bindings. */
bool gml_shader_reflect(gml_arena *arena, gml_shader *shader, const gml_foreign_shader *foreign, bool *size_is_default,
                        gml_error *error);
