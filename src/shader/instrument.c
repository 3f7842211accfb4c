/* Rewrites a module's functions, block by block.

   Lanes make one request if they are at the same site in the same iteration of each loop around it, through the same
   calls. A tracing copy keeps a hash of that: each loop's header adds a number of the loop's own, its merge block takes
   away what the header added, and a call mixes in a number of its own until it returns. */
#include "shader/accesses.h"

#define MOST_SITES 65535

static const char *const library_names[] = {"gml_start",  "gml_finish", "gml_bytes",   "gml_first_line", "gml_stray",
                                            "gml_locate", "gml_texel",  "gml_nearest", "gml_log",        "gml_touch",
                                            "gml_total",  "gml_enter",  NULL};

typedef struct pass {
    gml_rewriting code;
    const gml_module *module;
    gml_found_accesses found;
    size_t next_access;
    bool trace, keeps_loops;
    bool *is_access, *has_access; /* by word; by the id of a function */
    uint32_t *last_blocks;        /* by label: the last of the blocks into which that one was cut */
    uint32_t *loop_sums;          /* by the label of a merge block: the variable with what its loop has added */
} pass;

static bool is_note(const gml_module *module, const uint32_t *word) {
    return gml_opcode(word) == SpvOpLine || gml_opcode(word) == SpvOpNoLine || gml_is_debug_information(module, word);
}

static void write_call(pass *job, const uint32_t *call) {
    gml_rewriting *code = &job->code;
    gml_writer *writer = &code->writer;
    uint32_t outer = GML_VALUE(writer, SpvOpLoad, writer->uint_type, code->iteration);
    uint32_t own = gml_writer_uint(writer, gml_mix(call[2]));
    uint32_t inner = GML_CALL(code, GML_CALL_ENTER, writer->uint_type, outer, own);
    GML_DO(writer, SpvOpStore, code->iteration, inner);
    gml_writer_copy(writer, GML_SECTION_CODE, call);
    GML_DO(writer, SpvOpStore, code->iteration, outer);
}

static void write_instruction(pass *job, size_t index) {
    const uint32_t *word = job->module->instructions[index];
    const size_t first = job->next_access;
    while (job->next_access < job->found.count && job->found.items[job->next_access].instruction == index)
        job->next_access++;
    if (job->trace && gml_opcode(word) == SpvOpControlBarrier &&
        gml_module_constant(job->module, word[1], 0) == SpvScopeWorkgroup)
        gml_add_to(&job->code, job->code.barriers, SpvOpIAdd, gml_writer_uint(&job->code.writer, 1));
    if (job->trace && gml_opcode(word) == SpvOpFunctionCall)
        write_call(job, word);
    else if (job->next_access > first)
        gml_write_guarded(&job->code, word, &job->found.items[first], (uint32_t)first, job->next_access - first);
    else if (!is_note(job->module, word))
        gml_writer_copy(&job->code.writer, GML_SECTION_CODE, word);
}

static void count_iterations(pass *job, uint32_t label, const uint32_t *loop) {
    gml_rewriting *code = &job->code;
    gml_writer *writer = &code->writer;
    if (job->loop_sums[label]) {
        uint32_t added = gml_add_to(code, job->loop_sums[label], SpvOpIMul, gml_writer_uint(writer, 0));
        gml_add_to(code, code->iteration, SpvOpISub, added);
    }
    if (!loop)
        return;
    const uint32_t step = gml_writer_uint(writer, gml_mix(label) | 1);
    gml_add_to(code, code->iteration, SpvOpIAdd, step);
    gml_add_to(code, job->loop_sums[loop[1]], SpvOpIAdd, step);
}

/* Whether an access stands between an instruction and a label, or the function's end, or in a function called there. */
static bool reaches_an_access(const pass *job, const uint32_t *word, uint32_t label) {
    for (; gml_opcode(word) != SpvOpFunctionEnd && (gml_opcode(word) != SpvOpLabel || word[1] != label);
         word += gml_word_count(word)) {
        const bool calls_one = gml_opcode(word) == SpvOpFunctionCall && job->has_access[word[3]];
        if (calls_one || job->is_access[word - job->module->shader->words])
            return true;
    }
    return false;
}

static void mark_accesses(pass *job, gml_arena *scratch) {
    const gml_module *module = job->module;
    job->is_access = gml_arena_allocate(scratch, module->shader->word_count, sizeof(bool));
    job->has_access = gml_arena_allocate(scratch, module->shader->words[3], sizeof(bool));
    for (size_t i = 0; i < job->found.count; i++)
        job->is_access[module->instructions[job->found.items[i].instruction] - module->shader->words] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = module->first_function; i < module->count; i++) {
            const uint32_t *word = module->instructions[i];
            if (gml_opcode(word) == SpvOpFunction && !job->has_access[word[2]] && reaches_an_access(job, word, 0))
                grew = job->has_access[word[2]] = true;
        }
    }
}

static uint32_t loop_control(const pass *job, const uint32_t *loop) {
    const uint32_t hints = loop[3] & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask);
    return job->keeps_loops && reaches_an_access(job, loop, loop[1]) ? SpvLoopControlDontUnrollMask : hints;
}

/* A loop's header must stay one block, so its code moves to a block of its own. */
static void open_loop_body(pass *job, const uint32_t *loop) {
    gml_writer *writer = &job->code.writer;
    const uint32_t body = gml_writer_id(writer);
    GML_DO(writer, SpvOpLoopMerge, loop[1], loop[2] == job->code.block ? body : loop[2], loop_control(job, loop));
    GML_DO(writer, SpvOpBranch, body);
    gml_start_block(&job->code, body);
}

/* A return from inside a loop leaves its sum behind, so each call starts them afresh. */
static void clear_loop_sums(pass *job, size_t at) {
    for (; gml_opcode(job->module->instructions[at]) != SpvOpFunctionEnd; at++) {
        const uint32_t *word = job->module->instructions[at];
        if (gml_opcode(word) == SpvOpLoopMerge) {
            uint32_t zero = gml_writer_uint(&job->code.writer, 0);
            GML_DO(&job->code.writer, SpvOpStore, job->loop_sums[word[1]], zero);
        }
    }
}

/* Gives the instruction after the block. */
static size_t write_block(pass *job, size_t at, bool is_first) {
    const gml_module *module = job->module;
    const uint32_t label = module->instructions[at++][1];
    const uint32_t *loop = NULL;
    size_t end = at;
    for (; gml_opcode(module->instructions[end]) != SpvOpLabel &&
           gml_opcode(module->instructions[end]) != SpvOpFunctionEnd;
         end++)
        if (gml_opcode(module->instructions[end]) == SpvOpLoopMerge)
            loop = module->instructions[end];
    gml_start_block(&job->code, label);
    while (gml_opcode(module->instructions[at]) == SpvOpPhi || gml_opcode(module->instructions[at]) == SpvOpVariable ||
           is_note(module, module->instructions[at]))
        write_instruction(job, at++);
    if (job->trace && is_first)
        clear_loop_sums(job, at);
    if (job->trace)
        count_iterations(job, label, loop);
    const bool is_cut = job->next_access < job->found.count && job->found.items[job->next_access].instruction < end;
    if (loop && is_cut)
        open_loop_body(job, loop);
    for (; at < end; at++) {
        if (!loop || module->instructions[at] != loop)
            write_instruction(job, at);
        else if (!is_cut)
            GML_DO(&job->code.writer, SpvOpLoopMerge, loop[1], loop[2], loop_control(job, loop));
    }
    job->last_blocks[label] = job->code.block;
    return end;
}

/* A phi names the blocks from which control arrives. Those from `first` on are the module's, or the guards'. */
static void mend_phis(pass *job, size_t first) {
    gml_words *code = &job->code.writer.sections[GML_SECTION_CODE];
    for (uint32_t *word = code->items + first; word < code->items + code->count; word += gml_word_count(word))
        for (uint32_t i = 4; gml_opcode(word) == SpvOpPhi && i < gml_word_count(word); i += 2)
            if (word[i] < job->module->shader->words[3])
                word[i] = job->last_blocks[word[i]];
}

static void write_functions(pass *job) {
    const gml_module *module = job->module;
    const size_t first = job->code.writer.sections[GML_SECTION_CODE].count;
    for (size_t i = module->first_function; job->trace && i < module->count; i++)
        if (gml_opcode(module->instructions[i]) == SpvOpLoopMerge)
            job->loop_sums[module->instructions[i][1]] = gml_writer_counter(&job->code.writer);
    bool is_first = true;
    for (size_t at = module->first_function; at < module->count;) {
        const bool is_block = gml_opcode(module->instructions[at]) == SpvOpLabel;
        if (is_block)
            at = write_block(job, at, is_first);
        else
            write_instruction(job, at++);
        is_first = !is_block;
    }
    mend_phis(job, first);
}

static void write_start(pass *job) {
    gml_writer *writer = &job->code.writer;
    const uint32_t group = gml_writer_built_in(writer, SpvBuiltInWorkgroupId, 3);
    const uint32_t thread = gml_writer_built_in(writer, SpvBuiltInLocalInvocationIndex, 1);
    uint32_t lane = thread;
    uint32_t lanes = gml_writer_uint(writer, 0);
    if (job->trace && job->module->shader->uses_subgroups) {
        lanes = gml_writer_built_in(writer, SpvBuiltInSubgroupSize, 1);
        uint32_t subgroup = gml_writer_built_in(writer, SpvBuiltInSubgroupId, 1);
        uint32_t own = gml_writer_built_in(writer, SpvBuiltInSubgroupLocalInvocationId, 1);
        lane = GML_VALUE(writer, SpvOpIMul, writer->uint_type, subgroup, lanes);
        lane = GML_VALUE(writer, SpvOpIAdd, writer->uint_type, lane, own);
        GML_DO(writer, SpvOpStore, job->code.lane, own);
        GML_DO(writer, SpvOpStore, job->code.lanes, lanes);
    }
    GML_CALL(&job->code, GML_CALL_START, writer->void_type, group, thread, lane, lanes);
    for (uint32_t slot = 0; slot < GML_SLOT_REGIONS; slot++)
        for (size_t fact = 0; fact < GML_COUNT(job->code.slot_facts); fact++) {
            if (!job->code.slot_facts[fact][slot])
                continue;
            uint32_t region = gml_writer_uint(writer, slot);
            uint32_t value = GML_CALL(&job->code, GML_CALL_BYTES + fact, writer->uint_type, region);
            GML_DO(writer, SpvOpStore, job->code.slot_facts[fact][slot], value);
        }
}

/* A new entry point, which calls the module's. */
static uint32_t write_entry(pass *job) {
    gml_writer *writer = &job->code.writer;
    const uint32_t type = gml_writer_type(writer, SpvOpTypeFunction, GML_WORDS(writer->void_type));
    const uint32_t entry = GML_VALUE(writer, SpvOpFunction, writer->void_type, SpvFunctionControlMaskNone, type);
    gml_start_block(&job->code, gml_writer_id(writer));
    write_start(job);
    GML_VALUE(writer, SpvOpFunctionCall, writer->void_type, job->module->entry);
    for (uint32_t site = 0; site < job->found.site_count; site++) {
        uint32_t visits = GML_VALUE(writer, SpvOpLoad, writer->uint_type, job->code.visits[site]);
        uint32_t id = gml_writer_uint(writer, site);
        GML_CALL(&job->code, GML_CALL_TOTAL, writer->void_type, id, visits);
    }
    GML_VALUE(writer, SpvOpFunctionCall, writer->void_type, job->code.functions[GML_CALL_FINISH]);
    gml_writer_emit(writer, GML_SECTION_CODE, SpvOpReturn, (gml_words){0});
    gml_writer_emit(writer, GML_SECTION_CODE, SpvOpFunctionEnd, (gml_words){0});
    return entry;
}

static void add_tracing_variables(pass *job, gml_arena *scratch) {
    gml_rewriting *code = &job->code;
    code->iteration = gml_writer_counter(&code->writer);
    code->barriers = gml_writer_counter(&code->writer);
    code->lane = gml_writer_counter(&code->writer);
    code->lanes = gml_writer_counter(&code->writer);
    code->visits = gml_arena_allocate(scratch, job->found.site_count, sizeof *code->visits);
    for (size_t i = 0; i < job->found.site_count; i++)
        code->visits[i] = gml_writer_counter(&code->writer);
}

static bool add_log_binding(gml_arena *arena, gml_instrumented *copy, gml_error *error) {
    gml_shader *shader = &copy->shader;
    const gml_shader_binding *own = shader->bindings;
    const size_t own_count = shader->binding_count;
    shader->bindings = NULL;
    shader->binding_count = 0;
    for (size_t i = 0; i < own_count; i++) {
        *GML_APPEND(arena, shader->bindings, shader->binding_count) = own[i];
        copy->log_slot = GML_MAX(copy->log_slot, own[i].slot + 1);
    }
    *GML_APPEND(arena, shader->bindings, shader->binding_count) =
        (gml_shader_binding){.slot = copy->log_slot, .name = "log", .descriptor = GML_STORAGE_BUFFER};
    return copy->log_slot < GML_MAX_SLOTS || GML_UNSUPPORTED(error, "the shader leaves no binding free");
}

static bool write_copy(gml_arena *arena, const gml_instrument_desc *desc, gml_module *module, gml_instrumented *copy,
                       gml_error *error) {
    gml_arena *scratch = &module->scratch;
    const uint32_t id_bound = module->shader->words[3];
    gml_module_fold(module);
    gml_module_lay_out(module);
    pass job = {.module = module, .found = gml_find_accesses(arena, module), .trace = desc->trace, desc->keeps_loops};
    job.last_blocks = gml_arena_allocate(scratch, id_bound, sizeof *job.last_blocks);
    job.loop_sums = gml_arena_allocate(scratch, id_bound, sizeof *job.loop_sums);
    mark_accesses(&job, scratch);
    gml_writer_start(&job.code.writer, scratch, module);
    if (desc->trace) {
        gml_find_sites(scratch, module, &job.found);
        if (job.found.site_count > MOST_SITES)
            return GML_UNSUPPORTED(error, "the shader is past the limit of %d accesses", MOST_SITES);
        add_tracing_variables(&job, scratch);
    }
    if (!gml_writer_link(&job.code.writer, desc->library, copy->log_slot, library_names, job.code.functions, error))
        return false;
    write_functions(&job);
    const gml_words words = gml_writer_finish(&job.code.writer, write_entry(&job));
    copy->shader.words = gml_arena_copy(arena, words.items, 4 * words.count);
    copy->shader.word_count = words.count;

    const gml_position *positions = gml_find_positions(arena, module, desc->name);
    for (size_t i = 0; i < job.found.count; i++) {
        job.found.items[i].about.position = positions[job.found.items[i].instruction];
        *GML_APPEND(arena, copy->accesses, copy->access_count) = job.found.items[i].about;
    }
    for (size_t i = 0; i < job.found.site_count; i++)
        *GML_APPEND(arena, copy->sites, copy->site_count) = job.found.sites[i];
    return gml_spirv_validate(&copy->shader, error);
}

/* These operations call the shader's own functions. lavapipe crashes on the copy of a shader with one. */
static bool has_no_callbacks(const gml_shader *shader, gml_error *error) {
    return !(shader->needs[GML_FEATURE_MATRIX_REDUCTIONS] || shader->needs[GML_FEATURE_MATRIX_PER_ELEMENT] ||
             shader->needs[GML_FEATURE_MATRIX_BLOCK_LOADS]) ||
           GML_UNSUPPORTED(error, "it hands functions to operations on cooperative matrices");
}

bool gml_shader_instrument(gml_arena *arena, const gml_instrument_desc *desc, gml_instrumented *copy,
                           gml_error *error) {
    gml_shader original = *desc->shader;
    gml_module module = {0};
    *copy = (gml_instrumented){original};
    bool ok = has_no_callbacks(&original, error) && add_log_binding(arena, copy, error) &&
              gml_module_parse(&module, &original, original.entry, error) &&
              write_copy(arena, desc, &module, copy, error);
    gml_arena_free(&module.scratch);
    return ok;
}
