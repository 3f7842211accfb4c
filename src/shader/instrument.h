/* Makes a copy of a shader that checks each access to a buffer or to shared memory, skips those that are out of range
   and reports them. A tracing copy also logs the addresses. Either has one more storage buffer, which is laid out as
   shaders/engine/log.h says; the functions that write to it are in shaders/engine/instrument.comp. */
#pragma once

#include "../../shaders/engine/log.h"
#include "shader/shader.h"

typedef enum gml_space { GML_SPACE_GLOBAL, GML_SPACE_SHARED, GML_SPACE_UNIFORM, GML_SPACE_IMAGE } gml_space;
/* A quick copy checks as a checking one does, but reports only the gravest kind of stray access, in the first access's
   place. */
typedef enum gml_copy_kind { GML_QUICK_COPY, GML_CHECKING_COPY, GML_TRACING_COPY, GML_COPY_KIND_COUNT } gml_copy_kind;
enum { GML_STRAY_TEXEL = 1, GML_STRAY_READ }; /* the least grave kinds; by address or a write is graver */

typedef enum gml_access_kind { GML_LOAD, GML_STORE, GML_ATOMIC } gml_access_kind;

typedef struct gml_position {
    const char *file;
    uint32_t line;        /* 0 without debug information */
    uint32_t instruction; /* its number in the module */
} gml_position;

typedef struct gml_record_field {
    const char *name;
    uint32_t offset, bytes;
} gml_record_field;

/* The element of an array of structures, or of padded vectors. */
typedef struct gml_record_type {
    uint32_t start, stride; /* the stride is 0 for none */
    gml_record_field *fields;
    size_t field_count;
} gml_record_type;

/* An instruction that reads or writes memory. */
typedef struct gml_access {
    gml_position position;
    const char *name; /* in the shader; "" if it is stripped */
    gml_space space;
    gml_access_kind kind;
    bool reads, writes;
    bool by_address;
    bool starts_written; /* shared memory with an initialiser */
    uint32_t shared_start;
    uint32_t element_bytes; /* of the array that its first index steps through, or 0 */
    gml_record_type record;
    const char *unchecked, *uncounted; /* what it is, if the copy cannot check or log it */
} gml_access;

/* What a GPU does in one instruction: at most 16 aligned bytes a lane. An access to a structure has several sites, and
   one that is unused, or that joins an earlier access to the same vector, has none. */
typedef struct gml_site {
    uint32_t access;
    uint32_t bytes; /* 0 for an image's texel */
    uint32_t used;  /* a bit for each byte */
} gml_site;

typedef struct gml_instrumented {
    gml_shader shader;
    uint32_t log_slot;
    gml_access *accesses;
    gml_site *sites; /* of a tracing copy */
    size_t access_count, site_count;
} gml_instrumented;

typedef struct gml_instrument_desc {
    const char *name;
    const gml_shader *shader;  /* compiled with line information */
    const gml_shader *library; /* instrument.comp, with TRACE set as below */
    bool trace;
    bool keeps_loops; /* unrolls none that holds an access: the copy runs slower, and compiles much faster */
} gml_instrument_desc;

/* The copy lives in the arena, and has passed the validator. Thread-safe. */
bool gml_shader_instrument(gml_arena *arena, const gml_instrument_desc *desc, gml_instrumented *copy, gml_error *error);

/* "blur.comp:12", or "blur.spv, instruction 96". */
const char *gml_position_text(gml_arena *arena, gml_position position);
/* The printable text of the file that a position names, each line ending with LF; NULL if it cannot be found. */
const char *gml_shader_source_text(gml_arena *arena, const gml_shader *shader, const char *name);
