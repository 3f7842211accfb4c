/* Private to this folder: the two halves of gml_find_resource_uses. */
#pragma once

#include "shader/accesses.h"
#include "shader/resources.h"

/* The slot of a descriptor's variable; GML_MAX_SLOTS for any other id. */
static inline uint32_t gml_slot_of_variable(const gml_module *module, uint32_t id) {
    const bool is_used = id && module->used[id] && gml_opcode(module->definitions[id]) == SpvOpVariable;
    const uint32_t *slot = is_used ? gml_module_decoration(module, id, GML_WHOLE_ID, SpvDecorationBinding) : NULL;
    return slot ? GML_MIN(*slot, GML_MAX_SLOTS) : GML_MAX_SLOTS;
}

/* ---- origins.c: by id, what an integer may come from. The low bits stand for the slots that it was read from. ---- */
#define GML_FROM_SLOTS 0xffffffffULL
#define GML_FROM_ATOMIC (1ULL << 32)
#define GML_FROM_GROUP (1ULL << 33)
#define GML_FROM_THREAD (1ULL << 34)
const uint64_t *gml_find_origins(gml_arena *arena, const gml_module *module);
/* Of the conditions that end a loop. */
uint64_t gml_loop_origins(gml_arena *arena, const gml_module *module, const uint64_t *origins);

/* ---- shapes.c ---- */
gml_block_shape gml_shape_of_block(gml_arena *arena, const gml_module *module, uint32_t block);
