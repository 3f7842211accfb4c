#include "cli/cli.h"

#include "base/file.h"
#include "base/os.h"
#include "build_info.h"
#include "cli/compile_only.h"
#include "cli/destinations.h"
#include "cli/listings.h"
#include "cli/one_file.h"
#include "cli/process.h"
#include "cli/session.h"
#include "cli/settings.h"
#include "execute/lanes.h"
#include "manifest/json_file.h"
#include "run/last_cache.h"

#include <string.h>

#define BUILTIN_MANIFEST "config/experiment_manifest.json"
/* A clock that was let go takes half a second to come back, so it is held for as long as someone is likely at work. */
#define WATCH_IDLE_NS (600e3 * GML_MS)

typedef struct program {
    double start_ns;
    gml_resident *resident;
    const gml_command *command;
    gml_watch *watch;
    gml_options options;
    const char *data_dir;
    gml_selection selection, old;
    gml_vulkan *vulkan;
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
    p->vulkan = gml_resident_vulkan(p->resident, &(gml_vulkan_desc){.interrupted = p->command->interrupted}, &p->error);
    if (!p->vulkan)
        return fail(p, GML_EXIT_NO_DEVICE);
    bool ok = gml_list_devices(p->vulkan, default_device(p->vulkan), p->options.output, &p->error);
    return ok ? GML_EXIT_DONE : fail(p, GML_EXIT_FAILED);
}

static gml_exit print_experiments(program *p) {
    const gml_texts *selectors = &p->options.request.experiments;
    bool *chosen = gml_arena_allocate(&p->options.arena, p->selection.manifest.count, sizeof *chosen);
    for (size_t i = 0; i < GML_MAX(selectors->count, 1); i++)
        if (!gml_manifest_choose(&p->selection.manifest, selectors->count ? selectors->items[i] : "*", chosen,
                                 &p->error))
            return fail(p, GML_EXIT_BAD_INPUT);
    bool ok = gml_list_experiments(&p->selection.manifest, chosen, p->options.output, &p->error);
    return ok ? GML_EXIT_DONE : fail(p, GML_EXIT_FAILED);
}

static bool build_plan(program *p, gml_selection *selection, gml_plan_limits limits) {
    gml_arena_free(&selection->plan.arena);
    return gml_plan_build(&selection->plan, &selection->manifest, &p->options.request, limits, &p->error);
}

static bool build_plans(program *p, gml_plan_limits limits) {
    return build_plan(p, &p->selection, limits) && (!p->options.against || build_plan(p, &p->old, limits) ||
                                                    GML_FAIL(&p->error, "--against: %s", p->error.text));
}

static bool output_is_writable(program *p) {
    gml_destinations destinations = {p->options.output};
    if (!destinations.run_file || gml_prints_json(&destinations))
        return true;
    gml_add_inputs(&destinations, &p->selection.plan, &p->selection.manifest, NULL);
    bool ok = gml_is_no_input(&destinations, NULL, destinations.run_file, &p->error) &&
              gml_can_write(destinations.run_file, &p->error);
    gml_destinations_free(&destinations);
    return ok;
}

static gml_runner_desc describe_runner(program *p, size_t index) {
    const gml_options *options = &p->options;
    const gml_device *device = gml_vulkan_device(p->vulkan, index);
    double limit_ns = options->submission_limit_ms == GML_DEVICE_DEFAULT ? gml_device_safe_submission_ns(device)
                                                                         : options->submission_limit_ms * GML_MS;
    bool guards_clock = options->clock_guard ? strcmp(options->clock_guard, "on") == 0 : device->type != GML_CPU;
    bool on_graphics = options->queue && strcmp(options->queue, "graphics") == 0;
    return (gml_runner_desc){p->vulkan,
                             index,
                             on_graphics ? GML_QUEUE_GRAPHICS : GML_QUEUE_COMPUTE,
                             data_path(p, "shaders"),
                             .submission_limit_ns = options->profile ? 0 : limit_ns, /* a profiler wants it whole */
                             .iterations = options->iterations,
                             .warmup = options->warmup,
                             .guard_clock = guards_clock && !options->verify_only,
                             .verbose = options->verbose,
                             .verifies_every_batch = options->validation,
                             .verify_only = options->verify_only,
                             .profile = options->profile,
                             .allow_stray_reads = options->allow_stray_reads,
                             .stray_reads_setting = "--allow-stray-reads",
                             .counts_no_bytes = p->watch->history.count && !options->explain,
                             .explain = options->explain,
                             .explain_for = options->target,
                             .faults = p->resident->seams.faults,
                             .replace_time = p->resident->seams.replace_time};
}

/* A runner that measures the cache stays resident, so the session finds it calibrated. */
static gml_exit plan_for_device(program *p, size_t index) {
    const gml_device *device = gml_vulkan_device(p->vulkan, index);
    gml_plan_limits limits = {gml_device_comfortable_size(device), device->type == GML_CPU, device};
    if (!build_plans(p, limits))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (!gml_plan_depends_on_the_cache(&p->selection.plan, &p->options.request, limits))
        return GML_EXIT_DONE;
    limits.last_cache_bytes = gml_recall_last_cache(device);
    if (!limits.last_cache_bytes && !p->options.verify_only && !p->options.compile_only) {
        const gml_runner_desc desc = describe_runner(p, index);
        gml_runner *runner = gml_resident_runner(p->resident, &desc, &p->error);
        if (!runner)
            return fail(p, GML_EXIT_NO_DEVICE);
        limits.last_cache_bytes = gml_measure_last_cache(runner);
        if (!limits.last_cache_bytes)
            return gml_session_give_up(runner);
    }
    return build_plans(p, limits) ? GML_EXIT_DONE : fail(p, GML_EXIT_BAD_INPUT);
}

static void watch_inputs(program *p, const gml_selection *selection, const gml_device *device) {
    gml_watch_files(p->watch, gml_plan_input_files(&p->options.arena, &selection->plan, &selection->manifest, device,
                                                   GML_WITH_ABSENT_INCLUDES));
}

static bool read_run(void *context, gml_runner *runner, const gml_run *run, const gml_run_header *header,
                     gml_error *error) {
    program *p = context;
    gml_options *options = &p->options;
    const gml_run_reader next = p->command->reader;
    if (options->shader)
        gml_advise_options(run);
    if (options->watch && !gml_prints_json(&(gml_destinations){options->output}))
        gml_print_step_changes(
            gml_history_advance(&p->watch->history, &options->arena, runner, run, options->gate.threshold));
    return !next.read || next.read(next.context, runner, run, header, error);
}

static gml_exit run_experiments(program *p) {
    const gml_options *options = &p->options;
    /* Planned once without a device, so that mistakes are told at once and on any machine. */
    if (!build_plans(p, (gml_plan_limits){.largest_default_size = UINT64_MAX}))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (options->list_inputs)
        return gml_list_inputs(&p->selection.plan, &p->selection.manifest, &p->error) ? GML_EXIT_DONE
                                                                                      : fail(p, GML_EXIT_FAILED);
    if (!output_is_writable(p))
        return fail(p, GML_EXIT_FAILED);
    const volatile sig_atomic_t *interrupted =
        p->command->interrupted ? p->command->interrupted : gml_catch_interrupts();
    size_t index = 0;
    gml_resident_start_compiler(p->resident);
    p->vulkan = gml_resident_vulkan(
        p->resident,
        &(gml_vulkan_desc){options->validation, options->profile, interrupted, p->resident->seams.disguise_driver},
        &p->error);
    if (!p->vulkan || !find_device(p, &index))
        return fail(p, GML_EXIT_NO_DEVICE);
    gml_device *device = gml_vulkan_device(p->vulkan, index);
    if (p->resident->seams.weaken_device)
        p->resident->seams.weaken_device(device);
    if (!options->compile_only)
        gml_measure_subgroup_size(p->vulkan, index, data_path(p, "shaders"));
    const gml_exit planned = plan_for_device(p, index);
    if (planned != GML_EXIT_DONE)
        return planned;
    if (options->watch) {
        watch_inputs(p, &p->selection, device);
        if (options->against)
            watch_inputs(p, &p->old, device);
        gml_watch_drop_others(p->watch);
    }
    if (!p->selection.plan.case_count) {
        gml_log("error: no case is left to run; see the experiment's 'enabled', 'where' and 'slow' (--full) in the "
                "manifest");
        return GML_EXIT_FAILED;
    }
    const gml_session_desc session = {options,       describe_runner(p, index),
                                      &p->selection, options->against ? &p->old : NULL,
                                      interrupted,   p->start_ns,
                                      p->resident,   {read_run, p}};
    return options->compile_only ? gml_compile_only(&session) : gml_session_run(&session);
}

static bool load_manifest(program *p, gml_selection *selection, const char *path) {
    const char *schema = data_path(p, GML_MANIFEST_SCHEMA);
    if (p->options.shader || !p->options.setting_count)
        return gml_manifest_load(&selection->manifest, path, schema, &p->error);
    cJSON *root = gml_json_read(path, &p->error);
    if (root && !gml_tune_manifest(&p->options, root, &p->error)) {
        cJSON_Delete(root);
        return false;
    }
    return (root && gml_manifest_adopt(&selection->manifest, root, path, schema, &p->error)) ||
           GML_FAIL(&p->error, "%s: %s", path, p->error.text);
}

/* A file that is not there at the start is a slip, and nothing to wait for. */
static void begin_watch(program *p) {
    const gml_options *options = &p->options;
    const char *paths[] = {options->shader ? options->shader : options->manifest, options->against};
    p->watch->is_on |= gml_os_path_kind(paths[0]) == GML_PATH_FILE;
    p->watch->interrupted = p->command->interrupted ? p->command->interrupted : gml_catch_interrupts();
    p->resident->idle_ns = WATCH_IDLE_NS;
    gml_watch_files(p->watch, (gml_texts){paths, options->against ? 2 : 1});
}

static gml_exit run_program(program *p) {
    gml_options *options = &p->options;
    if (!gml_options_parse(options, p->command->argc, p->command->argv, &p->error))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (options->help)
        gml_options_print_help();
    else if (options->version)
        printf("gpu_memory_layout_experiments %s (commit %s, glslang %s)\n", GML_VERSION, GML_COMMIT,
               gml_shader_compiler_version().text);
    if (options->help || options->version)
        return GML_EXIT_DONE;
    if (options->worker) {
        gml_log("error: --worker takes no other option");
        return GML_EXIT_BAD_INPUT;
    }
    if (options->device_info)
        return print_devices(p);

    p->data_dir = find_data_dir(&options->arena);
    if (options->watch)
        begin_watch(p);
    if (options->shader)
        gml_resident_start_compiler(p->resident);
    if (options->shader && !gml_load_one_file(options, p->data_dir, p->watch, &p->selection.manifest))
        return GML_EXIT_BAD_INPUT;
    const char *path = options->manifest ? options->manifest : data_path(p, BUILTIN_MANIFEST);
    if ((!options->shader && !load_manifest(p, &p->selection, path)) ||
        (options->against && !load_manifest(p, &p->old, options->against)))
        return fail(p, GML_EXIT_BAD_INPUT);
    if (options->list)
        return print_experiments(p);
    gml_texts *selectors = &options->request.experiments;
    if (!selectors->count && !options->manifest && !options->shader) {
        gml_log("error: say what to run, as in --experiment 06 or --experiment all (--list and --help tell more)");
        return GML_EXIT_BAD_INPUT;
    }
    if (!selectors->count)
        *GML_APPEND(&options->arena, selectors->items, selectors->count) = "all";
    return run_experiments(p);
}

static gml_exit run_once(gml_resident *resident, const gml_command *command, gml_watch *watch) {
    program p = {gml_os_now_ns(), resident, command, watch};
    gml_exit status = run_program(&p);
    gml_resident_idle(resident);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GML_EXIT_DONE) {
        gml_log("error: cannot write to standard output");
        status = GML_EXIT_FAILED;
    }
    gml_arena_free(&p.selection.plan.arena);
    gml_arena_free(&p.old.plan.arena);
    gml_manifest_free(&p.selection.manifest);
    gml_manifest_free(&p.old.manifest);
    gml_arena_free(&p.options.arena);
    return status;
}

gml_exit gml_run_command(gml_resident *resident, const gml_command *command) {
    gml_watch watch = {0};
    gml_exit status = GML_EXIT_DONE;
    do
        status = run_once(resident, command, &watch);
    while (status != GML_EXIT_NO_DEVICE && !ferror(stdout) && gml_watch_wait(&watch));
    const bool was_interrupted = watch.is_on && *watch.interrupted;
    gml_watch_free(&watch);
    return was_interrupted ? GML_EXIT_INTERRUPTED : status;
}
