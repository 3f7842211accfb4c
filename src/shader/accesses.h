/* Private to this folder: what the instrumenting pass knows of a module's accesses to memory. */
#pragma once

#include "shader/instrument.h"
#include "shader/writer.h"

/* ---- layout.c: where things lie. Without decorations, as in shared memory, they lie as in std430. ---- */

/* A type, with what the structure around it says of its matrices. */
typedef struct gml_shape {
    uint32_t type;
    uint32_t matrix_stride;
    bool row_major;
} gml_shape;

/* How many members, elements, columns or components it has; 0 for a scalar and for an array of no fixed length. */
uint32_t gml_type_parts(const gml_module *module, uint32_t type);
uint32_t gml_part_type(const gml_module *module, uint32_t type, uint32_t index);
/* One of those parts, and its offset. */
gml_shape gml_shape_part(const gml_module *module, gml_shape shape, uint32_t index, uint32_t *offset);
/* From its first byte to the end of its last scalar. */
uint32_t gml_shape_bytes(const gml_module *module, gml_shape shape);
/* Scalars in a type, up to a little more than a million. */
uint32_t gml_type_scalars(const gml_module *module, uint32_t type);
/* Marks the bytes of those scalars that have their bit in `live`. Scalars past the 64th go by the last bit. */
void gml_shape_mark(const gml_module *module, gml_shape shape, uint64_t live, bool *bytes);
gml_record_type gml_record_type_of(gml_arena *arena, const gml_module *module, gml_shape element, uint32_t start,
                                   uint32_t stride);

static inline uint32_t gml_type_of_value(const gml_module *module, uint32_t id) { return module->definitions[id][1]; }

/* ---- pointers.c ---- */

typedef enum gml_index_kind { GML_INDEX_SIZED, GML_INDEX_UNSIZED, GML_INDEX_OF_POINTER } gml_index_kind;

/* One that is not known to be in range. */
typedef struct gml_index {
    gml_index_kind kind;
    uint32_t id, stride;
    uint32_t length_id, length; /* of a sized one: an array's constant, or else a number */
} gml_index;

/* A pointer, as a variable or an address and the way from there. */
typedef struct gml_pointer {
    uint32_t root;
    const gml_shader_binding *binding;     /* of a descriptor */
    uint32_t region;                       /* in the log; of an array of descriptors, the first */
    uint32_t descriptor, descriptor_count; /* the index into an array of them, or 0 */
    gml_index *indices;
    size_t index_count;
    uint32_t offset; /* what the constant indices add */
    gml_shape shape;
    uint32_t vector_bytes, offset_in_vector; /* of a component that a constant chose */
} gml_pointer;

/* Follows a pointer, or an image, back to its variable. False if it is to no buffer, image or shared memory. */
bool gml_follow_pointer(gml_arena *arena, const gml_module *module, uint32_t id, gml_pointer *pointer,
                        gml_access *access);

/* ---- accesses.c ---- */

/* The part of an access that is one site. */
typedef struct gml_piece {
    uint32_t site;
    int32_t offset; /* from the pointer */
} gml_piece;

/* Lanes take a cooperative matrix in pieces of this many bytes, down its lines first. It has a site for each turn that
   the narrowest subgroup with such matrices needs. */
#define GML_MATRIX_PIECE 16
#define GML_MATRIX_MIN_LANES 8

typedef struct gml_found_access {
    gml_access about;
    size_t instruction;
    gml_pointer pointer;
    uint32_t operand;             /* the pointer's id */
    uint32_t coordinates;         /* of an image */
    bool is_sampled;              /* so the coordinates are floats */
    uint32_t alignment;           /* that an access by address promises */
    bool is_volatile;             /* so it is neither dropped nor joined with another */
    uint32_t matrix_stride;       /* the id of a cooperative matrix's, in elements */
    uint32_t matrix_lines, bytes; /* its rows or columns; the bytes of one, or of any other access */
    gml_piece *pieces;
    size_t piece_count;
} gml_found_access;

typedef struct gml_found_accesses {
    gml_found_access *items; /* in the module's order */
    size_t count;
    gml_site *sites;
    size_t site_count;
} gml_found_accesses;

gml_found_accesses gml_find_accesses(gml_arena *arena, const gml_module *module);

/* ---- liveness.c: by id, a bit for each scalar of a value that something uses. ---- */
const uint64_t *gml_find_live_scalars(gml_arena *arena, const gml_module *module, const uint8_t *roles);

/* ---- sites.c: cuts the accesses into pieces, as a compiler would. ---- */
void gml_find_sites(gml_arena *arena, const gml_module *module, gml_found_accesses *found);

/* ---- positions.c ---- */

bool gml_is_debug_information(const gml_module *module, const uint32_t *word);
/* By instruction. */
gml_position *gml_find_positions(gml_arena *arena, gml_module *module, const char *own_name);

/* ---- guards.c: the code around one access ---- */

typedef enum gml_library_function {
    GML_CALL_START,
    GML_CALL_FINISH,
    GML_CALL_BYTES,
    GML_CALL_FIRST_LINE,
    GML_CALL_STRAY,
    GML_CALL_LOCATE,
    GML_CALL_TEXEL,
    GML_CALL_NEAREST,
    GML_CALL_LOG,
    GML_CALL_TOUCH,
    GML_CALL_TOTAL,
    GML_CALL_ENTER,
    GML_CALL_COUNT
} gml_library_function;

typedef struct gml_rewriting {
    gml_writer writer;
    uint32_t functions[GML_CALL_COUNT];
    uint32_t slot_facts[2][GML_SLOT_REGIONS]; /* variables for what GML_CALL_BYTES and the next give, if needed */
    uint32_t block;                           /* the label under which code is being written */
    /* The variables of a tracing copy: */
    uint32_t iteration; /* a hash of the calls and the iterations that a thread is in */
    uint32_t barriers;
    uint32_t lane, lanes; /* set only if the shader uses subgroups */
    uint32_t *visits;     /* by site */
} gml_rewriting;

#define GML_CALL(job, function, type, ...)                                                                             \
    GML_VALUE(&(job)->writer, SpvOpFunctionCall, type, (job)->functions[function], __VA_ARGS__)

void gml_start_block(gml_rewriting *job, uint32_t label);
/* Adds to a variable of one word, and gives what it held. */
uint32_t gml_add_to(gml_rewriting *job, uint32_t variable, SpvOp opcode, uint32_t value);
/* Writes an instruction, under the checks of its `count` accesses, of which the first has that `number`. */
void gml_write_guarded(gml_rewriting *job, const uint32_t *instruction, const gml_found_access *accesses,
                       uint32_t number, size_t count);
