/* GLSL through the glslang that is linked in. */
#include "base/file.h"
#include "shader/libraries.h"
#include "shader/sources.h"

#include <string.h>

#define MAX_INCLUDE_DEPTH 100
#define PREAMBLE "the preamble"

typedef struct compilation {
    gml_sources *sources;
    const gml_source *open[MAX_INCLUDE_DEPTH + 1]; /* by depth */
    const gml_source **included_once;
    size_t once_count, includes, bytes;
    void *result;
    size_t result_bytes;
} compilation;

#define REFUSE(job, ...) ((gml_glslang_text){NULL, gml_arena_format(&(job)->sources->scratch, __VA_ARGS__)})

static bool is_spent(compilation *job, const gml_source *file) {
    for (size_t i = 0; i < job->once_count; i++)
        if (job->included_once[i] == file)
            return true;
    if (file->include_once)
        *GML_APPEND(&job->sources->scratch, job->included_once, job->once_count) = file;
    return false;
}

static gml_glslang_text include(void *context, const char *name, size_t depth) {
    compilation *job = context;
    gml_sources *sources = job->sources;
    if (depth > MAX_INCLUDE_DEPTH)
        return REFUSE(job, "includes nest deeper than the limit of %d", MAX_INCLUDE_DEPTH);
    if (++job->includes > GML_MAX_INCLUDES)
        return REFUSE(job, "there are more than the limit of %d includes", GML_MAX_INCLUDES);
    bool is_preamble = sources->preamble && job->includes == 1;
    const gml_source *file = is_preamble ? sources->preamble : gml_sources_find(sources, job->open[depth - 1], name);
    if (!file)
        return REFUSE(job, "cannot find the include");
    if (!file->text)
        return REFUSE(job, "cannot read the include (%s)", file->why_unreadable);
    const char *text = is_spent(job, file) ? "" : file->text;
    job->bytes += strlen(text);
    if (job->bytes > GML_MAX_TEXT_FILE_MIB * GML_MIB)
        return REFUSE(job, "the shader expands past the limit of %d MiB", GML_MAX_TEXT_FILE_MIB);
    job->open[depth] = file;
    return (gml_glslang_text){file->name, text};
}

static void receive(void *context, const void *data, size_t bytes) {
    compilation *job = context;
    job->result = gml_arena_copy(&job->sources->scratch, data, bytes);
    job->result_bytes = bytes;
}

/* Later errors mostly follow from the first. */
static bool first_error(const char *name, bool is_built_in, const char *log, gml_error *error) {
    const char *marked = strstr(log, "ERROR: ");
    const char *line = marked ? marked + strlen("ERROR: ") : log;
    int length = (int)strcspn(line, "\n");
    const char *lacking = strstr(line, "extension not supported");
    if (!lacking || lacking > line + length)
        return GML_FAIL(error, "%s does not compile: %.*s", gml_path_name(name), length, line);
    if (is_built_in)
        return GML_UNSUPPORTED(error, "%s needs a newer glslang than %s (%.*s)" GML_OLD_TOOLS_ADVICE,
                               gml_path_name(name), gml_shader_compiler_version().text, (int)(line + length - lacking),
                               lacking);
    return GML_FAIL(error,
                    "%s does not compile: %.*s; glslang %s lacks it, so compile the shader yourself and give the "
                    ".spv" GML_OLD_TOOLS_ADVICE,
                    gml_path_name(name), length, line, gml_shader_compiler_version().text);
}

/* `declaration` is compiled after the macros. */
static void *run(gml_sources *sources, bool preprocess_only, const char *declaration, size_t *bytes, gml_error *error) {
    const gml_foreign_shader *foreign = sources->desc->foreign;
    const gml_source *own = sources->files[0], *versioned = own;
    for (size_t i = 1; !versioned->version && i < sources->count; i++)
        versioned = sources->files[i];
    if (!versioned->version) {
        gml_error_set(error, false, "%s:1: the shader needs a #version line", own->name);
        return NULL;
    }
    const char *opening = gml_arena_format(&sources->scratch, "#extension GL_GOOGLE_include_directive : enable\n%s%s%s",
                                           gml_sources_macros(sources), declaration,
                                           sources->preamble ? "#include \"" PREAMBLE "\"\n" : "");
    compilation job = {sources, {own}, .bytes = strlen(own->text)};
    gml_glslang_job request = {{{versioned->name, versioned->version},
                                {"defines", opening},
                                {own->name, gml_arena_format(&sources->scratch, "%s\n", own->text)}},
                               .vulkan_minor = foreign ? foreign->vulkan_minor : 1,
                               .line_info = sources->desc->line_info,
                               .preprocess_only = preprocess_only,
                               .include = include,
                               .receive = receive,
                               .context = &job};
    bool ok = gml_glslang_run(&request) || first_error(own->name, !foreign, job.result, error);
    *bytes = job.result_bytes;
    return ok ? job.result : NULL;
}

const char *gml_preprocess(gml_sources *sources, gml_error *error) {
    return run(sources, true, "", &(size_t){0}, error);
}

/* Whether some layout qualifier is given a value: `name = ...`. */
static bool sets(const char *code, const char *name) {
    for (const char *at = code; (at = strstr(at, name)) != NULL;) {
        at += strlen(name);
        if (at[strspn(at, " \n")] == '=')
            return true;
    }
    return false;
}

static bool sets_side(const char *code, const char *suffix) {
    bool found = false;
    for (const char *axis = "xyz"; *axis; axis++)
        found |= sets(code, gml_label_format("local_size_%c%s", *axis, suffix).text);
    return found;
}

bool gml_glsl_declares_workgroup(gml_sources *sources) {
    const char *code = gml_preprocess(sources, &(gml_error){0});
    return code && (sets(code, "local_size_x") || (sets_side(code, "") && !sets(code, "local_size_x_id")));
}

/* The host's size is declared in the source where that has none, so that gl_WorkGroupSize holds it. */
static gml_label declare_workgroup(gml_sources *sources) {
    const gml_foreign_shader *foreign = sources->desc->foreign;
    bool is_given = foreign && (foreign->workgroup[0] || foreign->workgroup[1] || foreign->workgroup[2]);
    const char *code = is_given ? gml_preprocess(sources, &(gml_error){0}) : NULL;
    if (!code || sets_side(code, "") || sets_side(code, "_id"))
        return (gml_label){""};
    const uint32_t *size = foreign->workgroup;
    return gml_label_format("layout(local_size_x=%u, local_size_y=%u, local_size_z=%u) in;\n", GML_MAX(size[0], 1),
                            GML_MAX(size[1], 1), GML_MAX(size[2], 1));
}

bool gml_compile_with_glslang(gml_sources *sources, gml_error *error) {
    size_t bytes = 0;
    const void *words = run(sources, false, declare_workgroup(sources).text, &bytes, error);
    if (!words)
        return false;
    sources->shader->words = gml_arena_copy(sources->arena, words, bytes);
    sources->shader->word_count = bytes / 4;
    return true;
}

gml_label gml_shader_compiler_version(void) {
    return gml_label_format("%d.%d.%d", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH);
}
