#include "execute/kernels.h"

#include "base/os.h"
#include "base/parallel.h"
#include "case/macros.h"
#include "execute/builds.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 4096
#define MOST_KEPT 256 /* of the entries that nothing waits for */

typedef struct entry {
    uint64_t key;
    struct entry *next; /* in its bucket */
    uint64_t last_use;
    size_t users;      /* threads that are describing a case with it */
    bool is_busy;      /* one thread has the build to itself */
    bool is_awaited;   /* it was made ahead, and has not been asked for yet */
    bool is_permanent; /* one of the context's own */
    bool is_requested;
    gml_build build;
} entry;

typedef struct entries {
    entry **items;
    size_t count;
} entries;

struct gml_kernels {
    gml_builder builder;
    entries requested;
    gml_monitor *monitor; /* of what follows, and of each entry but its build */
    entry *buckets[BUCKETS];
    entries all;
    uint64_t clock;
    gml_arena paths_arena;
    const char **paths; /* that any build has read, also one that is gone */
    size_t path_count;
};

static void append(entries *list, entry *added) {
    list->items = (entry **)gml_reallocate((void *)list->items, (list->count + 1) * sizeof *list->items);
    list->items[list->count++] = added;
}

static void drop(gml_kernels *kernels, size_t index) {
    entry *dropped = kernels->all.items[index];
    entry **link = &kernels->buckets[dropped->key % BUCKETS];
    while (*link != dropped)
        link = &(*link)->next;
    *link = dropped->next;
    kernels->all.items[index] = kernels->all.items[--kernels->all.count];
    gml_build_free(&dropped->build);
    free(dropped);
}

gml_kernels *gml_kernels_create(gml_gpu *gpu, const char *builtin_shader_dir) {
    gml_kernels *kernels = gml_allocate(1, sizeof *kernels);
    gml_builder_start(&kernels->builder, gpu, builtin_shader_dir);
    kernels->monitor = gml_monitor_create();
    return kernels;
}

void gml_kernels_destroy(gml_kernels *kernels) {
    if (!kernels)
        return;
    while (kernels->all.count)
        drop(kernels, 0);
    gml_builder_stop(&kernels->builder);
    gml_monitor_destroy(kernels->monitor);
    gml_arena_free(&kernels->paths_arena);
    free((void *)kernels->all.items);
    free((void *)kernels->requested.items);
    free(kernels);
}

/* ---- Finding and building ---- */

static void note_paths(gml_kernels *kernels, const gml_shader *shader) {
    for (size_t i = 0; i < shader->file_count; i++) {
        size_t known = 0;
        while (known < kernels->path_count && strcmp(kernels->paths[known], shader->files[i].path) != 0)
            known++;
        if (known == kernels->path_count)
            *GML_APPEND(&kernels->paths_arena, kernels->paths, kernels->path_count) =
                gml_arena_format(&kernels->paths_arena, "%s", shader->files[i].path);
    }
}

/* With the monitor, which it gives up. */
static entry *occupy(gml_kernels *kernels, entry *wanted) {
    while (wanted->is_busy)
        gml_monitor_wait(kernels->monitor);
    wanted->is_busy = true;
    gml_monitor_unlock(kernels->monitor);
    return wanted;
}

/* `held` is for work ahead, which may be on any thread: the entry is added to it, and stays until it is let go. */
static entry *open_entry(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                         entries *held) {
    gml_text macros = gml_macro_lines(point, dispatch);
    const uint64_t key = gml_build_key(point, dispatch, macros.data);
    gml_monitor_lock(kernels->monitor);
    entry **link = &kernels->buckets[key % BUCKETS];
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    if (!*link) {
        *link = gml_allocate(1, sizeof(entry));
        **link = (entry){key, .is_awaited = true,
                         .build = gml_build_describe(&kernels->builder, point, dispatch, macros.data)};
        append(&kernels->all, *link);
    }
    free(macros.data);
    entry *found = *link;
    found->last_use = ++kernels->clock;
    found->is_awaited &= held != NULL;
    if (held) {
        found->users++;
        append(held, found);
    }
    return occupy(kernels, found);
}

static void close_entry(gml_kernels *kernels, entry *done) {
    gml_monitor_lock(kernels->monitor);
    note_paths(kernels, &done->build.shader);
    done->is_busy = false;
    gml_monitor_wake_all(kernels->monitor);
    gml_monitor_unlock(kernels->monitor);
}

static const gml_shader *find_shader(gml_kernels *kernels, entry *open, gml_error *error) {
    const bool ok = gml_build_shader(&open->build);
    if (!ok)
        *error = open->build.error;
    close_entry(kernels, open);
    return ok ? &open->build.shader : NULL;
}

static const gml_shader *compile_now(void *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                     gml_error *error) {
    return find_shader(kernels, open_entry(kernels, point, dispatch, NULL), error);
}

gml_compiler gml_kernels_compiler(gml_kernels *kernels) { return (gml_compiler){compile_now, kernels}; }

static void build_kernel(gml_kernels *kernels, entry *wanted) {
    gml_monitor_lock(kernels->monitor);
    gml_build_kernel(&kernels->builder, &occupy(kernels, wanted)->build);
    close_entry(kernels, wanted);
}

typedef struct preparation {
    gml_kernels *kernels;
    entries held;
} preparation;

static const gml_shader *compile_ahead(void *context, const gml_point *point, const gml_dispatch_desc *dispatch,
                                       gml_error *error) {
    preparation *job = context;
    return find_shader(job->kernels, open_entry(job->kernels, point, dispatch, &job->held), error);
}

void gml_kernels_prepare(gml_kernels *kernels, const gml_point *point, gml_describe_fn describe) {
    preparation job = {kernels};
    gml_case *c = gml_case_create(point, gml_gpu_device(kernels->builder.gpu), (gml_compiler){compile_ahead, &job});
    describe(c);
    for (size_t i = 0; i < job.held.count && !c->problem.text[0]; i++)
        build_kernel(kernels, job.held.items[i]);
    gml_case_destroy(c);
    gml_monitor_lock(kernels->monitor);
    for (size_t i = 0; i < job.held.count; i++)
        job.held.items[i]->users--;
    gml_monitor_unlock(kernels->monitor);
    free((void *)job.held.items);
}

void gml_kernels_request(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch) {
    entry *found = open_entry(kernels, point, dispatch, NULL);
    if (!found->build.kernel && !found->build.error.text[0] && !found->is_requested)
        append(&kernels->requested, found);
    found->is_requested = true;
    close_entry(kernels, found);
}

static void build_requested(void *context, size_t first, size_t count) {
    gml_kernels *kernels = context;
    for (size_t i = first; i < first + count; i++)
        build_kernel(kernels, kernels->requested.items[i]);
}

void gml_kernels_compile(gml_kernels *kernels) {
    gml_parallel_for(kernels->requested.count, 1, build_requested, kernels);
    kernels->requested.count = 0;
}

const gml_kernel *gml_kernels_get(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                  gml_error *error) {
    gml_kernels_compile(kernels);
    entry *found = open_entry(kernels, point, dispatch, NULL);
    gml_build_kernel(&kernels->builder, &found->build);
    const gml_kernel *kernel = found->build.kernel;
    if (!kernel)
        *error = found->build.error;
    close_entry(kernels, found);
    return kernel;
}

const gml_kernel *gml_kernels_get_copy(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                       gml_copy_kind kind, const gml_instrumented **copy, gml_error *error) {
    entry *found = open_entry(kernels, point, dispatch, NULL);
    const gml_built_copy *made = gml_build_copy(&kernels->builder, &found->build, kind);
    close_entry(kernels, found);
    *copy = &made->copy;
    if (!made->kernel)
        *error = made->error;
    return made->kernel;
}

bool gml_kernels_have_read(const gml_kernels *kernels, const char *path) {
    bool found = false;
    gml_monitor_lock(kernels->monitor);
    for (size_t i = 0; i < kernels->path_count && !found; i++)
        found = gml_os_same_file(kernels->paths[i], path);
    gml_monitor_unlock(kernels->monitor);
    return found;
}

const char *gml_kernels_path(const gml_kernels *kernels, size_t index) {
    return index < kernels->path_count ? kernels->paths[index] : NULL;
}

/* ---- Forgetting ---- */

void gml_kernels_keep_for_good(gml_kernels *kernels) {
    for (size_t i = 0; i < kernels->all.count; i++)
        kernels->all.items[i]->is_permanent = true;
}

void gml_kernels_trim(gml_kernels *kernels) {
    gml_monitor_lock(kernels->monitor);
    for (size_t idle = SIZE_MAX; idle > MOST_KEPT + 1 && !kernels->requested.count;) {
        size_t oldest = 0;
        idle = 0;
        for (size_t i = 0; i < kernels->all.count; i++) {
            const entry *each = kernels->all.items[i];
            if (each->users || each->is_awaited || each->is_permanent)
                continue;
            oldest = !idle++ || each->last_use < kernels->all.items[oldest]->last_use ? i : oldest;
        }
        if (idle > MOST_KEPT)
            drop(kernels, oldest);
    }
    gml_monitor_unlock(kernels->monitor);
}

void gml_kernels_refresh(gml_kernels *kernels) {
    uint64_t fresh = 0; /* a search leaves many builds of the same files, which are then read only once */
    kernels->requested.count = kernels->path_count = 0;
    gml_arena_free(&kernels->paths_arena);
    for (size_t i = kernels->all.count; i-- > 0;) {
        entry *each = kernels->all.items[i];
        const gml_shader *shader = &each->build.shader;
        const uint64_t files = gml_shader_files_key(shader, true);
        each->is_awaited = each->is_requested = false;
        /* An error may have had a passing cause, such as a compiler that was not installed. */
        if (!each->is_permanent && (each->build.error.text[0] || (files != fresh && gml_shader_is_stale(shader)))) {
            drop(kernels, i);
            continue;
        }
        fresh = each->is_permanent ? fresh : files;
        note_paths(kernels, shader);
    }
    gml_kernels_trim(kernels);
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
