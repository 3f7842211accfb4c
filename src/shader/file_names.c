/* Another program names files by their absolute paths. Messages and line information get the user's names for them. */
#include "base/file.h"
#include "base/os.h"
#include "shader/module.h"
#include "shader/sources.h"

#include <string.h>

static const char *name_of(gml_sources *sources, const char *path) {
    const char *real = gml_os_real_path(&sources->scratch, path);
    for (size_t i = 0; i < sources->count; i++)
        if (strcmp(sources->files[i]->path, real) == 0)
            return sources->files[i]->name;
    return gml_path_name(path);
}

static const char *line_at(gml_arena *arena, const char *start) {
    return gml_arena_format(arena, "%.*s", (int)strcspn(start, "\r\n"), start);
}

/* "name:line", from a line that starts with "path:line:" or "path(line):". */
static const char *place_in(gml_sources *sources, const char *line) {
    for (const char *at = line; (at = strpbrk(at, ":(")) != NULL; at++) {
        int digits = (int)strspn(at + 1, "0123456789");
        const char *closing = *at == ':' ? ":" : "):";
        if (digits && strncmp(at + 1 + digits, closing, strlen(closing)) == 0) {
            const char *path = gml_arena_format(&sources->scratch, "%.*s", (int)(at - line), line);
            return gml_arena_format(&sources->scratch, "%s:%.*s", name_of(sources, path), digits, at + 1);
        }
    }
    return NULL;
}

/* Current Slang gives the place on the next line, after an arrow, and the details after carets under the code. */
static const char *slang_error(gml_sources *sources, const char *start) {
    gml_arena *arena = &sources->scratch;
    const char *next = start + strcspn(start, "\n");
    next += strspn(next, "\n ");
    const char *place = strncmp(next, "--> ", 4) == 0 ? place_in(sources, line_at(arena, next + 4)) : NULL;
    const char *heading = line_at(arena, start);
    if (!place)
        return heading;
    const char *details = "";
    for (const char *at = next; !*details && (at = strchr(at, '\n')) != NULL && at[1] != '-';) {
        at += strspn(at, "\n |");
        details = *at == '^' ? line_at(arena, at + strspn(at, "^")) : "";
    }
    return gml_arena_format(arena, "%s: %s%s%s", place, heading, *details ? ":" : "", details);
}

const char *gml_first_compiler_error(gml_sources *sources, const char *log) {
    for (const char *start = log; *start; start += strcspn(start, "\n"), start += *start != 0) {
        const char *line = line_at(&sources->scratch, start);
        if (strncmp(line, "error", strlen("error")) == 0 || strncmp(line, "fatal error", strlen("fatal error")) == 0)
            return slang_error(sources, start);
        const char *message = strstr(line, ": fatal error");
        message = message ? message : strstr(line, ": error");
        const char *place = message ? place_in(sources, line) : NULL;
        if (place)
            return gml_arena_format(&sources->scratch, "%s%s", place, message);
    }
    return line_at(&sources->scratch, log);
}

void gml_rename_files_in_module(gml_sources *sources) {
    gml_shader *shader = sources->shader;
    uint32_t *words = NULL;
    size_t count = 0;
    for (size_t at = 0, length = 0; at < shader->word_count; at += length) {
        const uint32_t *word = &shader->words[at];
        size_t kept = length = at ? gml_word_count(word) : GML_HEADER_WORDS;
        if (at && gml_opcode(word) == SpvOpString && gml_os_path_kind((const char *)&word[2]) == GML_PATH_FILE) {
            const char *name = name_of(sources, (const char *)&word[2]);
            kept = 2 + strlen(name) / 4 + 1;
            uint32_t *renamed = gml_arena_allocate(&sources->scratch, kept, sizeof *renamed);
            renamed[0] = (uint32_t)kept << SpvWordCountShift | SpvOpString;
            renamed[1] = word[1];
            memcpy(&renamed[2], name, strlen(name) + 1);
            word = renamed;
        }
        for (size_t i = 0; i < kept; i++)
            *GML_APPEND(&sources->scratch, words, count) = word[i];
    }
    shader->words = gml_arena_copy(sources->arena, words, 4 * count);
    shader->word_count = count;
}
