/* Follows a pointer back through access chains and calls, to a variable or an address. */
#include "shader/accesses.h"

#define MOST_STEPS 256

typedef struct following {
    gml_arena *arena;
    const gml_module *module;
    gml_pointer *pointer;
    gml_access *access;
    bool is_at_block; /* the next index chooses a member of a buffer's block */
    unsigned steps;
} following;

/* What every call passes for a parameter, or 0 if they differ. */
static uint32_t only_argument(const gml_module *module, uint32_t parameter) {
    uint32_t function = 0;
    uint32_t position = 0;
    for (size_t i = module->first_function; module->instructions[i] != module->definitions[parameter]; i++) {
        const uint32_t *word = module->instructions[i];
        position += gml_opcode(word) == SpvOpFunctionParameter;
        if (gml_opcode(word) == SpvOpFunction) {
            function = word[2];
            position = 0;
        }
    }
    uint32_t argument = 0;
    for (size_t i = module->first_function; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) != SpvOpFunctionCall || word[3] != function)
            continue;
        if (argument && argument != word[4 + position])
            return 0;
        argument = word[4 + position];
    }
    return argument;
}

static bool is_block(const gml_module *module, uint32_t type) {
    return gml_module_decoration(module, type, GML_WHOLE_ID, SpvDecorationBlock) ||
           gml_module_decoration(module, type, GML_WHOLE_ID, SpvDecorationBufferBlock);
}

static bool is_array(const gml_module *module, uint32_t type) {
    SpvOp opcode = gml_opcode(module->definitions[type]);
    return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

static uint32_t pointee(const gml_module *module, uint32_t id) {
    return module->definitions[gml_type_of_value(module, id)][3];
}

/* Variables lie one after another, except blocks, which all start at 0. */
static uint32_t shared_start(const gml_module *module, uint32_t variable) {
    uint32_t start = 0;
    for (size_t i = 0; module->instructions[i] != module->definitions[variable]; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) == SpvOpVariable && word[3] == SpvStorageClassWorkgroup && module->used[word[2]])
            start += (uint32_t)gml_round_up(gml_shape_bytes(module, (gml_shape){pointee(module, word[2])}), 16);
    }
    return is_block(module, pointee(module, variable)) ? 0 : start;
}

static void start_at_variable(following *job, const uint32_t *variable) {
    const gml_module *module = job->module;
    gml_pointer *pointer = job->pointer;
    gml_access *access = job->access;
    *pointer = (gml_pointer){variable[2], .shape = {pointee(module, variable[2])}};
    access->name = gml_arena_format(job->arena, "%s", gml_module_name(module, variable[2], GML_WHOLE_ID));
    if (access->space == GML_SPACE_SHARED) {
        access->shared_start = shared_start(module, variable[2]);
        access->starts_written = gml_word_count(variable) > 4;
        job->is_at_block = is_block(module, pointer->shape.type);
        return;
    }
    const uint32_t *slot = gml_module_decoration(module, variable[2], GML_WHOLE_ID, SpvDecorationBinding);
    const gml_shader_binding *binding = NULL;
    for (size_t i = 0; slot && i < module->shader->binding_count; i++)
        if (module->shader->bindings[i].slot == *slot)
            binding = &module->shader->bindings[i];
    if (!binding) {
        access->unchecked = "a resource that is chosen as the shader runs";
        return;
    }
    if (binding->descriptor == GML_UNIFORM_BUFFER)
        access->space = GML_SPACE_UNIFORM;
    pointer->binding = binding;
    pointer->region = binding->length ? GML_ELEMENT_REGIONS + binding->first_element : binding->slot;
    if (is_array(module, pointer->shape.type)) {
        const uint32_t declared = gml_type_parts(module, pointer->shape.type);
        pointer->descriptor_count = declared ? declared : binding->length;
    }
    job->is_at_block = true;
}

static void name_member(following *job, uint32_t index) {
    const char *block = job->access->name;
    const char *member = gml_module_name(job->module, job->pointer->shape.type, index);
    if (*member && (!*block || gml_type_parts(job->module, job->pointer->shape.type) > 1))
        job->access->name = gml_arena_format(job->arena, "%s%s%s", block, *block ? "." : "", member);
}

static void step_into(following *job, uint32_t id, bool *ends_block) {
    const gml_module *module = job->module;
    gml_pointer *pointer = job->pointer;
    const gml_shape whole = pointer->shape;
    const uint32_t *type = module->definitions[whole.type];
    const uint32_t *constant = module->definitions[id];
    const uint32_t parts = gml_type_parts(module, whole.type);
    /* Before arrays could be without a length, a block ended with one of a single element. */
    const bool is_unsized =
        gml_opcode(type) == SpvOpTypeRuntimeArray ||
        (*ends_block && gml_opcode(type) == SpvOpTypeArray && parts == 1 && job->access->space == GML_SPACE_GLOBAL);
    const bool is_known =
        gml_opcode(constant) == SpvOpConstant && constant[3] < parts && (gml_word_count(constant) == 4 || !constant[4]);
    *ends_block = job->is_at_block && is_known && constant[3] == parts - 1;
    if (job->is_at_block && is_known)
        name_member(job, constant[3]);
    job->is_at_block = false;

    uint32_t offset = 0;
    pointer->shape = gml_shape_part(module, whole, is_known ? constant[3] : 1, &offset);
    if (is_known) {
        pointer->offset += offset;
        if (gml_opcode(type) == SpvOpTypeVector && !whole.row_major) {
            pointer->vector_bytes = gml_shape_bytes(module, whole);
            pointer->offset_in_vector = offset;
        }
        return;
    }
    if (!pointer->index_count && is_array(module, whole.type) && job->access->space == GML_SPACE_GLOBAL)
        job->access->record = gml_record_type_of(job->arena, module, pointer->shape, pointer->offset, offset);
    *GML_APPEND(job->arena, pointer->indices, pointer->index_count) =
        (gml_index){is_unsized ? GML_INDEX_UNSIZED : GML_INDEX_SIZED, id, offset,
                    gml_opcode(type) == SpvOpTypeArray ? type[3] : 0, parts};
}

static void step_along(following *job, const uint32_t *chain, bool *ends_block) {
    const gml_module *module = job->module;
    gml_pointer *pointer = job->pointer;
    uint32_t at = 4;
    if (gml_opcode(chain) == SpvOpPtrAccessChain || gml_opcode(chain) == SpvOpInBoundsPtrAccessChain) {
        const uint32_t *stride =
            gml_module_decoration(module, gml_type_of_value(module, chain[3]), GML_WHOLE_ID, SpvDecorationArrayStride);
        if (!stride || job->access->space == GML_SPACE_SHARED) {
            job->access->unchecked = "arithmetic on a pointer";
            return;
        }
        if (!pointer->index_count)
            job->access->record = gml_record_type_of(job->arena, module, pointer->shape, pointer->offset, *stride);
        *GML_APPEND(job->arena, pointer->indices, pointer->index_count) =
            (gml_index){GML_INDEX_OF_POINTER, chain[at++], *stride};
    }
    if (pointer->descriptor_count && !pointer->descriptor && at < gml_word_count(chain)) {
        pointer->descriptor = chain[at++];
        pointer->shape.type = gml_part_type(module, pointer->shape.type, 0);
    }
    while (at < gml_word_count(chain))
        step_into(job, chain[at++], ends_block);
}

static void follow(following *job, uint32_t id, bool *ends_block) {
    const uint32_t *word = job->module->definitions[id];
    gml_access *access = job->access;
    uint32_t earlier = 0;
    switch (++job->steps < MOST_STEPS ? gml_opcode(word) : SpvOpNop) {
    case SpvOpVariable: start_at_variable(job, word); return;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        follow(job, word[3], ends_block);
        if (!access->unchecked)
            step_along(job, word, ends_block);
        return;
    case SpvOpCopyObject:
    case SpvOpImage:
    case SpvOpImageTexelPointer:
    case SpvOpSampledImage: earlier = word[3]; break;
    case SpvOpLoad: earlier = access->space == GML_SPACE_IMAGE ? word[3] : 0; break;
    case SpvOpFunctionParameter: earlier = access->by_address ? 0 : only_argument(job->module, id); break;
    default: break;
    }
    if (earlier) {
        follow(job, earlier, ends_block);
        /* The caller's indices are not known here. */
        if (gml_opcode(word) == SpvOpFunctionParameter && (job->pointer->index_count || job->pointer->descriptor))
            access->unchecked = "a pointer that a function is given";
    } else if (access->by_address) {
        *job->pointer = (gml_pointer){id, .shape = {pointee(job->module, id)}};
        job->is_at_block = is_block(job->module, job->pointer->shape.type);
    } else {
        access->unchecked = "a resource that is chosen as the shader runs";
    }
}

bool gml_follow_pointer(gml_arena *arena, const gml_module *module, uint32_t id, gml_pointer *pointer,
                        gml_access *access) {
    const uint32_t *type = module->definitions[gml_type_of_value(module, id)];
    access->name = "";
    switch (gml_opcode(type) == SpvOpTypePointer ? type[2] : SpvStorageClassImage) {
    case SpvStorageClassImage: access->space = GML_SPACE_IMAGE; break;
    case SpvStorageClassWorkgroup: access->space = GML_SPACE_SHARED; break;
    case SpvStorageClassPhysicalStorageBuffer: access->by_address = true; break;
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassUniform: break;
    default: return false;
    }
    following job = {arena, module, pointer, access};
    follow(&job, id, &(bool){false});
    access->element_bytes = pointer->index_count ? pointer->indices[0].stride : 0;
    return true;
}
