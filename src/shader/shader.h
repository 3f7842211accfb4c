/* From a shader's file to SPIR-V, and what that module needs. Describe the file in a gml_shader_desc and give that to
   gml_shader_compile, from any thread. The file's extension chooses the language. */
#pragma once

#include "case/case.h"

typedef enum gml_descriptor {
    GML_STORAGE_BUFFER,
    GML_UNIFORM_BUFFER,
    GML_SAMPLER,
    GML_TEXEL_BUFFER,
    GML_STORAGE_TEXEL_BUFFER,
    GML_STORAGE_IMAGE,
    GML_SAMPLED_IMAGE,
    GML_IMAGE_WITHOUT_SAMPLER,
    GML_DESCRIPTOR_COUNT
} gml_descriptor;

static inline bool gml_has_texels(gml_descriptor descriptor) { return descriptor >= GML_TEXEL_BUFFER; }
static inline bool gml_is_image_descriptor(gml_descriptor descriptor) { return descriptor >= GML_STORAGE_IMAGE; }

/* A number, a vector, a matrix or an array of those. Structs are flattened, to names such as "lights[1].colour". */
typedef struct gml_member {
    const char *name;
    gml_type type;
    uint32_t *offsets; /* of each scalar; a matrix's go column by column */
    size_t count;
} gml_member;

typedef struct gml_block {
    gml_member *members;
    size_t count;
    uint32_t bytes;
} gml_block;

/* How the source declares a binding. */
typedef struct gml_declaration {
    const char **names; /* its variable's, its block's and the block's members' */
    size_t name_count;
    uint32_t types;  /* a bit for each gml_type in the block */
    uint32_t stride; /* if the block is one array without a length; else 0 */
    bool holds_structs, holds_triples;
} gml_declaration;

typedef struct gml_shader_binding {
    uint32_t slot;         /* its binding at set 0 in the words that the driver gets */
    uint32_t set, binding; /* as declared */
    const char *name;
    gml_descriptor descriptor;
    bool length_is_read;
    gml_block block;     /* of a foreign shader's uniform buffer */
    uint32_t dimensions; /* of an image */
    gml_format format;   /* GML_FORMAT_COUNT where none is declared */
    char texel_kind;     /* as gml_type_kind */
    bool is_layered, is_cube;
    uint32_t length, first_element; /* of an array of descriptors; a length of 0 for a single one */
    gml_declaration declaration;
} gml_shader_binding;

/* A specialisation constant. */
typedef struct gml_shader_constant {
    uint32_t id;
    const char *name; /* "" if it has none */
} gml_shader_constant;

/* A type of KHR cooperative matrix. */
typedef struct gml_matrix {
    const char *component; /* "f16", "bf16", "i8" */
    uint32_t rows, columns;
    uint32_t use; /* 0 for A, 1 for B, 2 for an accumulator */
    bool spans_workgroup;
} gml_matrix;

typedef struct gml_matrix_product {
    gml_matrix operands[4]; /* A, B and C, and the result A * B + C */
    bool saturates;
} gml_matrix_product;

typedef struct gml_shader_file {
    const char *path; /* the real one */
    const char *name; /* as the user wrote it. Messages and line information use it, and no two files share one */
    uint64_t hash;    /* of its content; 0 if it could not be read */
} gml_shader_file;

static inline uint32_t gml_descriptor_count(const gml_shader_binding *binding) { return GML_MAX(binding->length, 1); }

/* Where a file was looked for, and where links led from there. */
typedef struct gml_shader_lookup {
    const char *path, *real_path;
} gml_shader_lookup;

/* It lists only what its entry point uses. */
struct gml_shader {
    uint32_t *words;
    size_t word_count;
    uint64_t hash; /* of the words as they were compiled or read */
    const char *entry;
    uint32_t workgroup[3];
    uint64_t shared_bytes;
    gml_shader_binding *bindings;
    size_t binding_count, element_count;
    gml_block push;
    gml_shader_constant *constants; /* all that it declares */
    size_t constant_count;
    bool needs[GML_FEATURE_COUNT];
    gml_float_support floats;
    gml_matrix *matrices;
    gml_matrix_product *products;
    size_t matrix_count, product_count;
    bool uses_subgroups;
    bool reads_grid_size; /* so it must be dispatched whole */
    bool groups_may_wait; /* for each other: it has atomics or coherent memory */

    /* These are set even where compiling fails. They follow includes into inactive branches too. */
    bool lacks_workgroup;   /* which is why it failed */
    gml_shader_file *files; /* its own, its preamble, and their includes */
    size_t file_count;
    gml_shader_lookup *lookups; /* of those files */
    size_t lookup_count;
    const char **absent; /* paths at which an include was looked for in vain */
    size_t absent_count;
    const char **identifiers; /* in those files, outside comments and strings; sorted. A .spv has none */
    size_t identifier_count;
};

typedef struct gml_shader_desc {
    const char *folder, *name;
    const char *include_dirs[GML_MAX_INCLUDE_DIRS + 3]; /* searched after the including file's folder; ends with NULL */
    const char *macros, *device_macros;                 /* #define lines */
    const gml_foreign_shader *foreign;
    const char *preamble; /* where foreign->preamble is */
    bool line_info;       /* adds OpLine, whose files have the names of the shader's `files` */
} gml_shader_desc;

/* For a cache of shaders: continues a hash with all that the description says, and copies it whole. */
uint64_t gml_foreign_hash(uint64_t hash, const gml_foreign_shader *foreign);
gml_foreign_shader *gml_foreign_copy(gml_arena *arena, const gml_foreign_shader *foreign);

/* The first compile of a process takes 0.1 s to set up GLSL's built-ins. Between these two calls, a thread does that
   while the caller opens the device. NULL may be given to the second. */
struct gml_thread *gml_shader_compiler_start_early(void);
void gml_shader_compiler_stop_early(struct gml_thread *thread);
gml_label gml_shader_compiler_version(void);

/* The shader lives in the arena. Errors name files as the user wrote them, never by an absolute path. */
bool gml_shader_compile(gml_arena *arena, const gml_shader_desc *desc, gml_shader *shader, gml_error *error);

/* The constant that a value is meant for, by its name or else its id; NULL if the shader has none such. */
/* Without compiling: a shader that has only its files, and where they were looked for. */
gml_shader gml_shader_find_files(gml_arena *arena, const gml_shader_desc *desc);
/* Where a point's shader and its includes are, apart from the built-in ones, which take the first free place. `foreign`
 * may be NULL. */
gml_shader_desc gml_shader_locate(gml_arena *arena, const gml_point *point, const char *name,
                                  const gml_foreign_shader *foreign);
const gml_shader_constant *gml_shader_find_constant(const gml_shader *shader, const gml_constant *constant);
bool gml_shader_mentions(const gml_shader *shader, const char *identifier);
/* Whether compiling again would read something else: a file's content differs, or a missing include has appeared. */
bool gml_shader_is_stale(const gml_shader *shader);
/* A hash of its files' content as it was read and, if asked, of where they and its missing includes were looked for. */
uint64_t gml_shader_files_key(const gml_shader *shader, bool with_paths);
