/* From a file to a reflected shader, by the compiler that the file's name calls for. */
#include "base/file.h"
#include "base/os.h"
#include "shader/libraries.h"
#include "shader/module.h"
#include "shader/sources.h"

static void discard(void *context, const void *data, size_t bytes) { (void)context, (void)data, (void)bytes; }

static void compile_nothing(void *context) {
    (void)context;
    gml_glslang_run(&(gml_glslang_job){{{"", "#version 450\n"}, {"", "\n"}, {"", "\n"}},
                                       .vulkan_minor = 1,
                                       .preprocess_only = true,
                                       .receive = discard});
}

gml_thread *gml_shader_compiler_start_early(void) { return gml_thread_start(compile_nothing, NULL); }

void gml_shader_compiler_stop_early(gml_thread *thread) {
    if (thread)
        gml_thread_join(thread);
}

static gml_language language_of(const char *name) {
    static const char *const patterns[] = {
        [GML_HLSL] = "*.hlsl", [GML_SLANG] = "*.slang", [GML_WGSL] = "*.wgsl", [GML_SPIRV] = "*.spv"};
    gml_language language = GML_SPIRV;
    while (language != GML_GLSL && !gml_glob_matches(patterns[language], name))
        language--;
    return language;
}

/* A compiler's messages name their files. The others get the shader's name here. */
static bool name_shader(const gml_shader_desc *desc, gml_error *error) {
    gml_error_set(error, error->unsupported, "%s: %s", gml_path_shown(desc->name), error->text);
    return false;
}

static bool read_spirv(gml_sources *sources, gml_error *error) {
    const gml_shader_desc *desc = sources->desc;
    const char *path = gml_path_join(&sources->scratch, desc->folder, desc->name);
    size_t bytes = 0;
    const void *content = gml_shader_read_file(sources, path, desc->name, &bytes, error);
    return content && gml_spirv_accept(sources->arena, sources->shader, content, bytes, error);
}

static bool make_words(gml_sources *sources, gml_error *error) {
    if (sources->language == GML_SPIRV)
        return read_spirv(sources, error) || name_shader(sources->desc, error);
    if (!gml_sources_read(sources, error))
        return false;
    const char *name = sources->files[0]->name;
    if (sources->language == GML_WGSL)
        return GML_FAIL(
            error,
            "%s is WGSL: translate it with 'naga IN.wgsl OUT.spv' or 'tint IN.wgsl -o OUT.spv', and give the .spv",
            name);
    if (sources->language == GML_GLSL)
        return gml_compile_with_glslang(sources, error);
    if (!gml_compile_externally(sources, error))
        return false;
    const gml_foreign_shader *foreign = sources->desc->foreign;
    if (foreign && gml_shader_mentions(sources->shader, "register"))
        gml_separate_registers(sources->shader, foreign->entry);
    return true;
}

/* A module states 1 x 1 x 1 whether its source asked for that or for nothing. */
static bool asks_for_one_thread(gml_sources *sources) {
    if (sources->language == GML_GLSL)
        return gml_glsl_declares_workgroup(sources);
    return sources->language == GML_SPIRV || gml_shader_mentions(sources->shader, "numthreads") ||
           gml_shader_mentions(sources->shader, "NumThreads");
}

static bool reflect(gml_sources *sources, gml_error *error) {
    const gml_foreign_shader *foreign = sources->desc->foreign;
    bool size_is_default = false;
    if (!gml_shader_reflect(sources->arena, sources->shader, foreign, &size_is_default, error))
        return false;
    sources->shader->lacks_workgroup = foreign && size_is_default && !asks_for_one_thread(sources);
    return !sources->shader->lacks_workgroup ||
           GML_FAIL(error, "it declares no workgroup size; give one with the key 'workgroup'");
}

bool gml_shader_compile(gml_arena *arena, const gml_shader_desc *desc, gml_shader *shader, gml_error *error) {
    *shader = (gml_shader){0};
    gml_sources sources = {arena, .desc = desc, .language = language_of(desc->name), .shader = shader};
    bool ok = make_words(&sources, error) && (reflect(&sources, error) || name_shader(desc, error));
    gml_arena_free(&sources.scratch);
    return ok;
}

gml_shader gml_shader_find_files(gml_arena *arena, const gml_shader_desc *desc) {
    gml_shader shader = {0};
    gml_sources sources = {arena, .desc = desc, .language = language_of(desc->name), .shader = &shader};
    gml_error ignored;
    if (sources.language == GML_SPIRV)
        gml_shader_read_file(&sources, gml_path_join(arena, desc->folder, desc->name), desc->name, &(size_t){0},
                             &ignored);
    else
        gml_sources_read(&sources, &ignored);
    gml_arena_free(&sources.scratch);
    return shader;
}

gml_shader_desc gml_shader_locate(gml_arena *arena, const gml_point *point, const char *name,
                                  const gml_foreign_shader *foreign) {
    gml_shader_desc desc = {gml_arena_format(arena, "%s", point->shader_dir), gml_arena_format(arena, "%s", name)};
    size_t dirs = 0;
    if (foreign) {
        desc.foreign = gml_foreign_copy(arena, foreign);
        desc.preamble = foreign->preamble ? gml_path_join(arena, point->manifest_dir, desc.foreign->preamble) : NULL;
        for (; dirs < GML_MAX_INCLUDE_DIRS && foreign->include_dirs[dirs]; dirs++)
            desc.include_dirs[dirs] = gml_path_join(arena, point->manifest_dir, desc.foreign->include_dirs[dirs]);
    }
    desc.include_dirs[dirs] = gml_path_join(arena, point->shader_dir, "include");
    return desc;
}
