/* Where in the source each instruction stands, and that source's text. */
#include "base/file.h"
#include "shader/accesses.h"

#include <stdlib.h>
#include <string.h>

/* Instructions of NonSemantic.Shader.DebugInfo, in all its versions. */
enum { DEBUG_SOURCE = 35, DEBUG_SOURCE_CONTINUED = 102, DEBUG_LINE = 103 };

bool gml_is_debug_information(const gml_module *module, const uint32_t *word) {
    static const char set[] = "NonSemantic.Shader.DebugInfo.";
    return gml_opcode(word) == SpvOpExtInst &&
           strncmp((const char *)&module->definitions[word[3]][2], set, sizeof set - 1) == 0;
}

static bool is_debug_note(const gml_module *module, const uint32_t *word, uint32_t kind) {
    return gml_is_debug_information(module, word) && word[4] == kind;
}

static const char *string_of(const gml_module *module, uint32_t id) {
    return gml_opcode(module->definitions[id]) == SpvOpString ? (const char *)&module->definitions[id][2] : "";
}

static const char *file_name(gml_arena *arena, const char *stated, const char *own_name) {
    char *name = gml_arena_format(arena, "%s", gml_path_shown(*stated ? stated : own_name));
    gml_make_printable(name);
    return name;
}

gml_position *gml_find_positions(gml_arena *arena, gml_module *module, const char *own_name) {
    gml_position *positions = gml_arena_allocate(&module->scratch, module->count, sizeof *positions);
    const char **names = gml_arena_allocate(&module->scratch, module->shader->words[3], sizeof *names);
    gml_position now = {file_name(arena, "", own_name)};
    for (size_t i = module->first_function; i < module->count; i++) {
        const uint32_t *word = module->instructions[i];
        uint32_t file = 0;
        if (gml_opcode(word) == SpvOpLine) {
            file = word[1];
            now.line = word[2];
        } else if (is_debug_note(module, word, DEBUG_LINE) && gml_word_count(word) > 6 &&
                   is_debug_note(module, module->definitions[word[5]], DEBUG_SOURCE)) {
            file = module->definitions[word[5]][5];
            now.line = gml_module_constant(module, word[6], 0);
        }
        if (file && !names[file])
            names[file] = file_name(arena, string_of(module, file), own_name);
        now.file = file ? names[file] : now.file;
        now.instruction = (uint32_t)i;
        positions[i] = now;
    }
    return positions;
}

const char *gml_position_text(gml_arena *arena, gml_position position) {
    return position.line ? gml_arena_format(arena, "%s:%u", position.file, position.line)
                         : gml_arena_format(arena, "%s, instruction %u", position.file, position.instruction);
}

static bool names_file(const gml_module *module, uint32_t string, const char *name) {
    return strcmp(gml_path_shown(string_of(module, string)), name) == 0;
}

static const char *embedded_text(gml_module *module, const char *name) {
    gml_text text = {0};
    bool is_wanted = false;
    for (size_t i = 0; i < module->first_function; i++) {
        const uint32_t *word = module->instructions[i];
        const char *part = NULL;
        if (gml_opcode(word) == SpvOpSource && gml_word_count(word) > 4) {
            is_wanted = !text.length && names_file(module, word[3], name);
            part = (const char *)&word[4];
        } else if (is_debug_note(module, word, DEBUG_SOURCE) && gml_word_count(word) > 6) {
            is_wanted = !text.length && names_file(module, word[5], name);
            part = string_of(module, word[6]);
        } else if (gml_opcode(word) == SpvOpSourceContinued) {
            part = (const char *)&word[1];
        } else if (is_debug_note(module, word, DEBUG_SOURCE_CONTINUED)) {
            part = string_of(module, word[5]);
        }
        if (part && is_wanted)
            gml_text_append(&text, "%s", part);
    }
    const char *kept = text.length ? gml_arena_format(&module->scratch, "%s", text.data) : NULL;
    free(text.data);
    /* glslang may put notes of its own in front. */
    const char *first_line = kept && strncmp(kept, "// OpModuleProcessed", 20) == 0 ? strstr(kept, "#line 1\n") : NULL;
    return first_line ? first_line + strlen("#line 1\n") : kept;
}

static const char *find_text(gml_module *module, gml_shader *shader, const char *name) {
    gml_error error;
    for (size_t i = 0; i < shader->file_count; i++)
        if (strcmp(gml_path_shown(shader->files[i].name), name) == 0)
            return gml_read_text(&module->scratch, shader->files[i].path, &error);
    const char *text = gml_module_parse(module, shader, shader->entry, &error) ? embedded_text(module, name) : NULL;
    if (text || !shader->file_count)
        return text;
    /* A module names its files as its compiler saw them, so they are sought only beside it. */
    const char *folder = gml_path_folder(&module->scratch, shader->files[0].path);
    return gml_read_text(&module->scratch, gml_path_join(&module->scratch, folder, gml_path_name(name)), &error);
}

const char *gml_shader_source_text(gml_arena *arena, const gml_shader *shader, const char *name) {
    gml_module module = {0};
    gml_shader parsed = *shader;
    const char *found = find_text(&module, &parsed, name);
    char *text = found ? gml_arena_allocate(arena, strlen(found) + 2, 1) : NULL;
    for (char *line = text; found && *found;) {
        const size_t length = strcspn(found, "\r\n");
        for (size_t i = 0; i < length; i++)
            line[i] = (char)(found[i] == '\t' ? ' ' : found[i]);
        gml_make_printable(line);
        line += strlen(line);
        *line++ = '\n';
        found += length + (found[length] != 0) + (strncmp(found + length, "\r\n", 2) == 0);
    }
    gml_arena_free(&module.scratch);
    return text;
}
