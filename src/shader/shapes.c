/* A storage block, as an array of records. */
#include "shader/origins.h"

#include <stdlib.h>

#define MOST_STEPS 4096 /* structs may nest so that a whole walk never ends */

typedef struct flattening {
    gml_arena *arena;
    const gml_module *module;
    gml_block_shape shape;
    unsigned steps;
} flattening;

static SpvOp kind_of(const gml_module *module, uint32_t type) { return gml_opcode(module->definitions[type]); }

static const char *part_name(const flattening *job, uint32_t type, uint32_t index, const char *whole) {
    const bool is_struct = kind_of(job->module, type) == SpvOpTypeStruct;
    const char *member = is_struct ? gml_module_name(job->module, type, index) : "";
    if (*member)
        return gml_arena_format(job->arena, "%s%s%s", whole, *whole ? "." : "", member);
    return gml_arena_format(job->arena, "%s_%u", *whole ? whole : "part", index);
}

static void add_field(flattening *job, const char *name, uint32_t scalar, uint32_t components, uint32_t offset) {
    const gml_type type = gml_module_scalar_type(job->module, scalar);
    job->shape.types |= 1U << type;
    *GML_APPEND(job->arena, job->shape.fields, job->shape.field_count) =
        (gml_declared_field){name, type, components, offset};
}

/* A vector, or an array of scalars without gaps, which goes four to a field. False for any other type. */
static bool add_run(flattening *job, gml_shape shape, const char *name, uint32_t offset) {
    const gml_module *module = job->module;
    const uint32_t parts = gml_type_parts(module, shape.type);
    uint32_t stride = 0;
    if (kind_of(module, shape.type) == SpvOpTypeStruct)
        return false;
    const gml_shape part = gml_shape_part(module, shape, 1, &stride);
    if (gml_type_parts(module, part.type) || stride != gml_shape_bytes(module, part))
        return false;
    for (uint32_t i = 0; i < parts && (!i || job->shape.field_count <= GML_MAX_FIELDS); i += 4)
        add_field(job, parts > 4 ? part_name(job, shape.type, i, name) : name, part.type, GML_MIN(parts - i, 4),
                  offset + i * stride);
    return true;
}

static void add_fields(flattening *job, gml_shape shape, const char *name, uint32_t offset) {
    const gml_module *module = job->module;
    const uint32_t *type = module->definitions[shape.type];
    const uint32_t parts = gml_type_parts(module, shape.type);
    if (!parts) {
        add_field(job, name, shape.type, 1, offset);
    } else if (gml_opcode(type) == SpvOpTypeMatrix && shape.row_major) {
        for (uint32_t row = 0; row < gml_type_parts(module, type[2]); row++)
            add_field(job, part_name(job, shape.type, row, name), gml_part_type(module, type[2], 0), parts,
                      offset + row * shape.matrix_stride);
    } else if (!add_run(job, shape, name, offset)) {
        /* Once there are too many, one element of an array still tells its types. */
        for (uint32_t i = 0; i < parts && ++job->steps < MOST_STEPS; i++) {
            if (i && gml_opcode(type) != SpvOpTypeStruct && job->shape.field_count > GML_MAX_FIELDS)
                return;
            uint32_t within = 0;
            const gml_shape part = gml_shape_part(module, shape, i, &within);
            add_fields(job, part, part_name(job, shape.type, i, name), offset + within);
        }
    }
}

static int by_offset(const void *left, const void *right) {
    const gml_declared_field *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool is_integer(const gml_module *module, uint32_t type) {
    return kind_of(module, kind_of(module, type) == SpvOpTypeVector ? gml_part_type(module, type, 0) : type) ==
           SpvOpTypeInt;
}

gml_block_shape gml_shape_of_block(gml_arena *arena, const gml_module *module, uint32_t block) {
    flattening job = {arena, module};
    gml_block_shape *shape = &job.shape;
    const uint32_t members = gml_type_parts(module, block);
    gml_shape element = {block};
    uint32_t start = 0;
    const gml_shape last = members ? gml_shape_part(module, element, members - 1, &start) : element;
    const bool is_unsized = kind_of(module, last.type) == SpvOpTypeRuntimeArray;
    const bool is_whole_block = members == 1 && !start;
    for (uint32_t i = 0; i < members; i++)
        shape->has_lone_integer |= is_integer(module, gml_part_type(module, block, i));
    for (uint32_t i = 0; is_unsized && i + 1 < members; i++)
        add_fields(&job, gml_shape_part(module, element, i, &(uint32_t){0}), "", 0);
    shape->field_count = 0;
    if (is_unsized || (is_whole_block && kind_of(module, last.type) == SpvOpTypeArray)) {
        element = gml_shape_part(module, last, 1, &shape->stride);
        shape->length = gml_type_parts(module, last.type);
        shape->head_bytes = start;
    } else {
        element = is_whole_block ? last : element;
        shape->length = 1;
        shape->stride = gml_shape_bytes(module, element);
    }
    add_fields(&job, element, "", 0);
    shape->is_record = !shape->field_count || *shape->fields[0].name;
    if (shape->field_count > GML_MAX_FIELDS || job.steps >= MOST_STEPS)
        shape->field_count = 0;
    if (shape->field_count)
        qsort(shape->fields, shape->field_count, sizeof *shape->fields, by_offset);
    return *shape;
}
