/* The code around one access: it works out the byte offset, makes the access only if that is in range, and else
   reports it. A load that is skipped gives zero. */
#include "shader/accesses.h"

/* Each of these is the id of a value. */
typedef struct verdict {
    uint32_t in_range;
    uint32_t region, offset;
    uint32_t index, length; /* the one to blame */
} verdict;

void gml_start_block(gml_rewriting *job, uint32_t label) {
    GML_DO(&job->writer, SpvOpLabel, label);
    job->block = label;
}

uint32_t gml_add_to(gml_rewriting *job, uint32_t variable, SpvOp opcode, uint32_t value) {
    gml_writer *writer = &job->writer;
    uint32_t before = GML_VALUE(writer, SpvOpLoad, writer->uint_type, variable);
    uint32_t after = GML_VALUE(writer, opcode, writer->uint_type, before, value);
    GML_DO(writer, SpvOpStore, variable, after);
    return before;
}

static uint32_t compute(gml_writer *writer, SpvOp opcode, uint32_t a, uint32_t b) {
    return GML_VALUE(writer, opcode, writer->uint_type, a, b);
}

static uint32_t compare(gml_writer *writer, SpvOp opcode, uint32_t a, uint32_t b) {
    return GML_VALUE(writer, opcode, writer->bool_type, a, b);
}

static uint32_t choose(gml_writer *writer, uint32_t condition, uint32_t a, uint32_t b) {
    return GML_VALUE(writer, SpvOpSelect, writer->uint_type, condition, a, b);
}

static uint32_t component(gml_writer *writer, uint32_t vector, uint32_t index) {
    return GML_VALUE(writer, SpvOpCompositeExtract, writer->uint_type, vector, index);
}

static uint32_t plus(gml_writer *writer, uint32_t value, uint32_t number) {
    return number ? compute(writer, SpvOpIAdd, value, gml_writer_uint(writer, number)) : value;
}

/* An index of 64 bits that 32 cannot hold becomes the largest that they can. */
static uint32_t as_word(gml_writer *writer, uint32_t id) {
    const uint32_t *type = writer->module->definitions[gml_type_of_value(writer->module, id)];
    if (type[1] == writer->uint_type)
        return id;
    if (type[2] == 32)
        return GML_VALUE(writer, SpvOpBitcast, writer->uint_type, id);
    if (type[2] < 32)
        return GML_VALUE(writer, type[3] ? SpvOpSConvert : SpvOpUConvert, writer->uint_type, id);
    uint32_t halves = GML_VALUE(writer, SpvOpBitcast, gml_writer_uvec(writer, 2), id);
    uint32_t low = component(writer, halves, 0);
    uint32_t high = component(writer, halves, 1);
    uint32_t sign = compute(writer, SpvOpShiftRightArithmetic, low, gml_writer_uint(writer, 31));
    uint32_t fits = compare(writer, SpvOpIEqual, high, sign);
    return choose(writer, fits, low, gml_writer_uint(writer, INT32_MAX));
}

/* The first index that is out of range is blamed, or else the last one. */
static void require(gml_writer *writer, verdict *so_far, uint32_t holds, uint32_t index, uint32_t length, bool blames) {
    uint32_t takes_blame = so_far->in_range;
    if (!blames) {
        uint32_t fails = GML_VALUE(writer, SpvOpLogicalNot, writer->bool_type, holds);
        takes_blame = compare(writer, SpvOpLogicalAnd, takes_blame, fails);
    }
    so_far->index = choose(writer, takes_blame, index, so_far->index);
    so_far->length = choose(writer, takes_blame, length, so_far->length);
    so_far->in_range = compare(writer, SpvOpLogicalAnd, so_far->in_range, holds);
}

static void require_below(gml_writer *writer, verdict *so_far, uint32_t index, uint32_t length) {
    require(writer, so_far, compare(writer, SpvOpULessThan, index, length), index, length, false);
}

static verdict start_verdict(gml_rewriting *job, const gml_pointer *pointer) {
    gml_writer *writer = &job->writer;
    const uint32_t zero = gml_writer_uint(writer, 0);
    verdict found = {gml_writer_constant(writer, SpvOpConstantTrue, writer->bool_type, (gml_words){0}),
                     gml_writer_uint(writer, pointer->region), gml_writer_uint(writer, pointer->offset), zero,
                     gml_writer_uint(writer, GML_NO_INDEX)};
    if (pointer->descriptor) {
        uint32_t index = as_word(writer, pointer->descriptor);
        uint32_t exists = compare(writer, SpvOpULessThan, index, gml_writer_uint(writer, pointer->descriptor_count));
        require(writer, &found, exists, index, gml_writer_uint(writer, GML_PAST_DESCRIPTORS), false);
        found.region = plus(writer, choose(writer, found.in_range, index, zero), pointer->region);
    }
    return found;
}

static uint32_t bytes_accessed(gml_writer *writer, const gml_found_access *access) {
    if (!access->matrix_stride)
        return gml_writer_uint(writer, access->bytes);
    uint32_t element_bytes = gml_shape_bytes(writer->module, access->pointer.shape);
    uint32_t stride = as_word(writer, access->matrix_stride);
    uint32_t scale = gml_writer_uint(writer, (access->matrix_lines - 1) * element_bytes);
    return plus(writer, compute(writer, SpvOpIMul, stride, scale), access->bytes);
}

/* Where the slot is known, a thread reads it once. */
static uint32_t region_fact(gml_rewriting *job, const gml_found_access *access, gml_library_function fact,
                            uint32_t region) {
    gml_writer *writer = &job->writer;
    if (access->about.by_address || access->pointer.region >= GML_SLOT_REGIONS)
        return GML_CALL(job, fact, writer->uint_type, region);
    uint32_t *variable = &job->slot_facts[fact - GML_CALL_BYTES][access->pointer.region];
    if (!*variable)
        *variable = gml_writer_counter(writer);
    return GML_VALUE(writer, SpvOpLoad, writer->uint_type, *variable);
}

/* What a user may allow must not hide what nothing allows. */
static uint32_t with_gravity(gml_writer *writer, const gml_access *access, uint32_t number) {
    const uint32_t gravity =
        access->space == GML_SPACE_IMAGE ? GML_STRAY_TEXEL : GML_STRAY_READ + access->by_address + 2 * access->writes;
    return gml_writer_uint(writer, gravity << GML_GRAVITY_SHIFT | number);
}

static uint32_t bytes_bound(gml_rewriting *job, const gml_found_access *access, uint32_t region) {
    gml_writer *writer = &job->writer;
    const gml_module *module = writer->module;
    const gml_pointer *pointer = &access->pointer;
    if (access->about.space == GML_SPACE_SHARED) {
        gml_shape whole = {module->definitions[gml_type_of_value(module, pointer->root)][3]};
        return gml_writer_uint(writer, gml_shape_bytes(module, whole));
    }
    return region_fact(job, access, GML_CALL_BYTES, region);
}

static uint32_t address_of(gml_writer *writer, uint32_t pointer) {
    if (gml_module_has_capability(writer->module, SpvCapabilityInt64)) {
        uint32_t type = gml_writer_type(writer, SpvOpTypeInt, GML_WORDS(64, 0));
        pointer = GML_VALUE(writer, SpvOpConvertPtrToU, type, pointer);
    }
    return GML_VALUE(writer, SpvOpBitcast, gml_writer_uvec(writer, 2), pointer);
}

/* `bound` is 0 for an access by address, whose buffer is not known yet. */
static void check_indices(gml_writer *writer, const gml_pointer *pointer, uint32_t bound, verdict *found) {
    for (size_t i = 0; i < pointer->index_count; i++) {
        const gml_index *step = &pointer->indices[i];
        const uint32_t index = as_word(writer, step->id);
        const uint32_t stride = gml_writer_uint(writer, GML_MAX(step->stride, 1));
        if (step->kind == GML_INDEX_SIZED) {
            require_below(writer, found, index,
                          step->length_id ? as_word(writer, step->length_id) : gml_writer_uint(writer, step->length));
        } else if (step->kind == GML_INDEX_UNSIZED && bound) {
            /* This only keeps the offset from overflowing. The bytes decide, since the last element may be cut short.
             */
            uint32_t is_near = compare(writer, SpvOpULessThanEqual, index, compute(writer, SpvOpUDiv, bound, stride));
            require(writer, found, is_near, index, gml_writer_uint(writer, GML_TO_THE_END), true);
        }
        if (bound)
            found->offset = compute(writer, SpvOpIAdd, found->offset, compute(writer, SpvOpIMul, index, stride));
    }
}

static verdict check_bytes(gml_rewriting *job, const gml_found_access *access) {
    gml_writer *writer = &job->writer;
    verdict found = start_verdict(job, &access->pointer);
    const uint32_t bytes = bytes_accessed(writer, access);
    const uint32_t bound = access->about.by_address ? 0 : bytes_bound(job, access, found.region);
    check_indices(writer, &access->pointer, bound, &found);
    uint32_t fits = 0;
    if (access->about.by_address) {
        uint32_t root = address_of(writer, access->pointer.root);
        uint32_t address = address_of(writer, access->operand);
        uint32_t place = GML_CALL(job, GML_CALL_LOCATE, gml_writer_uvec(writer, 3), root, address, bytes);
        fits = compare(writer, SpvOpIEqual, component(writer, place, 0), gml_writer_uint(writer, 1));
        found.region = component(writer, place, 1);
        found.offset = component(writer, place, 2);
    } else if (access->about.space != GML_SPACE_SHARED || access->matrix_stride) {
        uint32_t starts_inside = compare(writer, SpvOpULessThanEqual, found.offset, bound);
        uint32_t room = compute(writer, SpvOpISub, bound, found.offset);
        fits = compare(writer, SpvOpLogicalAnd, starts_inside, compare(writer, SpvOpULessThanEqual, bytes, room));
    }
    if (fits)
        found.in_range = compare(writer, SpvOpLogicalAnd, found.in_range, fits);
    return found;
}

static uint32_t texel_coordinates(gml_rewriting *job, const gml_found_access *access, uint32_t region) {
    gml_writer *writer = &job->writer;
    const gml_module *module = writer->module;
    const uint32_t type = gml_type_of_value(module, access->coordinates);
    const uint32_t count = gml_type_parts(module, type);
    const uint32_t own_scalar = count ? gml_part_type(module, type, 0) : type;
    const uint32_t scalar =
        access->is_sampled ? gml_writer_type(writer, SpvOpTypeFloat, GML_WORDS(32)) : writer->uint_type;
    const SpvOp widening = access->is_sampled ? SpvOpFConvert : SpvOpSConvert;
    uint32_t at[3];
    for (uint32_t i = 0; i < 3; i++) {
        at[i] = gml_writer_constant(writer, SpvOpConstant, scalar, GML_WORDS(0));
        if (i >= GML_MAX(count, 1))
            continue;
        at[i] =
            count ? GML_VALUE(writer, SpvOpCompositeExtract, own_scalar, access->coordinates, i) : access->coordinates;
        if (own_scalar != scalar)
            at[i] =
                GML_VALUE(writer, module->definitions[own_scalar][2] == 32 ? SpvOpBitcast : widening, scalar, at[i]);
    }
    const uint32_t sides = access->pointer.binding->dimensions;
    const bool has_layer = access->pointer.binding->is_layered;
    if (has_layer && sides == 1) { /* layers count along z */
        const uint32_t zero = at[2];
        at[2] = at[1];
        at[1] = zero;
    }
    uint32_t vector_type = gml_writer_type(writer, SpvOpTypeVector, GML_WORDS(scalar, 3));
    uint32_t vector = GML_VALUE(writer, SpvOpCompositeConstruct, vector_type, at[0], at[1], at[2]);
    uint32_t layered = gml_writer_uint(writer, has_layer);
    return access->is_sampled ? GML_CALL(job, GML_CALL_NEAREST, gml_writer_uvec(writer, 3), region, vector, layered)
                              : vector;
}

static void log_site(gml_rewriting *job, const gml_found_access *access, uint32_t number, uint32_t region,
                     uint32_t offset) {
    gml_writer *writer = &job->writer;
    const bool is_shared = access->about.space == GML_SPACE_SHARED;
    uint32_t site = gml_writer_uint(writer, number);
    uint32_t visit = gml_add_to(job, job->visits[number], SpvOpIAdd, gml_writer_uint(writer, 1));
    uint32_t iteration = GML_VALUE(writer, SpvOpLoad, writer->uint_type, job->iteration);
    uint32_t more = is_shared ? GML_VALUE(writer, SpvOpLoad, writer->uint_type, job->barriers) : region;
    GML_CALL(job, GML_CALL_LOG, writer->void_type, site, visit, iteration, offset, more);
    if (is_shared)
        return;
    uint32_t first_line = region_fact(job, access, GML_CALL_FIRST_LINE, region);
    uint32_t texel_bytes = access->about.space == GML_SPACE_IMAGE ? region_fact(job, access, GML_CALL_BYTES, region)
                                                                  : gml_writer_uint(writer, 0);
    GML_CALL(job, GML_CALL_TOUCH, writer->void_type, site, first_line, offset, texel_bytes);
}

/* Gives the label for end_if. */
static uint32_t start_if(gml_rewriting *job, uint32_t condition) {
    gml_writer *writer = &job->writer;
    const uint32_t inside = gml_writer_id(writer), after = gml_writer_id(writer);
    GML_DO(writer, SpvOpSelectionMerge, after, SpvSelectionControlMaskNone);
    GML_DO(writer, SpvOpBranchConditional, condition, inside, after);
    gml_start_block(job, inside);
    return after;
}

static void end_if(gml_rewriting *job, uint32_t after) {
    GML_DO(&job->writer, SpvOpBranch, after);
    gml_start_block(job, after);
}

static void log_matrix(gml_rewriting *job, const gml_found_access *access, const verdict *found) {
    gml_writer *writer = &job->writer;
    const uint32_t lines = gml_writer_uint(writer, access->matrix_lines);
    const uint32_t pieces = gml_writer_uint(writer, access->matrix_lines * access->bytes / GML_MATRIX_PIECE);
    const uint32_t element_bytes = gml_writer_uint(writer, gml_shape_bytes(writer->module, access->pointer.shape));
    const uint32_t pitch = compute(writer, SpvOpIMul, as_word(writer, access->matrix_stride), element_bytes);
    const uint32_t lanes = GML_VALUE(writer, SpvOpLoad, writer->uint_type, job->lanes);
    uint32_t piece = GML_VALUE(writer, SpvOpLoad, writer->uint_type, job->lane);
    for (size_t turn = 0; turn < access->piece_count; turn++) {
        const uint32_t after = start_if(job, compare(writer, SpvOpULessThan, piece, pieces));
        uint32_t down = compute(writer, SpvOpIMul, compute(writer, SpvOpUMod, piece, lines), pitch);
        uint32_t across = compute(writer, SpvOpUDiv, piece, lines);
        across = compute(writer, SpvOpIMul, across, gml_writer_uint(writer, GML_MATRIX_PIECE));
        uint32_t offset = compute(writer, SpvOpIAdd, found->offset, compute(writer, SpvOpIAdd, down, across));
        log_site(job, access, access->pieces[turn].site, found->region, offset);
        end_if(job, after);
        piece = compute(writer, SpvOpIAdd, piece, lanes);
    }
}

static void write_logging(gml_rewriting *job, const gml_found_access *access, const verdict *found) {
    if (access->matrix_stride && access->piece_count) {
        log_matrix(job, access, found);
        return;
    }
    for (size_t i = 0; i < access->piece_count; i++)
        log_site(job, access, access->pieces[i].site, found->region,
                 plus(&job->writer, found->offset, (uint32_t)access->pieces[i].offset));
}

/* An image copes with any coordinates, so the access itself stays as it is. */
static void write_texel_check(gml_rewriting *job, const gml_found_access *access, uint32_t number) {
    gml_writer *writer = &job->writer;
    if (access->is_sampled && !access->piece_count)
        return;
    verdict found = start_verdict(job, &access->pointer);
    uint32_t at = texel_coordinates(job, access, found.region);
    uint32_t id = with_gravity(writer, &access->about, number);
    uint32_t texel = GML_CALL(job, GML_CALL_TEXEL, gml_writer_uvec(writer, 2), id, found.region, at);
    if (!access->piece_count)
        return;
    found.offset = component(writer, texel, 1);
    uint32_t exists = compare(writer, SpvOpIEqual, component(writer, texel, 0), gml_writer_uint(writer, 1));
    const uint32_t after = start_if(job, exists);
    write_logging(job, access, &found);
    end_if(job, after);
}

static bool holds_pointer(const gml_module *module, uint32_t type) {
    const uint32_t *word = module->definitions[type];
    if (gml_opcode(word) == SpvOpTypeArray)
        return holds_pointer(module, word[2]);
    for (uint32_t i = 2; gml_opcode(word) == SpvOpTypeStruct && i < gml_word_count(word); i++)
        if (holds_pointer(module, word[i]))
            return true;
    return gml_opcode(word) == SpvOpTypePointer;
}

/* A module may be allowed to store a narrow type, and to do nothing with it but convert it. Gives the conversion, and
   the type of 32 bits in which such a value leaves the guard. */
static SpvOp widening_of(gml_writer *writer, uint32_t *type) {
    const uint32_t *own = writer->module->definitions[*type];
    const uint32_t *scalar = gml_opcode(own) == SpvOpTypeVector ? writer->module->definitions[own[2]] : own;
    const bool is_float = gml_opcode(scalar) == SpvOpTypeFloat;
    if ((!is_float && gml_opcode(scalar) != SpvOpTypeInt) || scalar[2] >= 32)
        return SpvOpNop;
    SpvCapability integers = scalar[2] == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16;
    if (gml_module_has_capability(writer->module, is_float ? SpvCapabilityFloat16 : integers))
        return SpvOpNop;
    *type = is_float ? gml_writer_type(writer, SpvOpTypeFloat, GML_WORDS(32))
                     : gml_writer_type(writer, SpvOpTypeInt, GML_WORDS(32, scalar[3]));
    if (own != scalar)
        *type = gml_writer_type(writer, SpvOpTypeVector, GML_WORDS(*type, own[3]));
    SpvOp of_integers = scalar[3 - is_float] ? SpvOpSConvert : SpvOpUConvert;
    return is_float ? SpvOpFConvert : of_integers;
}

/* A sampled image must be made in the block that uses it, and that block may have been cut in between. */
static void write_texel_access(gml_writer *writer, const uint32_t *instruction, uint32_t image) {
    const uint32_t *maker = writer->module->definitions[image];
    bool is_remade = gml_opcode(maker) == SpvOpSampledImage;
    uint32_t remade = is_remade ? GML_VALUE(writer, SpvOpSampledImage, maker[1], maker[3], maker[4]) : 0;
    uint32_t *written = gml_writer_copy(writer, GML_SECTION_CODE, instruction);
    if (is_remade)
        written[3] = remade;
}

static void write_guarded(gml_rewriting *job, const uint32_t *instruction, const gml_found_access *access,
                          uint32_t number, size_t count) {
    gml_writer *writer = &job->writer;
    const verdict found = check_bytes(job, access);
    const uint32_t inside = gml_writer_id(writer);
    const uint32_t outside = gml_writer_id(writer);
    const uint32_t after = gml_writer_id(writer);
    const bool has_result = gml_is_declared_by(writer->module, instruction, 2);
    uint32_t type = instruction[1];
    const SpvOp widening = has_result ? widening_of(writer, &type) : SpvOpNop;
    uint32_t value = gml_writer_id(writer);
    GML_DO(writer, SpvOpSelectionMerge, after, SpvSelectionControlMaskNone);
    GML_DO(writer, SpvOpBranchConditional, found.in_range, inside, outside);

    gml_start_block(job, inside);
    write_logging(job, access, &found);
    if (!has_result)
        gml_write_guarded(job, instruction, access + 1, number + 1, count - 1);
    else
        gml_writer_copy(writer, GML_SECTION_CODE, instruction)[2] = value;
    if (widening != SpvOpNop)
        value = GML_VALUE(writer, widening, type, value);
    const uint32_t accessed_in = job->block;
    GML_DO(writer, SpvOpBranch, after);

    gml_start_block(job, outside);
    uint32_t id = with_gravity(writer, &access->about, number);
    GML_CALL(job, GML_CALL_STRAY, writer->void_type, id, found.region, found.index, found.length, found.offset);
    GML_DO(writer, SpvOpBranch, after);

    gml_start_block(job, after);
    if (!has_result)
        return;
    SpvOp nothing = holds_pointer(writer->module, instruction[1]) ? SpvOpUndef : SpvOpConstantNull;
    uint32_t zero = gml_writer_constant(writer, nothing, type, (gml_words){0});
    uint32_t merged = widening != SpvOpNop ? gml_writer_id(writer) : instruction[2];
    GML_DO(writer, SpvOpPhi, type, merged, value, accessed_in, zero, outside);
    if (widening != SpvOpNop)
        GML_DO(writer, widening, instruction[1], instruction[2], merged);
}

void gml_write_guarded(gml_rewriting *job, const uint32_t *instruction, const gml_found_access *accesses,
                       uint32_t number, size_t count) {
    if (!count) {
        gml_writer_copy(&job->writer, GML_SECTION_CODE, instruction);
    } else if (accesses->about.space == GML_SPACE_IMAGE) {
        if (!accesses->about.unchecked)
            write_texel_check(job, accesses, number);
        write_texel_access(&job->writer, instruction, accesses->operand);
    } else if (accesses->about.unchecked) {
        gml_write_guarded(job, instruction, accesses + 1, number + 1, count - 1);
    } else {
        write_guarded(job, instruction, accesses, number, count);
    }
}
