/* Adds one module's functions to the copy of another. */
#include "shader/writer.h"

#define GML_OWN_NAME gml_link_id_bound
#include "shader/spirv_tools.h"

#include <string.h>

#define HEADER_WORDS 5

static spv_result_t note_roles(void *context, const spv_parsed_instruction_t *parsed) {
    uint8_t **roles = context;
    for (size_t i = 0; i < parsed->num_operands; i++) {
        uint8_t *role = *roles + parsed->operands[i].offset;
        switch (parsed->operands[i].type) {
        case SPV_OPERAND_TYPE_ID:
        case SPV_OPERAND_TYPE_TYPE_ID:
        case SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID: *role = GML_WORD_ID; break;
        case SPV_OPERAND_TYPE_SCOPE_ID: *role = GML_WORD_SCOPE; break;
        case SPV_OPERAND_TYPE_RESULT_ID: *role = GML_WORD_RESULT; break;
        default: break;
        }
    }
    *roles += parsed->num_words;
    return SPV_SUCCESS;
}

const uint8_t *gml_word_roles(gml_arena *arena, const gml_shader *shader) {
    uint8_t *roles = gml_arena_allocate(arena, shader->word_count, 1);
    uint8_t *next = roles + HEADER_WORDS;
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spvBinaryParse(context, (void *)&next, shader->words, shader->word_count, NULL, note_roles, NULL);
    spvContextDestroy(context);
    return roles;
}

typedef struct linking {
    gml_writer *writer;
    gml_module library;
    const uint8_t *roles;
    uint32_t *ids;  /* the copy's, by the library's */
    uint32_t scope; /* of atomics, if it is not the library's */
} linking;

static uint32_t new_id(linking *job, uint32_t id) {
    if (!job->ids[id])
        job->ids[id] = gml_writer_id(job->writer);
    return job->ids[id];
}

static uint32_t *translate(linking *job, const uint32_t *instruction) {
    uint32_t *word = gml_arena_copy(&job->library.scratch, instruction, 4ULL * gml_word_count(instruction));
    const uint8_t *roles = job->roles + (instruction - job->library.shader->words);
    for (uint32_t i = 1; i < gml_word_count(word); i++)
        if (roles[i] != GML_WORD_LITERAL)
            word[i] = roles[i] == GML_WORD_SCOPE && job->scope ? job->scope : new_id(job, word[i]);
    return word;
}

/* Only structures and arrays may be declared twice. */
static void add_global(linking *job, const uint32_t *instruction) {
    uint32_t *word = translate(job, instruction);
    SpvOp opcode = gml_opcode(word);
    if (opcode == SpvOpVariable)
        gml_writer_use(job->writer, word[2], (SpvStorageClass)word[3]);
    if (opcode == SpvOpVariable || opcode == SpvOpTypeStruct || opcode == SpvOpTypeRuntimeArray)
        gml_writer_copy(job->writer, GML_SECTION_GLOBALS, word);
    else if (gml_is_declared_by(&job->library, instruction, 1))
        job->ids[instruction[1]] =
            gml_writer_type(job->writer, opcode, (gml_words){word + 2, gml_word_count(word) - 2});
    else
        job->ids[instruction[2]] =
            gml_writer_constant(job->writer, opcode, word[1], (gml_words){word + 3, gml_word_count(word) - 3});
}

static void add_declarations(linking *job, uint32_t slot) {
    for (size_t i = 0; i < job->library.first_function; i++) {
        const uint32_t *word = job->library.instructions[i];
        SpvOp opcode = gml_opcode(word);
        if (opcode == SpvOpExtInstImport) {
            gml_writer_copy(job->writer, GML_SECTION_HEAD, translate(job, word));
        } else if (opcode == SpvOpMemberDecorate || (opcode == SpvOpDecorate && word[2] != SpvDecorationBuiltIn)) {
            uint32_t *added = gml_writer_copy(job->writer, GML_SECTION_NOTES, translate(job, word));
            if (opcode == SpvOpDecorate && word[2] == SpvDecorationBinding)
                added[3] = slot;
        } else if (opcode >= SpvOpTypeVoid && opcode <= SpvOpVariable) {
            add_global(job, word);
        }
    }
}

static void add_functions(linking *job, const char *const *names, uint32_t *functions) {
    bool in_entry = false;
    for (size_t i = job->library.first_function; i < job->library.count; i++) {
        const uint32_t *word = job->library.instructions[i];
        if (gml_opcode(word) == SpvOpFunction) {
            in_entry = word[2] == job->library.entry;
            const char *name = gml_module_name(&job->library, word[2], GML_WHOLE_ID);
            for (size_t n = 0; names[n]; n++)
                if (strncmp(name, names[n], strlen(names[n])) == 0 && name[strlen(names[n])] == '(')
                    functions[n] = new_id(job, word[2]);
        }
        if (!in_entry && gml_opcode(word) != SpvOpLine)
            gml_writer_copy(job->writer, GML_SECTION_CODE, translate(job, word));
    }
}

bool gml_writer_link(gml_writer *writer, const gml_shader *library, uint32_t slot, const char *const *names,
                     uint32_t *functions, gml_error *error) {
    gml_shader shader = *library;
    linking job = {writer};
    bool ok = gml_module_parse(&job.library, &shader, NULL, error);
    if (ok) {
        job.roles = gml_word_roles(&job.library.scratch, library);
        job.ids = gml_arena_allocate(&job.library.scratch, library->words[3], sizeof *job.ids);
        /* There the device's scope is an optional feature. */
        if (gml_module_has_capability(writer->module, SpvCapabilityVulkanMemoryModel))
            job.scope = gml_writer_uint(writer, SpvScopeQueueFamily);
        add_declarations(&job, slot);
        add_functions(&job, names, functions);
    }
    gml_arena_free(&job.library.scratch);
    return ok;
}
