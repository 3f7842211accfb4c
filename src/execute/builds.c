#include "execute/builds.h"

#include "base/file.h"
#include "base/os.h"
#include "case/macros.h"

#include <string.h>

void gml_builder_start(gml_builder *builder, gml_gpu *gpu, const char *builtin_shader_dir) {
    const gml_device *device = gml_gpu_device(gpu);
    gml_arena *arena = &builder->arena;
    *builder = (gml_builder){gpu, .library_lock = gml_monitor_create()};
    builder->builtin_dir = gml_arena_format(arena, "%s", builtin_shader_dir);
    builder->builtin_includes = gml_path_join(arena, builtin_shader_dir, "include");
    builder->device_macros = gml_device_macros(arena, device);
}

void gml_builder_stop(gml_builder *builder) {
    gml_monitor_destroy(builder->library_lock);
    gml_arena_free(&builder->arena);
}

static uint64_t hash_text(uint64_t key, const char *text) { return text ? gml_hash(key, text, strlen(text) + 1) : key; }

uint64_t gml_build_key(const gml_point *point, const gml_dispatch_desc *dispatch, const char *macros) {
    uint64_t key = hash_text(hash_text(GML_HASH(GML_HASH_START, dispatch->subgroup_size), macros), point->shader_dir);
    key = hash_text(key, dispatch->shader);
    return dispatch->foreign ? gml_foreign_hash(hash_text(key, point->manifest_dir), dispatch->foreign) : key;
}

gml_build gml_build_describe(const gml_builder *builder, const gml_point *point, const gml_dispatch_desc *dispatch,
                             const char *macros) {
    gml_arena arena = {0};
    uint32_t lanes =
        dispatch->subgroup_size ? dispatch->subgroup_size : gml_device_sure_lanes(gml_gpu_device(builder->gpu));
    gml_shader_desc source = gml_shader_locate(&arena, point, dispatch->shader, dispatch->foreign);
    source.macros = gml_arena_format(&arena, "%s", macros);
    source.device_macros = gml_arena_format(&arena, "%s#define SUBGROUP_SIZE %u\n", builder->device_macros, lanes);
    size_t dirs = 0;
    while (source.include_dirs[dirs])
        dirs++;
    source.include_dirs[dirs] = builder->builtin_includes;
    return (gml_build){arena, source, dispatch->subgroup_size};
}

void gml_build_free(gml_build *build) {
    gml_kernel_destroy(build->kernel);
    for (size_t kind = 0; kind < GML_COPY_KIND_COUNT; kind++)
        gml_kernel_destroy(build->copies[kind] ? build->copies[kind]->kernel : NULL);
    gml_arena_free(&build->arena);
}

/* Programs write a whole number as 64.0, which is no use where the shader needs an integer. */
static bool compiles_with_integers(gml_build *build) {
    gml_shader_desc source = build->source;
    gml_shader shader;
    source.macros = gml_whole_floats_as_integers(&build->arena, source.macros);
    if (strcmp(source.macros, build->source.macros) == 0 ||
        !gml_shader_compile(&build->arena, &source, &shader, &(gml_error){""}))
        return false;
    build->source = source;
    build->shader = shader;
    build->error = (gml_error){""};
    return true;
}

bool gml_build_shader(gml_build *build) {
    if (!build->has_shader && !build->error.text[0])
        build->has_shader = gml_shader_compile(&build->arena, &build->source, &build->shader, &build->error) ||
                            compiles_with_integers(build);
    return build->has_shader;
}

static const gml_built_copy *find_library(gml_builder *builder, gml_copy_kind kind) {
    gml_monitor_lock(builder->library_lock);
    gml_built_copy *library = builder->libraries[kind];
    if (!library) {
        library = builder->libraries[kind] = gml_arena_allocate(&builder->arena, 1, sizeof *library);
        const gml_shader_desc source = {builder->builtin_dir,
                                        "engine/instrument.comp",
                                        {builder->builtin_includes},
                                        gml_arena_format(&builder->arena, "#define QUICK %d\n#define TRACE %d\n",
                                                         kind == GML_QUICK_COPY, kind == GML_TRACING_COPY),
                                        ""};
        gml_shader_compile(&builder->arena, &source, &library->copy.shader, &library->error);
    }
    gml_monitor_unlock(builder->library_lock);
    return library;
}

const gml_built_copy *gml_build_copy(gml_builder *builder, gml_build *build, gml_copy_kind kind) {
    if (build->copies[kind])
        return build->copies[kind];
    const gml_built_copy *library = find_library(builder, kind);
    gml_built_copy *made = build->copies[kind] = gml_arena_allocate(&build->arena, 1, sizeof *made);
    gml_shader_desc source = build->source;
    gml_shader with_lines;
    const bool trace = kind == GML_TRACING_COPY;
    const bool keeps_loops = kind != GML_CHECKING_COPY || gml_gpu_device(builder->gpu)->type == GML_CPU;
    source.line_info = true;
    made->error = library->error;
    if (made->error.text[0] || !gml_shader_compile(&build->arena, &source, &with_lines, &made->error))
        return made;
    if (gml_shader_instrument(
            &build->arena, &(gml_instrument_desc){source.name, &with_lines, &library->copy.shader, trace, keeps_loops},
            &made->copy, &made->error))
        made->kernel = gml_kernel_create(builder->gpu, &made->copy.shader, build->subgroup_size, &made->error);
    if (!made->kernel)
        gml_error_set(&made->error, true, "%s cannot be instrumented: %s", gml_path_shown(source.name),
                      made->error.text);
    return made;
}

void gml_build_kernel(gml_builder *builder, gml_build *build) {
    if (gml_build_shader(build) && !build->kernel && !build->error.text[0])
        build->kernel = gml_kernel_create(builder->gpu, &build->shader, build->subgroup_size, &build->error);
    if (build->kernel && build->source.foreign)
        gml_build_copy(builder, build, GML_QUICK_COPY);
}
