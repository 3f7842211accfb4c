/* Expands #include, since glslang 12's C interface cannot, adds the preamble, and keeps file names and line numbers
 * right. */
#include "base/file.h"
#include "base/os.h"
#include "shader/module.h"

#include <stdlib.h>
#include <string.h>

#define MAX_INCLUDES 10000
#define MAX_INCLUDE_DEPTH 100

typedef struct source_file {
    const char *path, *name;
    const struct source_file *includer;
    unsigned depth;
} source_file;

typedef struct expansion {
    gml_arena *arena;
    const gml_shader_desc *desc;
    gml_text text;
    unsigned includes;
    bool has_version, has_preamble, wants_device_macros;
    gml_error *error;
} expansion;

/* What follows the directive's name, or NULL if the line is another one. */
static const char *directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    return strncmp(line, name, strlen(name)) == 0 ? line + strlen(name) : NULL;
}

static bool ends_inside_comment(const char *line, bool inside) {
    for (; *line && (inside || strncmp(line, "//", 2) != 0); line++)
        if (strncmp(line, inside ? "*/" : "/*", 2) == 0) {
            inside = !inside;
            line++;
        }
    return inside;
}

static const char *find_include(expansion *job, const source_file *includer, const char *name) {
    const char *path = gml_path_join(job->arena, gml_path_folder(job->arena, includer->path), name);
    for (const char *const *folder = job->desc->include_dirs; gml_os_path_kind(path) != GML_PATH_FILE; folder++) {
        if (!*folder)
            return NULL;
        path = gml_path_join(job->arena, *folder, name);
    }
    return gml_os_real_path(job->arena, path);
}

/* As it can stand in a #line. */
static const char *quotable(gml_arena *arena, const char *path) {
    char *name = gml_arena_format(arena, "%s", gml_path_shown(path));
    for (char *at = name; (at = strpbrk(at, "\\\"")) != NULL;)
        *at = *at == '"' ? '\'' : '/';
    return name;
}

static void state_line(expansion *job, const source_file *file, unsigned number) {
    if (job->has_version) /* nothing may come before it */
        gml_text_append(&job->text, "#line %u \"%s\"\n", number, file->name);
}

static bool expand(expansion *job, const source_file *file);

static bool expand_include(expansion *job, const source_file *includer, unsigned line, const char *operand) {
    operand += strspn(operand, " \t");
    size_t length = *operand == '"' || *operand == '<' ? strcspn(operand + 1, "\">") : 0;
    if (length == 0 || !operand[1 + length])
        return GML_FAIL(job->error, "%s:%u: #include needs a \"file\"", includer->name, line);
    const char *name = gml_arena_format(job->arena, "%.*s", (int)length, operand + 1);
    source_file file = {find_include(job, includer, name), quotable(job->arena, name), includer, includer->depth + 1};
    if (++job->includes > MAX_INCLUDES)
        return GML_FAIL(job->error, "%s:%u: there are more than the limit of %d includes", includer->name, line,
                        MAX_INCLUDES);
    if (file.depth > MAX_INCLUDE_DEPTH)
        return GML_FAIL(job->error, "%s:%u: includes nest deeper than the limit of %d", includer->name, line,
                        MAX_INCLUDE_DEPTH);
    if (!file.path) {
        /* Left to the preprocessor, since the line may be in a branch that is off. */
        gml_text_append(&job->text, "#error cannot find the include \"%s\"\n", file.name);
        return true;
    }
    for (const source_file *open = includer; open; open = open->includer)
        if (strcmp(open->path, file.path) == 0)
            return true;
    state_line(job, &file, 1);
    return expand(job, &file);
}

static bool expand_preamble(expansion *job) {
    if (!job->desc->preamble || job->has_preamble)
        return true;
    job->has_preamble = true;
    const source_file file = {gml_os_real_path(job->arena, job->desc->preamble),
                              quotable(job->arena, job->desc->foreign->preamble)};
    state_line(job, &file, 1);
    return expand(job, &file);
}

static bool expand(expansion *job, const source_file *file) {
    char *line = gml_read_text(job->arena, file->path, job->error);
    if (!line)
        return GML_FAIL(job->error, "cannot read the shader %s: %s", file->name, job->error->text);
    bool in_comment = false;
    bool preamble_is_due = false;
    for (unsigned number = 1; *line; number++) {
        size_t length = strcspn(line, "\r\n");
        char *next = line + length + (line[length] != 0) + (strncmp(line + length, "\r\n", 2) == 0);
        line[length] = 0;
        const char *code = in_comment ? "" : line;
        in_comment = ends_inside_comment(line, in_comment);
        const char *operand = directive(code, "include");
        if (!operand) {
            gml_text_append_part(&job->text, line, length);
            gml_text_append_part(&job->text, "\n", 1);
        } else if (!expand_include(job, file, number, operand)) {
            return false;
        }

        /* A #line inside a branch that is off is ignored, so each branch's end states it again. */
        bool restate = operand || directive(code, "el") || directive(code, "endif");
        preamble_is_due |= directive(code, "version") != NULL;
        if (preamble_is_due && !in_comment) {
            gml_text_append(&job->text, "#extension GL_GOOGLE_cpp_style_line_directive : enable\n%s%s",
                            job->wants_device_macros ? job->desc->device_macros : "", job->desc->macros);
            job->has_version = restate = true;
            preamble_is_due = false;
            if (!expand_preamble(job))
                return false;
        }
        if (restate && !in_comment && !gml_ends_with(code, "\\"))
            state_line(job, file, number + 1);
        if (job->text.length > (size_t)GML_MAX_TEXT_FILE_MIB << 20)
            return GML_FAIL(job->error, "%s expands past the limit of %d MiB", file->name, GML_MAX_TEXT_FILE_MIB);
        line = next;
    }
    return true;
}

const char *gml_shader_source(gml_arena *arena, const gml_shader_desc *desc, gml_error *error) {
    expansion job = {.arena = arena, .desc = desc, .wants_device_macros = !desc->foreign, .error = error};
    source_file file = {gml_os_real_path(arena, gml_path_join(arena, desc->folder, desc->name)),
                        quotable(arena, desc->name)};
    gml_text_append(&job.text, "%s", "");
    bool ok = expand(&job, &file) &&
              (job.has_version || GML_FAIL(error, "%s:1: the shader needs a #version line", file.name));
    if (ok && desc->foreign && strstr(job.text.data, "#define GML_COMMON_GLSL")) {
        job = (expansion){arena, desc, job.text, .wants_device_macros = true, .error = error};
        job.text.length = 0;
        ok = expand(&job, &file);
    }
    const char *source = ok ? gml_arena_format(arena, "%s", job.text.data) : NULL;
    free(job.text.data);
    return source;
}
