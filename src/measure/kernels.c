#include "measure/kernels.h"

#include "base/file.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
    uint64_t key;
    gml_arena arena;
    gml_shader_desc source;
    uint32_t subgroup_size;
    gml_shader shader;
    gml_kernel *kernel;
    gml_error error;
} entry;

struct gml_kernels {
    gml_gpu *gpu;
    gml_arena arena;
    const char *builtin_includes;
    gml_text device_macros;
    entry **entries;
    size_t count, compiled;
};

gml_kernels *gml_kernels_create(gml_gpu *gpu, const char *builtin_shader_dir) {
    gml_shader_compiler_start();
    gml_kernels *kernels = gml_allocate(1, sizeof *kernels);
    kernels->gpu = gpu;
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
        gml_arena_free(&kernels->entries[i]->arena);
    }
    free(kernels->device_macros.data);
    gml_arena_free(&kernels->arena);
    free(kernels);
    gml_shader_compiler_stop();
}

static bool dispatch_defines(const gml_dispatch_desc *dispatch, const char *name) {
    for (size_t i = 0; i < GML_MAX_MACROS && dispatch->macros[i].name; i++)
        if (strcmp(dispatch->macros[i].name, name) == 0)
            return true;
    return false;
}

static void define_params(gml_text *text, const gml_point *point, gml_params params,
                          const gml_dispatch_desc *dispatch) {
    for (size_t i = 0; i < params.count; i++) {
        const gml_param *param = &params.items[i];
        bool overridden =
            gml_point_find(point, param->name) != &param->value || dispatch_defines(dispatch, param->name);
        if (!gml_is_macro_name(param->name) || overridden)
            continue;
        const char *word = param->value.text;
        gml_label number = gml_value_label(param->value);
        gml_text_append(text, "#define %s %s\n", param->name, word ? word : number.text);
        if (word && gml_is_identifier(word)) /* the preprocessor cannot compare words */
            gml_text_append(text, "#define %s_%s 1\n", param->name, word);
    }
}

static gml_text write_preamble(const gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch) {
    gml_text text = {0};
    gml_text_append(&text, "%s#define SUBGROUP_SIZE %u\n", kernels->device_macros.data,
                    dispatch->subgroup_size ? dispatch->subgroup_size
                                            : gml_device_sure_lanes(gml_gpu_device(kernels->gpu)));
    for (size_t i = 0; i < GML_MAX_MACROS && dispatch->macros[i].name; i++)
        gml_text_append(&text, "#define %s %lld\n", dispatch->macros[i].name, (long long)dispatch->macros[i].value);
    if (!dispatch->only_these_macros) {
        define_params(&text, point, point->axes, dispatch);
        define_params(&text, point, point->defines, dispatch);
    }
    return text;
}

static entry *find_or_add(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch) {
    gml_text preamble = write_preamble(kernels, point, dispatch);
    uint64_t key = gml_hash(GML_HASH(GML_HASH_START, dispatch->subgroup_size), preamble.data, preamble.length);
    key = gml_hash(key, point->shader_dir, strlen(point->shader_dir) + 1);
    key = gml_hash(key, dispatch->shader, strlen(dispatch->shader));
    size_t index = 0;
    while (index < kernels->count && kernels->entries[index]->key != key)
        index++;
    if (index == kernels->count) {
        gml_arena *arena = &kernels->arena;
        entry *added = gml_arena_allocate(arena, 1, sizeof *added);
        added->key = key;
        added->subgroup_size = dispatch->subgroup_size;
        added->source =
            (gml_shader_desc){point->shader_dir,
                              gml_arena_format(arena, "%s", dispatch->shader),
                              {gml_path_join(arena, point->shader_dir, "include"), kernels->builtin_includes},
                              gml_arena_format(arena, "%s", preamble.data)};
        *GML_APPEND(arena, kernels->entries, kernels->count) = added;
    }
    free(preamble.data);
    return kernels->entries[index];
}

void gml_kernels_request(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch) {
    find_or_add(kernels, point, dispatch);
}

static void compile_entries(void *context, size_t first, size_t count) {
    const gml_kernels *kernels = context;
    for (size_t i = first; i < first + count; i++) {
        entry *job = kernels->entries[kernels->compiled + i];
        if (gml_shader_compile(&job->arena, &job->source, &job->shader, &job->error))
            job->kernel = gml_kernel_create(kernels->gpu, &job->shader, job->subgroup_size, &job->error);
    }
}

void gml_kernels_compile(gml_kernels *kernels) {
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
