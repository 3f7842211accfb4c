#include "cli/cli.h"

#include "base/file.h"
#include "base/os.h"
#include "build_info.h"
#include "cli/options.h"
#include "cli/session.h"
#include "output/listing.h"

#include <string.h>

#define BUILTIN_MANIFEST "config/experiment_manifest.json"

typedef struct program {
    double start_ns;
    gml_seams seams;
    gml_options options;
    const char *data_dir;
    gml_manifest manifest;
    gml_plan plan;
    gml_vulkan *vulkan;
    gml_gpu *gpu;
    gml_error error;
} program;

/* Installed beside the executable, else the checkout that holds it, else the one that it was built from. */
static const char *find_data_dir(gml_arena *arena) {
    const char *folder = gml_path_folder(arena, gml_os_executable_path(arena));
    static const char *const places[] = {"../share/gpu-memory-layout", "../..", "../../.."};
    for (size_t i = 0; i < GML_COUNT(places); i++) {
        const char *place = gml_os_real_path(arena, gml_path_join(arena, folder, places[i]));
        if (gml_os_path_kind(gml_path_join(arena, place, BUILTIN_MANIFEST)) == GML_PATH_FILE)
            return place;
    }
    return GML_SOURCE_DIR;
}

static const char *data_path(program *p, const char *path) {
    return gml_path_join(&p->options.arena, p->data_dir, path);
}

static gml_exit fail(const program *p, gml_exit status) {
    gml_log("error: %s", p->error.text);
    return status;
}

static size_t default_device(gml_vulkan *vulkan) {
    size_t best = 0;
    for (size_t i = 1; i < gml_vulkan_device_count(vulkan); i++)
        if (gml_vulkan_device(vulkan, i)->type < gml_vulkan_device(vulkan, best)->type)
            best = i;
    if (gml_vulkan_device(vulkan, best)->type == GML_CPU)
        gml_log("note: only a CPU device was found. If this machine has a GPU, install its Vulkan driver; in a "
                "container, NVIDIA's needs the 'graphics' capability and libEGL.");
    return best;
}

static bool find_device(program *p, size_t *index) {
    const char *wanted = p->options.device;
    size_t count = gml_vulkan_device_count(p->vulkan);
    double number = 0;
    if (!wanted) {
        *index = default_device(p->vulkan);
        return true;
    }
    /* A small number is an index; "4090" is part of a name. */
    bool by_index = gml_parse_number(wanted, &number) && number < 64;
    const char *glob = gml_arena_format(&p->options.arena, "*%s*", wanted);
    const char *names = "";
    for (*index = 0; *index < count; ++*index) {
        const char *name = gml_vulkan_device(p->vulkan, *index)->name;
        if (by_index ? number == (double)*index : gml_glob_matches(glob, name))
            return true;
        names = gml_arena_format(&p->options.arena, "%s%s%zu: %s", names, *index ? ", " : "", *index, name);
    }
    return GML_FAIL(&p->error, "no device matches '%s'; the devices are %s", wanted, names);
}

static gml_exit print_devices(program *p) {
    p->vulkan = gml_vulkan_create(&(gml_vulkan_desc){0}, &p->error);
    if (!p->vulkan)
        return fail(p, GML_EXIT_NO_DEVICE);
    size_t best = default_device(p->vulkan);
    for (size_t i = 0; i < gml_vulkan_device_count(p->vulkan); i++)
        gml_print_device(gml_vulkan_device(p->vulkan, i), i, i == best);
    return GML_EXIT_DONE;
}

static gml_exit print_experiments(program *p) {
    const gml_texts *selectors = &p->options.request.experiments;
    bool *chosen = gml_arena_allocate(&p->options.arena, p->manifest.count, sizeof *chosen);
    for (size_t i = 0; i < GML_MAX(selectors->count, 1); i++)
        if (!gml_manifest_choose(&p->manifest, selectors->count ? selectors->items[i] : "*", chosen, &p->error))
            return fail(p, GML_EXIT_BAD_INPUT);
    gml_print_experiments(&p->manifest, chosen);
    return GML_EXIT_DONE;
}

static bool build_plan(program *p, gml_plan_limits limits) {
    gml_arena_free(&p->plan.arena);
    return gml_plan_build(&p->plan, &p->manifest, &p->options.request, limits, &p->error);
}

static bool output_is_writable(program *p) {
    const char *output = p->options.output;
    gml_arena *arena = &p->options.arena;
    if (!output || strcmp(output, "-") == 0)
        return true;
    if (strcmp(gml_os_real_path(arena, output), gml_os_real_path(arena, p->manifest.path)) == 0)
        return GML_FAIL(&p->error, "cannot write '%s': it is the manifest", output);
    return gml_can_write(output, &p->error);
}

static bool guards_clock(const gml_options *options, const gml_device *device) {
    return !options->profile &&
           (options->clock_guard ? strcmp(options->clock_guard, "on") == 0 : device->type != GML_CPU);
}

static double watchdog_ns(const gml_options *options, const gml_device *device) {
    return options->submission_limit_ms == GML_DEVICE_DEFAULT ? gml_device_safe_submission_ns(device)
                                                              : options->submission_limit_ms * GML_MS;
}

static gml_exit run_session(program *p) {
    const gml_options *options = &p->options;
    bool guard = guards_clock(options, gml_gpu_device(p->gpu));
    return (options->profile ? gml_session_profile : gml_session_run)(&(gml_session_desc){
        .engine = {p->vulkan,
                   p->gpu,
                   data_path(p, "shaders"),
                   {options->iterations, options->warmup, watchdog_ns(options, gml_gpu_device(p->gpu))},
                   guard,
                   options->verbose,
                   p->seams},
        .plan = &p->plan,
        .settings = {&options->request, gml_gpu_main_queue(p->gpu), options->iterations, options->warmup,
                     options->validation, guard},
        .output = options->output,
        .start_ns = p->start_ns});
}

static gml_exit run_experiments(program *p) {
    /* Planned once without a device, so that mistakes are told at once and on any machine. */
    if (!build_plan(p, (gml_plan_limits){.largest_default_size = UINT64_MAX}))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (!output_is_writable(p))
        return fail(p, GML_EXIT_FAILED);
    gml_os_catch_interrupts();
    size_t index = 0;
    p->vulkan = gml_vulkan_create(
        &(gml_vulkan_desc){p->options.validation, p->options.profile, p->seams.disguise_driver}, &p->error);
    if (!p->vulkan || !find_device(p, &index))
        return fail(p, GML_EXIT_NO_DEVICE);
    gml_device *device = gml_vulkan_device(p->vulkan, index);
    if (p->seams.weaken_device)
        p->seams.weaken_device(device);
    if (!build_plan(p, (gml_plan_limits){gml_device_comfortable_size(device), device->type == GML_CPU}))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (!p->plan.case_count) {
        gml_log("error: no case is left to run; see the experiment's 'enabled', 'where' and 'slow' (--full) in the "
                "manifest");
        return GML_EXIT_FAILED;
    }
    gml_queue queue =
        p->options.queue && strcmp(p->options.queue, "graphics") == 0 ? GML_QUEUE_GRAPHICS : GML_QUEUE_COMPUTE;
    if (guards_clock(&p->options, device))
        gml_os_announce_use(
            gml_label_format("gpu-memory-layout-%x-%x-%zu", device->vendor_id, device->device_id, index).text);
    p->gpu = gml_gpu_create(p->vulkan, index, queue, &p->error);
    if (!p->gpu)
        return fail(p, GML_EXIT_NO_DEVICE);
    if (p->options.queue && gml_gpu_main_queue(p->gpu) != queue)
        gml_log("note: the device has no %s queue of its own, so its %s queue is used", p->options.queue,
                gml_queue_name(gml_gpu_main_queue(p->gpu)));
    return run_session(p);
}

static gml_exit run_program(program *p, int argc, char **argv) {
    gml_options *options = &p->options;
    if (!gml_options_parse(options, argc, argv, &p->error))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (options->help)
        gml_options_print_help();
    else if (options->version)
        printf("gpu_memory_layout_experiments %s (commit %s, glslang %s)\n", GML_VERSION, GML_COMMIT,
               gml_shader_compiler_version().text);
    if (options->help || options->version)
        return GML_EXIT_DONE;
    if (options->device_info)
        return print_devices(p);

    p->data_dir = find_data_dir(&options->arena);
    if (!gml_manifest_load(&p->manifest, options->manifest ? options->manifest : data_path(p, BUILTIN_MANIFEST),
                           data_path(p, "config/manifest.schema.json"), &p->error))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (options->list)
        return print_experiments(p);
    gml_texts *selectors = &options->request.experiments;
    if (!selectors->count && !options->manifest) {
        gml_log("error: say what to run, as in --experiment 06 or --experiment all (--list and --help tell more)");
        return GML_EXIT_BAD_INPUT;
    }
    if (!selectors->count)
        *GML_APPEND(&options->arena, selectors->items, selectors->count) = "all";
    return run_experiments(p);
}

gml_exit gml_main(int argc, char **argv, gml_seams seams) {
    program p = {.start_ns = gml_os_now_ns(), .seams = seams};
    gml_os_use_utf8();
    gml_exit status = run_program(&p, argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GML_EXIT_DONE) {
        gml_log("error: cannot write to standard output");
        status = GML_EXIT_FAILED;
    }
    gml_gpu_destroy(p.gpu);
    /* Objects that were leaked show only now. */
    if (p.vulkan && gml_vulkan_take_validation_error(p.vulkan, &p.error) && status == GML_EXIT_DONE)
        status = fail(&p, GML_EXIT_FAILED);
    gml_vulkan_destroy(p.vulkan);
    gml_arena_free(&p.plan.arena);
    gml_manifest_free(&p.manifest);
    gml_arena_free(&p.options.arena);
    return status;
}
