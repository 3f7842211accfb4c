#include "shader/shader.h"

#include <string.h>

static uint64_t hash_text(uint64_t hash, const char *text) {
    return gml_hash(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

uint64_t gml_foreign_hash(uint64_t hash, const gml_foreign_shader *foreign) {
    hash = GML_HASH(GML_HASH(hash, foreign->vulkan_minor), foreign->workgroup);
    hash = GML_HASH(hash, foreign->array_length);
    hash = hash_text(hash_text(hash, foreign->entry), foreign->preamble);
    for (size_t i = 0; i < GML_MAX_INCLUDE_DIRS; i++)
        hash = hash_text(hash, foreign->include_dirs[i]);
    for (size_t i = 0; i < foreign->constant_count; i++) {
        const gml_constant *constant = &foreign->constants[i];
        hash = hash_text(GML_HASH(GML_HASH(hash, constant->id), constant->optional), constant->name);
        hash = GML_HASH(GML_HASH(hash, constant->value), constant->magnitude);
    }
    return hash;
}

static const char *copy_text(gml_arena *arena, const char *text) {
    return text ? gml_arena_copy(arena, text, strlen(text) + 1) : NULL;
}

gml_foreign_shader *gml_foreign_copy(gml_arena *arena, const gml_foreign_shader *foreign) {
    gml_foreign_shader *copy = gml_arena_copy(arena, foreign, sizeof *foreign);
    copy->entry = copy_text(arena, foreign->entry);
    copy->preamble = copy_text(arena, foreign->preamble);
    for (size_t i = 0; i < GML_MAX_INCLUDE_DIRS; i++)
        copy->include_dirs[i] = copy_text(arena, foreign->include_dirs[i]);
    copy->constants = gml_arena_copy(arena, foreign->constants, foreign->constant_count * sizeof(gml_constant));
    for (size_t i = 0; i < foreign->constant_count; i++)
        copy->constants[i].name = copy_text(arena, foreign->constants[i].name);
    return copy;
}
