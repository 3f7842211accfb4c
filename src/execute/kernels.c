#include "execute/kernels.h"

#include "base/file.h"
#include "base/os.h"
#include "base/parallel.h"
#include "case/macros.h"

#include <stdlib.h>
#include <string.h>

/* Of a checking or a tracing copy, or of the functions that such copies call. */
typedef struct instrumented {
    gml_instrumented copy;
    gml_kernel *kernel;
    gml_error error;
} instrumented;

typedef struct entry {
    uint64_t key;
    gml_arena arena;
    gml_shader_desc source;
    uint32_t subgroup_size;
    gml_shader shader;
    bool has_shader;
    gml_kernel *kernel;
    gml_error error;
    instrumented *copies[2]; /* by whether it traces */
} entry;

struct gml_kernels {
    gml_gpu *gpu;
    gml_arena arena;
    const char *builtin_dir, *builtin_includes;
    instrumented *libraries[2];
    gml_text device_macros;
    entry **entries;
    size_t count, compiled;
};

gml_kernels *gml_kernels_create(gml_gpu *gpu, const char *builtin_shader_dir) {
    gml_shader_compiler_start();
    gml_kernels *kernels = gml_allocate(1, sizeof *kernels);
    kernels->gpu = gpu;
    kernels->builtin_dir = gml_arena_format(&kernels->arena, "%s", builtin_shader_dir);
    kernels->builtin_includes = gml_path_join(&kernels->arena, builtin_shader_dir, "include");
    const gml_device *device = gml_gpu_device(gpu);
    gml_text_append(&kernels->device_macros,
                    "#define MAX_WORKGROUP %u\n#define MAX_SHARED_BYTES %u\n#define DEFAULT_WORKGROUP %u\n",
                    device->max_workgroup_threads, device->max_shared_bytes, gml_device_default_workgroup(device));
    for (gml_feature feature = 0; feature < GML_FEATURE_COUNT; feature++)
        gml_text_append(&kernels->device_macros, "#define HAS_%s %d\n", gml_feature_name(feature),
                        device->has[feature]);
    return kernels;
}

void gml_kernels_destroy(gml_kernels *kernels) {
    if (!kernels)
        return;
    for (size_t i = 0; i < kernels->count; i++) {
        gml_kernel_destroy(kernels->entries[i]->kernel);
        for (size_t trace = 0; trace < 2; trace++)
            gml_kernel_destroy(kernels->entries[i]->copies[trace] ? kernels->entries[i]->copies[trace]->kernel : NULL);
        gml_arena_free(&kernels->entries[i]->arena);
    }
    free(kernels->device_macros.data);
    gml_arena_free(&kernels->arena);
    free(kernels);
    gml_shader_compiler_stop();
}

static uint64_t hash_text(uint64_t key, const char *text) { return text ? gml_hash(key, text, strlen(text) + 1) : key; }

static uint64_t kernel_key(const gml_point *point, const gml_dispatch_desc *dispatch, const char *macros) {
    const gml_foreign_shader *foreign = dispatch->foreign;
    uint64_t key = hash_text(hash_text(GML_HASH(GML_HASH_START, dispatch->subgroup_size), macros), point->shader_dir);
    key = hash_text(key, dispatch->shader);
    return foreign ? gml_foreign_hash(key, foreign) : key;
}

/* A copy that outlives the case. */
static gml_shader_desc describe_source(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                       const char *macros) {
    gml_arena *arena = &kernels->arena;
    uint32_t lanes =
        dispatch->subgroup_size ? dispatch->subgroup_size : gml_device_sure_lanes(gml_gpu_device(kernels->gpu));
    gml_shader_desc source = {
        point->shader_dir, gml_arena_format(arena, "%s", dispatch->shader),
        .macros = gml_arena_format(arena, "%s", macros),
        .device_macros = gml_arena_format(arena, "%s#define SUBGROUP_SIZE %u\n", kernels->device_macros.data, lanes)};
    size_t dirs = 0;
    if (dispatch->foreign) {
        const gml_foreign_shader *foreign = source.foreign = gml_foreign_copy(arena, dispatch->foreign);
        source.preamble = foreign->preamble ? gml_path_join(arena, point->manifest_dir, foreign->preamble) : NULL;
        for (; dirs < GML_MAX_INCLUDE_DIRS && foreign->include_dirs[dirs]; dirs++)
            source.include_dirs[dirs] = gml_path_join(arena, point->manifest_dir, foreign->include_dirs[dirs]);
    }
    source.include_dirs[dirs] = gml_path_join(arena, point->shader_dir, "include");
    source.include_dirs[dirs + 1] = kernels->builtin_includes;
    return source;
}

static entry *find_or_add(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch) {
    gml_text macros = gml_macro_lines(point, dispatch);
    uint64_t key = kernel_key(point, dispatch, macros.data);
    size_t index = 0;
    while (index < kernels->count && kernels->entries[index]->key != key)
        index++;
    if (index == kernels->count) {
        entry added = {key, .source = describe_source(kernels, point, dispatch, macros.data),
                       .subgroup_size = dispatch->subgroup_size};
        *GML_APPEND(&kernels->arena, kernels->entries, kernels->count) =
            gml_arena_copy(&kernels->arena, &added, sizeof added);
    }
    free(macros.data);
    return kernels->entries[index];
}

static bool compile_shader(entry *job) {
    if (!job->has_shader && !job->error.text[0])
        job->has_shader = gml_shader_compile(&job->arena, &job->source, &job->shader, &job->error);
    return job->has_shader;
}

static const gml_shader *shader_alone(void *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                      gml_error *error) {
    entry *found = find_or_add(kernels, point, dispatch);
    if (compile_shader(found))
        return &found->shader;
    *error = found->error;
    return NULL;
}

gml_compiler gml_kernels_compiler(gml_kernels *kernels) { return (gml_compiler){shader_alone, kernels}; }

void gml_kernels_request(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch) {
    find_or_add(kernels, point, dispatch);
}

static void compile_library(gml_kernels *kernels, bool trace) {
    if (kernels->libraries[trace])
        return;
    instrumented *library = kernels->libraries[trace] = gml_arena_allocate(&kernels->arena, 1, sizeof *library);
    const gml_shader_desc source = {kernels->builtin_dir,
                                    "engine/instrument.comp",
                                    {kernels->builtin_includes},
                                    trace ? "#define TRACE 1\n" : "#define TRACE 0\n",
                                    ""};
    gml_shader_compile(&kernels->arena, &source, &library->copy.shader, &library->error);
}

static void compile_copy(const gml_kernels *kernels, entry *job, bool trace) {
    if (job->copies[trace])
        return;
    const instrumented *library = kernels->libraries[trace];
    instrumented *made = job->copies[trace] = gml_arena_allocate(&job->arena, 1, sizeof *made);
    gml_shader_desc source = job->source;
    gml_shader with_lines;
    const bool keeps_loops = trace || gml_gpu_device(kernels->gpu)->type == GML_CPU;
    source.line_info = true;
    made->error = library->error;
    if (made->error.text[0] || !gml_shader_compile(&job->arena, &source, &with_lines, &made->error))
        return;
    if (gml_shader_instrument(&job->arena,
                              &(gml_instrument_desc){source.name, &with_lines, &library->copy.shader, trace, keeps_loops},
                              &made->copy, &made->error))
        made->kernel = gml_kernel_create(kernels->gpu, &made->copy.shader, job->subgroup_size, &made->error);
    if (!made->kernel)
        gml_error_set(&made->error, true, "%s cannot be instrumented: %s", gml_path_shown(source.name),
                      made->error.text);
}

static void compile_entries(void *context, size_t first, size_t count) {
    const gml_kernels *kernels = context;
    for (size_t i = first; i < first + count; i++) {
        entry *job = kernels->entries[kernels->compiled + i];
        if (compile_shader(job))
            job->kernel = gml_kernel_create(kernels->gpu, &job->shader, job->subgroup_size, &job->error);
        if (job->kernel && job->source.foreign)
            compile_copy(kernels, job, false);
    }
}

void gml_kernels_compile(gml_kernels *kernels) {
    for (size_t i = kernels->compiled; i < kernels->count; i++)
        if (kernels->entries[i]->source.foreign)
            compile_library(kernels, false);
    gml_parallel_for(kernels->count - kernels->compiled, 1, compile_entries, kernels);
    kernels->compiled = kernels->count;
}

const gml_kernel *gml_kernels_get(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                  gml_error *error) {
    const entry *found = find_or_add(kernels, point, dispatch);
    gml_kernels_compile(kernels);
    if (!found->kernel)
        *error = found->error;
    return found->kernel;
}

const gml_kernel *gml_kernels_get_copy(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                       bool trace, const gml_instrumented **copy, gml_error *error) {
    entry *found = find_or_add(kernels, point, dispatch);
    compile_library(kernels, trace);
    compile_copy(kernels, found, trace);
    *copy = &found->copies[trace]->copy;
    if (!found->copies[trace]->kernel)
        *error = found->copies[trace]->error;
    return found->copies[trace]->kernel;
}

bool gml_kernels_have_read(const gml_kernels *kernels, const char *path) {
    for (size_t i = 0; i < kernels->count; i++)
        for (size_t j = 0; j < kernels->entries[i]->shader.file_count; j++)
            if (gml_os_same_file(kernels->entries[i]->shader.files[j].path, path))
                return true;
    return false;
}

bool gml_launch_set_grid(gml_launch *launch, const gml_device *device, const gml_dispatch_desc *dispatch,
                         gml_error *error) {
    const uint32_t *workgroup = gml_kernel_shader(launch->kernel)->workgroup;
    uint64_t grid[3];
    for (size_t axis = 0; axis < 3; axis++)
        grid[axis] =
            dispatch->groups[0] ? dispatch->groups[axis] : gml_ceil_div(dispatch->threads[axis], workgroup[axis]);
    if (!grid[1] && !grid[2] && grid[0] > device->max_grid[0]) {
        grid[1] = gml_ceil_div(grid[0], device->max_grid[0]);
        grid[0] = gml_ceil_div(grid[0], grid[1]);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if (grid[axis] > device->max_grid[axis])
            return GML_UNSUPPORTED(error, "%llu workgroups along %c are past the device's limit of %u",
                                   (unsigned long long)grid[axis], "xyz"[axis], device -> max_grid[axis]);
        launch->grid[axis] = (uint32_t)GML_MAX(grid[axis], axis > 0);
    }
    return true;
}
