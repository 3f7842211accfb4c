#include "shader/module.h"

#define GML_OWN_NAME gml_module_id_bound
#include "shader/spirv_tools.h"

#include <string.h>

typedef struct use {
    uint32_t function, id;
} use;

typedef struct parsing {
    gml_module *module;
    uint32_t *next;
    uint32_t function;
    use *uses;
    size_t use_count;
} parsing;

static spv_result_t note_instruction(void *context, const spv_parsed_instruction_t *parsed) {
    parsing *job = context;
    gml_module *module = job->module;
    *GML_APPEND(&module->scratch, module->instructions, module->count) = job->next;
    module->definitions[parsed->result_id] = job->next;
    job->next += parsed->num_words;
    if (parsed->opcode == SpvOpFunction)
        job->function = parsed->result_id;
    if (!job->function)
        module->first_function = module->count;
    for (size_t i = 0; job->function && i < parsed->num_operands; i++)
        if (parsed->operands[i].type == SPV_OPERAND_TYPE_ID)
            *GML_APPEND(&module->scratch, job->uses, job->use_count) =
                (use){job->function, parsed->words[parsed->operands[i].offset]};
    return SPV_SUCCESS;
}

static bool find_entry(gml_module *module, const char *wanted, gml_error *error) {
    const char *names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        if (gml_opcode(word) != SpvOpEntryPoint || word[1] != SpvExecutionModelGLCompute)
            continue;
        const char *name = (const char *)&word[3];
        module->entry = word[2];
        module->shader->entry = name;
        if (strcmp(name, wanted ? wanted : "main") == 0)
            return true;
        names = count++ ? gml_arena_format(&module->scratch, "%s, %s", names, name) : name;
    }
    if (!count)
        return GML_FAIL(error, "it has no compute entry point");
    return (count == 1 && !wanted) || GML_FAIL(error, "set 'entry' to one of its entry points: %s", names);
}

bool gml_module_parse(gml_module *module, gml_shader *shader, const char *entry, gml_error *error) {
    uint32_t id_bound = shader->words[3];
    *module = (gml_module){.shader = shader};
    module->definitions = gml_arena_allocate(&module->scratch, id_bound, sizeof *module->definitions);
    module->used = gml_arena_allocate(&module->scratch, id_bound, sizeof *module->used);
    parsing job = {module, shader->words + GML_HEADER_WORDS};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_result_t result =
        spvBinaryParse(context, &job, shader->words, shader->word_count, NULL, note_instruction, NULL);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        return GML_FAIL(error, "its SPIR-V cannot be read");
    if (!find_entry(module, entry, error))
        return false;
    module->used[module->entry] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < job.use_count; i++)
            if (module->used[job.uses[i].function] && !module->used[job.uses[i].id])
                grew = module->used[job.uses[i].id] = true;
    }
    return true;
}

/* What follows the id and the member in the next instruction about them, from `*at` on. */
static uint32_t *next_about(const gml_module *module, size_t *at, SpvOp opcode, uint32_t id, uint32_t member) {
    while (*at < module->first_function) {
        uint32_t *word = module->instructions[(*at)++];
        if (gml_opcode(word) == opcode && word[1] == id && (member == GML_WHOLE_ID || word[2] == member))
            return word + (member == GML_WHOLE_ID ? 2 : 3);
    }
    return NULL;
}

uint32_t *gml_module_decoration(const gml_module *module, uint32_t id, uint32_t member, SpvDecoration decoration) {
    size_t at = 0;
    uint32_t *found = NULL;
    do
        found = next_about(module, &at, member == GML_WHOLE_ID ? SpvOpDecorate : SpvOpMemberDecorate, id, member);
    while (found && *found != (uint32_t)decoration);
    return found ? found + 1 : NULL;
}

const char *gml_module_name(const gml_module *module, uint32_t id, uint32_t member) {
    const uint32_t *name =
        next_about(module, &(size_t){0}, member == GML_WHOLE_ID ? SpvOpName : SpvOpMemberName, id, member);
    return name ? (const char *)name : "";
}

gml_type gml_module_scalar_type(const gml_module *module, uint32_t type) {
    const uint32_t *word = module->definitions[type];
    switch (gml_opcode(word)) {
    case SpvOpTypeInt: return gml_type_of(word[3] ? 'i' : 'u', GML_MAX(word[2] / 8, 1));
    case SpvOpTypeFloat: return gml_type_of(gml_word_count(word) > 3 ? 'u' : 'f', GML_MAX(word[2] / 8, 1));
    case SpvOpTypePointer: return GML_U64;
    default: return GML_U32;
    }
}
