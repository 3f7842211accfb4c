/* What a compiled shader's buffers hold and what its code does with them: enough to make up data for it. */
#pragma once

#include "shader/shader.h"

/* A scalar or a vector. Structs, arrays and matrices are flattened, to names such as "light.colour" and "weights_2". */
typedef struct gml_declared_field {
    const char *name;
    gml_type type;
    uint32_t components, offset;
} gml_declared_field;

/* A block, as an array of elements. One without such an array is a single element. */
typedef struct gml_block_shape {
    gml_declared_field *fields; /* of an element, by offset; none if there are more than GML_MAX_FIELDS */
    size_t field_count;
    bool is_record;
    uint32_t stride;
    uint32_t length;       /* 0 where the host decides */
    uint32_t head_bytes;   /* of the members before an array without a length */
    uint32_t types;        /* a bit for each gml_type in the block */
    bool has_lone_integer; /* a member outside any array, as a count is */
} gml_block_shape;

typedef struct gml_resource_use {
    const char *name; /* the variable's, its only member's or its block's; "" if stripped */
    gml_block_shape shape;
    uint32_t widest_stride; /* of the blocks that share its binding */
    bool reads, writes, is_atomic, takes_minimum;
    uint64_t constant_reach;  /* the elements that its constant indices reach; UINT64_MAX if an index varies */
    bool is_appended_to;      /* it is written at places that an atomic hands out */
    bool is_written_by_group; /* at places that depend on the workgroup, and not on the thread */

    /* What becomes of the integers that are read from it: */
    uint32_t indexes;     /* a bit for each slot whose array without a length they index */
    uint32_t index_limit; /* the shortest fixed array that they index, or 0 */
    bool scatters;        /* they choose where a plain store goes */
    bool ends_loops;
    bool are_float_bits;
} gml_resource_use;

typedef struct gml_resource_uses {
    gml_resource_use of[GML_MAX_SLOTS]; /* by slot */
    bool by_address;
} gml_resource_uses;

/* Of a user's shader. Names and fields live in the arena. */
bool gml_find_resource_uses(gml_arena *arena, const gml_shader *shader, gml_resource_uses *uses, gml_error *error);
