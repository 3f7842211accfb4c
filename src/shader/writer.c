#include "shader/writer.h"

#include <string.h>

#define SPIRV_1_3 0x10300U
#define SPIRV_1_4 0x10400U

static void append(gml_writer *writer, gml_words *to, gml_words words) {
    for (size_t i = 0; i < words.count; i++)
        *GML_APPEND(writer->arena, to->items, to->count) = words.items[i];
}

static void emit_in_parts(gml_writer *writer, gml_section section, SpvOp opcode, gml_words head, gml_words tail) {
    uint32_t count = (uint32_t)(1 + head.count + tail.count);
    append(writer, &writer->sections[section], GML_WORDS(count << SpvWordCountShift | (uint32_t)opcode));
    append(writer, &writer->sections[section], head);
    append(writer, &writer->sections[section], tail);
}

void gml_writer_emit(gml_writer *writer, gml_section section, SpvOp opcode, gml_words operands) {
    emit_in_parts(writer, section, opcode, operands, (gml_words){0});
}

uint32_t *gml_writer_copy(gml_writer *writer, gml_section section, const uint32_t *instruction) {
    gml_words *words = &writer->sections[section];
    append(writer, words, (gml_words){(uint32_t *)instruction, gml_word_count(instruction)});
    return words->items + words->count - gml_word_count(instruction);
}

uint32_t gml_writer_value(gml_writer *writer, SpvOp opcode, uint32_t type, gml_words operands) {
    uint32_t id = gml_writer_id(writer);
    emit_in_parts(writer, GML_SECTION_CODE, opcode, GML_WORDS(type, id), operands);
    return id;
}

/* `type` is 0 for a type's own declaration. */
static uint32_t declare(gml_writer *writer, SpvOp opcode, uint32_t type, gml_words operands) {
    const gml_words *globals = &writer->sections[GML_SECTION_GLOBALS];
    const size_t id_at = type ? 2 : 1;
    for (size_t at = 0; at < globals->count; at += gml_word_count(globals->items + at)) {
        const uint32_t *word = globals->items + at;
        if (gml_opcode(word) == opcode && gml_word_count(word) == id_at + 1 + operands.count &&
            (!type || word[1] == type) &&
            (!operands.count || memcmp(word + id_at + 1, operands.items, 4 * operands.count) == 0))
            return word[id_at];
    }
    uint32_t head[] = {type, gml_writer_id(writer)};
    emit_in_parts(writer, GML_SECTION_GLOBALS, opcode, (gml_words){head + 2 - id_at, id_at}, operands);
    return head[1];
}

uint32_t gml_writer_type(gml_writer *writer, SpvOp opcode, gml_words operands) {
    return declare(writer, opcode, 0, operands);
}

uint32_t gml_writer_constant(gml_writer *writer, SpvOp opcode, uint32_t type, gml_words operands) {
    return declare(writer, opcode, type, operands);
}

uint32_t gml_writer_uint(gml_writer *writer, uint32_t value) {
    return declare(writer, SpvOpConstant, writer->uint_type, GML_WORDS(value));
}

uint32_t gml_writer_uvec(gml_writer *writer, uint32_t components) {
    return components == 1 ? writer->uint_type
                           : gml_writer_type(writer, SpvOpTypeVector, GML_WORDS(writer->uint_type, components));
}

void gml_writer_use(gml_writer *writer, uint32_t variable, SpvStorageClass storage) {
    for (size_t i = 0; i < writer->interface.count; i++)
        if (writer->interface.items[i] == variable)
            return;
    if (storage == SpvStorageClassInput || writer->version >= SPIRV_1_4)
        append(writer, &writer->interface, GML_WORDS(variable));
}

static uint32_t add_variable(gml_writer *writer, SpvStorageClass storage, uint32_t type, gml_words initialiser) {
    uint32_t pointer = gml_writer_type(writer, SpvOpTypePointer, GML_WORDS(storage, type));
    uint32_t id = gml_writer_id(writer);
    emit_in_parts(writer, GML_SECTION_GLOBALS, SpvOpVariable, GML_WORDS(pointer, id, storage), initialiser);
    gml_writer_use(writer, id, storage);
    return id;
}

uint32_t gml_writer_counter(gml_writer *writer) {
    uint32_t zero = gml_writer_uint(writer, 0);
    return add_variable(writer, SpvStorageClassPrivate, writer->uint_type, GML_WORDS(zero));
}

uint32_t gml_writer_built_in(gml_writer *writer, SpvBuiltIn built_in, uint32_t components) {
    const gml_module *module = writer->module;
    const uint32_t wanted = gml_writer_uvec(writer, components);
    for (size_t i = 0; i < writer->interface.count; i++) {
        uint32_t variable = writer->interface.items[i];
        const uint32_t *found = gml_module_decoration(module, variable, GML_WHOLE_ID, SpvDecorationBuiltIn);
        if (!found || *found != (uint32_t)built_in)
            continue;
        uint32_t type = module->definitions[module->definitions[variable][1]][3];
        uint32_t value = GML_VALUE(writer, SpvOpLoad, type, variable);
        return type == wanted ? value : GML_VALUE(writer, SpvOpBitcast, wanted, value);
    }
    uint32_t variable = add_variable(writer, SpvStorageClassInput, wanted, (gml_words){0});
    gml_writer_emit(writer, GML_SECTION_NOTES, SpvOpDecorate, GML_WORDS(variable, SpvDecorationBuiltIn, built_in));
    return GML_VALUE(writer, SpvOpLoad, wanted, variable);
}

bool gml_module_has_capability(const gml_module *module, SpvCapability capability) {
    for (size_t i = 0; gml_opcode(module->instructions[i]) == SpvOpCapability; i++)
        if (module->instructions[i][1] == (uint32_t)capability)
            return true;
    return false;
}

static gml_section section_of(const uint32_t *instruction) {
    switch (gml_opcode(instruction)) {
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpExtInstImport: return GML_SECTION_HEAD;
    case SpvOpMemoryModel:
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return GML_SECTION_ENTRY;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: return GML_SECTION_NOTES;
    default: return GML_SECTION_GLOBALS;
    }
}

static bool is_own_entry_point(const gml_module *module, const uint32_t *word) {
    return gml_opcode(word) == SpvOpEntryPoint && word[1] == SpvExecutionModelGLCompute && word[2] == module->entry &&
           strcmp((const char *)&word[3], module->shader->entry) == 0;
}

static size_t name_words(const uint32_t *name) { return strlen((const char *)name) / 4 + 1; }

void gml_writer_start(gml_writer *writer, gml_arena *arena, const gml_module *module) {
    const uint32_t *header = module->shader->words;
    /* The storage class of the log came with 1.3, which every Vulkan 1.1 takes. */
    *writer = (gml_writer){arena, module, .version = GML_MAX(header[1], SPIRV_1_3), .next_id = header[3]};
    if (module->shader->uses_subgroups && !gml_module_has_capability(module, SpvCapabilityGroupNonUniform))
        gml_writer_emit(writer, GML_SECTION_HEAD, SpvOpCapability, GML_WORDS(SpvCapabilityGroupNonUniform));
    for (size_t i = 0; i < module->first_function; i++) {
        uint32_t *word = module->instructions[i];
        if (section_of(word) != GML_SECTION_ENTRY) {
            gml_writer_copy(writer, section_of(word), word);
        } else if (is_own_entry_point(module, word)) {
            size_t first = 3 + name_words(&word[3]);
            append(writer, &writer->interface, (gml_words){word + first, gml_word_count(word) - first});
        }
    }
    writer->uint_type = gml_writer_type(writer, SpvOpTypeInt, GML_WORDS(32, 0));
    writer->bool_type = gml_writer_type(writer, SpvOpTypeBool, (gml_words){0});
    writer->void_type = gml_writer_type(writer, SpvOpTypeVoid, (gml_words){0});
}

gml_words gml_writer_finish(gml_writer *writer, uint32_t function) {
    const gml_module *module = writer->module;
    for (size_t i = 0; i < module->first_function; i++) {
        uint32_t *word = module->instructions[i];
        SpvOp opcode = gml_opcode(word);
        if (opcode == SpvOpMemoryModel) {
            gml_writer_copy(writer, GML_SECTION_ENTRY, word);
        } else if (is_own_entry_point(module, word)) {
            gml_words head = {0};
            append(writer, &head, GML_WORDS(SpvExecutionModelGLCompute, function));
            append(writer, &head, (gml_words){&word[3], name_words(&word[3])});
            emit_in_parts(writer, GML_SECTION_ENTRY, opcode, head, writer->interface);
        } else if ((opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId) && word[1] == module->entry) {
            gml_writer_copy(writer, GML_SECTION_ENTRY, word)[1] = function;
        }
    }
    gml_words all = {0};
    append(writer, &all, GML_WORDS(SpvMagicNumber, writer->version, module->shader->words[2], writer->next_id, 0));
    for (size_t i = 0; i < GML_SECTION_COUNT; i++)
        append(writer, &all, writer->sections[i]);
    return all;
}
