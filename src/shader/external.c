/* Slang through slangc, and HLSL through dxc or else slangc. (glslang's front end for HLSL gives wrong results, as for
   WavePrefixSum.) Users' text reaches them only glued to an option of ours, as an absolute
   path or as an identifier, so it is never taken for an option. */
#include "base/file.h"
#include "base/os.h"
#include "base/process.h"
#include "shader/module.h"
#include "shader/sources.h"

#include <stdlib.h>
#include <string.h>

typedef struct command {
    gml_sources *sources;
    const char **arguments;
    size_t count;
    gml_text opening; /* what must be compiled before the shader, and that no option can say */
} command;

#define ADD(job, ...)                                                                                                  \
    (*GML_APPEND(&(job)->sources->scratch, (job)->arguments, (job)->count) =                                           \
         gml_arena_format(&(job)->sources->scratch, __VA_ARGS__))

/* The variable, if it is set, gives the path or, if it is empty, none. */
static const char *find_program(gml_arena *arena, const char *variable, const char *name, const char *last_folder) {
    const char *chosen = getenv(variable);
    if (chosen)
        return *chosen ? chosen : NULL;
    return gml_process_find(arena, name, last_folder);
}

static const char *find_slangc(gml_arena *arena) {
    const char *own_folder = gml_path_folder(arena, gml_os_executable_path(arena));
    return find_program(arena, "GML_SLANGC", "slangc", gml_path_join(arena, own_folder, GML_SLANGTORCH_DIR));
}

/* dxc must be told, since it also makes `half` 16 bits wide. */
static bool has_16_bit_types(const gml_shader *shader) {
    for (size_t i = 0; i < shader->identifier_count; i++)
        if (strstr(shader->identifiers[i], "16_t"))
            return true;
    return false;
}

static void add_slangc_options(command *job, const char *entry, uint32_t vulkan_minor, const char *output) {
    /* The slangc from pip has no optimiser, and drivers have their own. */
    static const char *const always[] = {"-target", "spirv", "-O0", "-fvk-use-entrypoint-name", "-profile"};
    for (size_t i = 0; i < GML_COUNT(always); i++)
        ADD(job, "%s", always[i]);
    ADD(job, "spirv_1_%c", "3356"[vulkan_minor]);
    ADD(job, "-o");
    ADD(job, "%s", output);
    if (job->sources->desc->line_info)
        ADD(job, "-g1");
    if (entry) {
        ADD(job, "-entry");
        ADD(job, "%s", entry);
        ADD(job, "-stage");
        ADD(job, "compute");
    }
}

static void add_dxc_options(command *job, const char *entry, uint32_t vulkan_minor, const char *output) {
    ADD(job, "-spirv");
    ADD(job, "-Tcs_6_6");
    ADD(job, "-fspv-target-env=vulkan1.%u", vulkan_minor);
    ADD(job, "-E%s", entry ? entry : "main");
    ADD(job, "-Fo%s", output);
    if (job->sources->desc->line_info)
        ADD(job, "-fspv-debug=line");
    if (has_16_bit_types(job->sources->shader))
        ADD(job, "-enable-16bit-types");
}

/* As options, macros reach imported modules too. Those with parameters cannot be options. */
static void add_macros(command *job) {
    for (const char *line = gml_sources_macros(job->sources); *line;) {
        int length = (int)strcspn(line, "\n");
        const char *name = line + strlen("#define ");
        int name_length = (int)strcspn(name, "( \n");
        const char *value = name + name_length + (name[name_length] == ' ');
        if (name[name_length] == '(')
            gml_text_append(&job->opening, "%.*s\n", length, line);
        else
            ADD(job, "-D%.*s=%.*s", name_length, name, (int)(line + length - value), value);
        line += length + (line[length] != 0);
    }
}

static bool add_input(command *job, const char *wrapper, gml_error *error) {
    gml_sources *sources = job->sources;
    const char *own = sources->files[0]->path;
    ADD(job, "-I%s", gml_path_folder(&sources->scratch, own));
    for (const char *const *folder = sources->desc->include_dirs; *folder; folder++)
        ADD(job, "-I%s", *folder);
    if (sources->preamble)
        gml_text_append(&job->opening, "#include \"%s\"\n",
                        gml_path_join(&sources->scratch, "", sources->preamble->path));
    ADD(job, "%s", job->opening.length ? wrapper : own);
    if (!job->opening.length)
        return true;
    gml_text_append(&job->opening, "#include \"%s\"\n", gml_path_join(&sources->scratch, "", own));
    return gml_write_text(wrapper, job->opening.data, error);
}

static bool run(command *job, const char *log, const char *output, gml_error *error) {
    gml_sources *sources = job->sources;
    const char *program = gml_path_name(job->arguments[0]);
    *GML_APPEND(&sources->scratch, job->arguments, job->count) = NULL;
    int status = 0;
    if (!gml_process_run(job->arguments, log, &status, error))
        return GML_FAIL(error, "%s does not compile: cannot run %s: %s", sources->files[0]->name, program, error->text);
    size_t bytes = 0;
    const void *binary = status == 0 ? gml_read_file(&sources->scratch, output, &bytes, error) : NULL;
    if (!binary) {
        const char *printed = gml_read_file(&sources->scratch, log, &bytes, error);
        return GML_FAIL(error, "%s does not compile: %s", sources->files[0]->name,
                        printed && *printed ? gml_first_compiler_error(sources, printed) : "it has no entry point");
    }
    if (!gml_spirv_accept(sources->arena, sources->shader, binary, bytes, error))
        return GML_FAIL(error, "%s, as %s compiled it: %s", sources->files[0]->name, program, error->text);
    if (sources->desc->line_info)
        gml_rename_files_in_module(sources);
    return true;
}

bool gml_compile_externally(gml_sources *sources, gml_error *error) {
    gml_arena *arena = &sources->scratch;
    bool is_slang = sources->language == GML_SLANG;
    const char *dxc = is_slang ? NULL : find_program(arena, "GML_DXC", "dxc", "");
    const char *program = dxc ? dxc : find_slangc(arena);
    if (!program)
        return GML_FAIL(error,
                        "%s needs %sslangc on the PATH. That comes with the Vulkan SDK, and slangc also with "
                        "'pip install --no-deps slangtorch', which scripts/setup.sh runs for a checkout",
                        sources->files[0]->name, is_slang ? "" : "dxc or ");
    const gml_foreign_shader *foreign = sources->desc->foreign;
    const char *entry = foreign ? foreign->entry : NULL;
    if (entry && !gml_is_identifier(entry))
        return GML_FAIL(error, "%s: 'entry' must be a function's name, not '%s'", sources->files[0]->name, entry);
    const char *folder = gml_temporary_folder_make(arena, error);
    if (!folder)
        return false;
    folder = gml_os_real_path(arena, folder);
    const char *wrapper = gml_path_join(arena, folder, is_slang ? "defines.slang" : "defines.hlsl");
    const char *output = gml_path_join(arena, folder, "module.spv");
    const char *log = gml_path_join(arena, folder, "log.txt");
    command job = {sources};
    ADD(&job, "%s", program);
    add_macros(&job);
    bool ok = add_input(&job, wrapper, error);
    (dxc ? add_dxc_options : add_slangc_options)(&job, entry, foreign ? foreign->vulkan_minor : 1, output);
    ok = ok && run(&job, log, output, error);
    free(job.opening.data);
    remove(wrapper);
    remove(output);
    remove(log);
    gml_temporary_folder_remove(folder);
    return ok;
}
