#include "shader/origins.h"

typedef struct surveying {
    gml_arena *arena;
    gml_module module;
    gml_resource_uses *uses;
    const uint64_t *origins;
    bool has_lost_access; /* one whose buffer is not known */
} surveying;

#define FLOAT_TYPES (1U << GML_F16 | 1U << GML_F32 | 1U << GML_F64)

static void note_index(surveying *job, uint32_t id, const gml_found_access *access, uint32_t length) {
    const uint32_t target = gml_slot_of_variable(&job->module, access->pointer.root);
    for (uint32_t slot = 0; slot < GML_MAX_SLOTS; slot++) {
        gml_resource_use *source = &job->uses->of[slot];
        if (!(job->origins[id] >> slot & 1))
            continue;
        if (length)
            source->index_limit = source->index_limit ? GML_MIN(source->index_limit, length) : length;
        else if (target < GML_MAX_SLOTS)
            source->indexes |= 1U << target;
        source->scatters |= access->about.kind == GML_STORE;
    }
}

static void note_access(surveying *job, const gml_found_access *access) {
    const gml_module *module = &job->module;
    const gml_pointer *pointer = &access->pointer;
    uint64_t place = access->coordinates ? job->origins[access->coordinates] : 0;
    uint64_t reach = access->about.unchecked || access->about.uncounted ? UINT64_MAX : 1;
    for (const gml_index *index = pointer->indices; index < pointer->indices + pointer->index_count; index++) {
        const uint32_t constant = gml_module_constant(module, index->id, 0);
        note_index(job, index->id, access, index->kind == GML_INDEX_SIZED ? index->length : 0);
        place |= job->origins[index->id];
        if (index->kind == GML_INDEX_UNSIZED)
            reach = constant == GML_UNKNOWN_SIZE ? UINT64_MAX : GML_MAX(reach, constant + 1ULL);
    }
    const uint32_t slot = gml_slot_of_variable(module, pointer->root);
    job->uses->by_address |= access->about.by_address;
    job->has_lost_access |=
        slot == GML_MAX_SLOTS && !access->about.by_address && access->about.space != GML_SPACE_SHARED;
    if (slot == GML_MAX_SLOTS)
        return;
    gml_resource_use *use = &job->uses->of[slot];
    const SpvOp opcode = gml_opcode(module->instructions[access->instruction]);
    use->reads |= access->about.reads;
    use->writes |= access->about.writes;
    use->is_atomic |= access->about.kind == GML_ATOMIC && access->about.writes;
    use->takes_minimum |= opcode == SpvOpAtomicUMin || opcode == SpvOpAtomicSMin || opcode == SpvOpAtomicFMinEXT;
    use->constant_reach = GML_MAX(use->constant_reach, reach);
    use->is_appended_to |= access->about.kind == GML_STORE && place & GML_FROM_ATOMIC;
    use->is_written_by_group |= access->about.kind == GML_STORE && place & GML_FROM_GROUP && !(place & GML_FROM_THREAD);
}

static bool is_decorated(const gml_module *module, uint32_t variable, uint32_t type, SpvDecoration decoration) {
    return gml_module_decoration(module, variable, GML_WHOLE_ID, decoration) ||
           gml_module_decoration(module, type, 0, decoration);
}

/* Of blocks that share a binding, floats are preferred, since random ones are good integers too, and then the widest.
 */
static void note_block(surveying *job, uint32_t block, gml_resource_use *use) {
    const gml_block_shape shape = gml_shape_of_block(job->arena, &job->module, block);
    const int floats = !!(shape.types & FLOAT_TYPES) - !!(use->shape.types & FLOAT_TYPES);
    if (use->widest_stride) /* an index of one block says nothing of the other's */
        use->constant_reach = UINT64_MAX;
    if (floats > 0 || (!floats && shape.stride > use->shape.stride))
        use->shape = shape;
    use->widest_stride = GML_MAX(use->widest_stride, shape.stride);
}

static void note_variable(surveying *job, const uint32_t *variable, gml_resource_use *use, gml_descriptor descriptor) {
    const gml_module *module = &job->module;
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    if (gml_opcode(type) == SpvOpTypeArray || gml_opcode(type) == SpvOpTypeRuntimeArray)
        type = module->definitions[type[2]];
    const char *name = gml_module_name(module, variable[2], GML_WHOLE_ID);
    if (!*name && descriptor == GML_STORAGE_BUFFER && gml_word_count(type) == 3)
        name = gml_module_name(module, type[1], 0);
    if (!use->name)
        use->name = gml_arena_format(job->arena, "%s", *name ? name : gml_module_name(module, type[1], GML_WHOLE_ID));
    if (descriptor == GML_STORAGE_BUFFER)
        note_block(job, type[1], use);
    const bool is_storage =
        descriptor == GML_STORAGE_BUFFER || descriptor == GML_STORAGE_IMAGE || descriptor == GML_STORAGE_TEXEL_BUFFER;
    if (job->has_lost_access && !use->reads && !use->writes) {
        use->reads = !is_decorated(module, variable[2], type[1], SpvDecorationNonReadable);
        use->writes = is_storage && !is_decorated(module, variable[2], type[1], SpvDecorationNonWritable);
    }
}

static uint64_t float_origins(const surveying *job) {
    const gml_module *module = &job->module;
    uint64_t found = 0;
    for (size_t i = module->first_function; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) != SpvOpBitcast)
            continue;
        const uint32_t *type = module->definitions[word[1]];
        if (gml_module_scalar_type(module, gml_opcode(type) == SpvOpTypeVector ? type[2] : type[1]) == GML_F32)
            found |= job->origins[word[3]];
    }
    return found;
}

static void survey(surveying *job) {
    gml_module *module = &job->module;
    gml_module_fold(module);
    gml_module_lay_out(module);
    job->origins = gml_find_origins(&module->scratch, module);
    const gml_found_accesses found = gml_find_accesses(&module->scratch, module);
    for (size_t i = 0; i < found.count; i++)
        note_access(job, &found.items[i]);
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        const uint32_t slot = gml_opcode(word) == SpvOpVariable ? gml_slot_of_variable(module, word[2]) : GML_MAX_SLOTS;
        if (slot < module->shader->binding_count && slot < GML_MAX_SLOTS)
            note_variable(job, word, &job->uses->of[slot], module->shader->bindings[slot].descriptor);
    }
    const uint64_t loops = gml_loop_origins(&module->scratch, module, job->origins);
    const uint64_t floats = float_origins(job);
    for (uint32_t slot = 0; slot < GML_MAX_SLOTS; slot++) {
        job->uses->of[slot].ends_loops = loops >> slot & 1;
        job->uses->of[slot].are_float_bits = floats >> slot & 1;
    }
}

bool gml_find_resource_uses(gml_arena *arena, const gml_shader *shader, gml_resource_uses *uses, gml_error *error) {
    gml_shader parsed = *shader;
    surveying job = {arena, .uses = uses};
    *uses = (gml_resource_uses){0};
    if (shader->binding_count > GML_MAX_SLOTS)
        return GML_FAIL(error, "the shader is past the limit of %d bindings", GML_MAX_SLOTS);
    const bool ok = gml_module_parse(&job.module, &parsed, shader->entry, error);
    if (ok)
        survey(&job);
    gml_arena_free(&job.module.scratch);
    return ok;
}
