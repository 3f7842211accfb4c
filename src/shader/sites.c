/* Turns the accesses of the source into those that a GPU makes. A compiler drops the bytes that are never used, joins
   accesses to one vector that follow each other, and moves up to 16 bytes at once where it can prove them aligned. */
#include "shader/accesses.h"

#define WIDEST 16
#define MOST_BYTES 1024 /* of one access */
#define MOST_OPEN 64

/* The bytes that an access needs, from the start of its vector. */
typedef struct need {
    bool *bytes;
    uint32_t count, before;
    uint64_t place; /* equal for equal addresses */
} need;

typedef struct cutting {
    gml_arena *arena;
    const gml_module *module;
    gml_found_accesses *found;
    const uint8_t *roles;
    const uint64_t *live;
    need *needs;       /* by access */
    uint64_t *numbers; /* by id: equal for values that are surely equal. Of a variable, what was last stored */
    uint64_t *stores;
    size_t stretch, last_write; /* the instruction with which the straight code began, and its last write to memory */
    size_t open[MOST_OPEN];     /* accesses in it that a later one may join */
    size_t open_count;
} cutting;

static uint64_t number_of(const cutting *job, uint32_t id) { return job->numbers[id] ? job->numbers[id] : id; }

static uint64_t mix(uint64_t hash, uint64_t value) { return GML_HASH(hash, value); }

static uint32_t variable_behind(const gml_module *module, uint32_t id) {
    const uint32_t *word = module->definitions[id];
    bool is_chain = gml_opcode(word) == SpvOpAccessChain || gml_opcode(word) == SpvOpInBoundsAccessChain;
    return is_chain ? variable_behind(module, word[3]) : id;
}

static bool is_pure(SpvOp opcode) {
    return opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain || opcode == SpvOpCompositeExtract ||
           opcode == SpvOpVectorShuffle || (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount);
}

static void number_value(cutting *job, size_t index, bool is_in_memory) {
    const uint32_t *word = job->module->instructions[index];
    const uint8_t *roles = job->roles + (word - job->module->shader->words);
    const SpvOp opcode = gml_opcode(word);
    if (opcode == SpvOpStore || opcode == SpvOpCopyMemory)
        job->stores[variable_behind(job->module, word[1])] = index;
    if (!is_pure(opcode) && opcode != SpvOpLoad)
        return;
    uint64_t hash = mix(GML_HASH_START, opcode);
    for (uint32_t i = 1; i < gml_word_count(word); i++)
        if (roles[i] != GML_WORD_RESULT)
            hash = mix(hash, roles[i] == GML_WORD_ID ? number_of(job, word[i]) : word[i]);
    if (opcode == SpvOpLoad)
        hash = mix(mix(hash, job->stretch),
                   is_in_memory ? job->last_write : job->stores[variable_behind(job->module, word[3])]);
    job->numbers[word[2]] = hash;
}

static bool is_volatile(const gml_module *module, const gml_found_access *access) {
    const uint32_t variable = access->pointer.root;
    uint32_t block = module->definitions[gml_type_of_value(module, variable)][3];
    static const SpvDecoration decorations[] = {SpvDecorationVolatile, SpvDecorationCoherent};
    for (size_t i = 0; i < GML_COUNT(decorations); i++)
        if (gml_module_decoration(module, variable, GML_WHOLE_ID, decorations[i]) ||
            gml_module_decoration(module, block, 0, decorations[i]))
            return true;
    return access->is_volatile;
}

static need need_of(const cutting *job, const gml_found_access *access) {
    const gml_pointer *pointer = &access->pointer;
    const uint32_t *word = job->module->instructions[access->instruction];
    bool widens = pointer->vector_bytes && !access->about.by_address;
    need found = {.count = widens ? pointer->vector_bytes : access->bytes,
                  .before = widens ? pointer->offset_in_vector : 0};
    found.bytes = gml_arena_allocate(job->arena, found.count, sizeof(bool));
    bool may_drop = gml_opcode(word) == SpvOpLoad && !is_volatile(job->module, access);
    gml_shape_mark(job->module, pointer->shape, may_drop ? job->live[word[2]] : UINT64_MAX, found.bytes + found.before);
    found.place =
        mix(mix(mix(GML_HASH_START, number_of(job, pointer->root)), found.count), pointer->offset - found.before);
    found.place = mix(found.place, number_of(job, pointer->descriptor));
    for (size_t i = 0; i < pointer->index_count; i++)
        found.place = mix(mix(found.place, number_of(job, pointer->indices[i].id)), pointer->indices[i].stride);
    return found;
}

/* A write may change what any other place in its space holds, and must not move past a read of it. */
static void close_others(cutting *job, size_t number) {
    const gml_access *now = &job->found->items[number].about;
    size_t kept = 0;
    for (size_t i = 0; i < job->open_count; i++) {
        const gml_access *earlier = &job->found->items[job->open[i]].about;
        if (earlier->space != now->space || (!earlier->writes && !now->writes) ||
            job->needs[job->open[i]].place == job->needs[number].place)
            job->open[kept++] = job->open[i];
    }
    job->open_count = kept;
}

static void note_access(cutting *job, size_t number) {
    gml_found_access *access = &job->found->items[number];
    if (access->about.writes)
        job->last_write = access->instruction;
    if (access->bytes > MOST_BYTES && !access->about.uncounted)
        access->about.uncounted = "a copy of more than 1 KiB at once";
    const bool has_bytes = !access->about.uncounted && !access->matrix_stride && access->about.space != GML_SPACE_IMAGE;
    need *own = &job->needs[number];
    if (has_bytes)
        *own = need_of(job, access);
    close_others(job, number);
    if (!has_bytes || is_volatile(job->module, access))
        return;
    for (size_t i = 0; i < job->open_count; i++) {
        need *earlier = &job->needs[job->open[i]];
        if (earlier->place != own->place)
            continue;
        bool is_alike = job->found->items[job->open[i]].about.kind == access->about.kind;
        for (uint32_t byte = 0; byte < own->count; byte++) {
            earlier->bytes[byte] |= is_alike && own->bytes[byte];
            /* What was just stored is not loaded again. */
            own->bytes[byte] &= !is_alike && (access->about.writes || !earlier->bytes[byte]);
        }
        if (is_alike)
            return;
    }
    if (job->open_count < MOST_OPEN)
        job->open[job->open_count++] = number;
}

static void add_site(cutting *job, size_t number, int32_t offset, uint32_t bytes, uint32_t used) {
    gml_found_accesses *found = job->found;
    gml_found_access *access = &found->items[number];
    *GML_APPEND(job->arena, access->pieces, access->piece_count) = (gml_piece){(uint32_t)found->site_count, offset};
    *GML_APPEND(job->arena, found->sites, found->site_count) = (gml_site){(uint32_t)number, bytes, used};
}

/* A load may take bytes that it does not need; a store may not. `at` counts from the start of the need. */
static void cut(cutting *job, size_t number, int32_t at, uint32_t width) {
    const need *wanted = &job->needs[number];
    uint32_t used = 0;
    for (int32_t i = 0; i < (int32_t)width; i++)
        used |= (uint32_t)(at + i >= 0 && at + i < (int32_t)wanted->count && wanted->bytes[at + i]) << i;
    const uint32_t half = width / 2;
    const bool is_in_both = used >> half && used & ((1U << half) - 1);
    if (used == (1U << width) - 1 || (is_in_both && job->found->items[number].about.kind == GML_LOAD)) {
        add_site(job, number, at - (int32_t)wanted->before, width, used);
    } else if (used) {
        cut(job, number, at, half);
        cut(job, number, at + (int32_t)half, half);
    }
}

static void cut_access(cutting *job, size_t number) {
    const gml_found_access *access = &job->found->items[number];
    const gml_pointer *pointer = &access->pointer;
    const need *wanted = &job->needs[number];
    if (access->about.uncounted)
        return;
    if (access->about.space == GML_SPACE_IMAGE) {
        add_site(job, number, 0, 0, 0);
        return;
    }
    if (access->matrix_stride) {
        const uint32_t pieces = access->matrix_lines * access->bytes / GML_MATRIX_PIECE;
        for (uint32_t taken = 0; taken < pieces; taken += GML_MATRIX_MIN_LANES)
            add_site(job, number, 0, GML_MATRIX_PIECE, (1U << GML_MATRIX_PIECE) - 1);
        return;
    }
    uint32_t strides = WIDEST | (access->about.by_address ? access->alignment : 0);
    for (size_t i = 0; i < pointer->index_count; i++)
        strides |= pointer->indices[i].stride;
    if (access->about.by_address && !access->alignment)
        strides |= access->bytes;
    const uint32_t width = strides & (0 - strides);
    const uint32_t lead = access->about.by_address ? 0 : (pointer->offset - wanted->before) % width;
    for (int32_t at = -(int32_t)lead; at < (int32_t)wanted->count; at += (int32_t)width)
        cut(job, number, at, width);
}

void gml_find_sites(gml_arena *arena, const gml_module *module, gml_found_accesses *found) {
    const uint32_t id_bound = module->shader->words[3];
    cutting job = {arena, module, found, gml_word_roles(arena, module->shader)};
    job.live = gml_find_live_scalars(arena, module, job.roles);
    job.needs = gml_arena_allocate(arena, found->count, sizeof *job.needs);
    job.numbers = gml_arena_allocate(arena, id_bound, sizeof *job.numbers);
    job.stores = gml_arena_allocate(arena, id_bound, sizeof *job.stores);
    size_t next = 0;
    for (size_t i = module->first_function; i < module->count; i++) {
        SpvOp opcode = gml_opcode(module->instructions[i]);
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionCall || opcode == SpvOpControlBarrier ||
            opcode == SpvOpMemoryBarrier) {
            job.stretch = i;
            job.open_count = 0;
        }
        number_value(&job, i, next < found->count && found->items[next].instruction == i);
        while (next < found->count && found->items[next].instruction == i)
            note_access(&job, next++);
    }
    for (size_t i = 0; i < found->count; i++)
        cut_access(&job, i);
}
