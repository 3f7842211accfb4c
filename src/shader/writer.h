/* Private to this folder: writes a changed copy of a module. The copy keeps the module's ids, and gets new ones after
   them. Instructions are appended to the section in which they belong. */
#pragma once

#include "shader/module.h"

typedef struct gml_words {
    uint32_t *items;
    size_t count;
} gml_words;

typedef enum gml_section {
    GML_SECTION_HEAD, /* capabilities, extensions and imports */
    GML_SECTION_ENTRY,
    GML_SECTION_NOTES, /* names and decorations */
    GML_SECTION_GLOBALS,
    GML_SECTION_CODE,
    GML_SECTION_COUNT
} gml_section;

typedef struct gml_writer {
    gml_arena *arena;
    const gml_module *module;
    gml_words sections[GML_SECTION_COUNT];
    gml_words interface;
    uint32_t version, next_id;
    uint32_t uint_type, bool_type, void_type;
} gml_writer;

#define GML_WORDS(...) ((gml_words){(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
/* An instruction of a function, without a result and with one. */
#define GML_DO(writer, opcode, ...) gml_writer_emit(writer, GML_SECTION_CODE, opcode, GML_WORDS(__VA_ARGS__))
#define GML_VALUE(writer, opcode, type, ...) gml_writer_value(writer, opcode, type, GML_WORDS(__VA_ARGS__))

/* Starts with all of the module but its functions and entry points. */
void gml_writer_start(gml_writer *writer, gml_arena *arena, const gml_module *module);
/* `function` becomes the only entry point, with the name and the modes of the module's. */
gml_words gml_writer_finish(gml_writer *writer, uint32_t function);

static inline uint32_t gml_writer_id(gml_writer *writer) { return writer->next_id++; }
void gml_writer_emit(gml_writer *writer, gml_section section, SpvOp opcode, gml_words operands);
/* Gives the copy, which is valid until the section grows. */
uint32_t *gml_writer_copy(gml_writer *writer, gml_section section, const uint32_t *instruction);
uint32_t gml_writer_value(gml_writer *writer, SpvOp opcode, uint32_t type, gml_words operands);

/* These three find an equal declaration, or add one. */
uint32_t gml_writer_type(gml_writer *writer, SpvOp opcode, gml_words operands);
uint32_t gml_writer_constant(gml_writer *writer, SpvOp opcode, uint32_t type, gml_words operands);
uint32_t gml_writer_uint(gml_writer *writer, uint32_t value);
uint32_t gml_writer_uvec(gml_writer *writer, uint32_t components);
/* A thread's own word, which starts as 0. */
uint32_t gml_writer_counter(gml_writer *writer);
/* Loads an integer built-in, as unsigned. */
uint32_t gml_writer_built_in(gml_writer *writer, SpvBuiltIn built_in, uint32_t components);
/* Lists a global variable with the entry point, where the module's version wants that. */
void gml_writer_use(gml_writer *writer, uint32_t variable, SpvStorageClass storage);

/* link.c */
typedef enum gml_word_role { GML_WORD_LITERAL, GML_WORD_ID, GML_WORD_SCOPE, GML_WORD_RESULT } gml_word_role;
/* For each word of the shader. */
const uint8_t *gml_word_roles(gml_arena *arena, const gml_shader *shader);
/* Adds all of another module but its entry point, with its one buffer at `slot`, and gives the ids of the functions
   that are named. */
bool gml_writer_link(gml_writer *writer, const gml_shader *library, uint32_t slot, const char *const *names,
                     uint32_t *functions, gml_error *error);

static inline bool gml_is_declared_by(const gml_module *module, const uint32_t *instruction, uint32_t at) {
    return at < gml_word_count(instruction) && instruction[at] < module->shader->words[3] &&
           module->definitions[instruction[at]] == instruction;
}

bool gml_module_has_capability(const gml_module *module, SpvCapability capability);
