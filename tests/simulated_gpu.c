/* The product on a GPU that is only a model of time. Cases are planned, bound, sliced and sampled as ever, but nothing
   is executed or verified, and the clock advances by what the model says. So it shows sizes, skips and the length of a
   run, never a speed. The environment describes the GPU; the defaults are a laptop's: GML_DISCRETE    0     1 gives it
   memory of its own GML_GB_PER_S    50    it computes 20 flops in the time of a byte GML_CACHE_MIB   8     a warm
   working set that fits is read four times as fast GML_MEMORY_MIB  2048  its budget A case takes the time of its useful
   bytes or flops, unless recorded_times.h knows what it took on a real GPU. That time is then stretched by the ratio of
   the two bandwidths, and the host's work is charged as it was recorded.

   The linker sends the product's calls of each REPLACED function here. */
#include "cli/entry.h"
#include "recorded_times.h"
#include "run/runner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPLACED(name, replacement)                                                                                    \
    __typeof__(name) real_##name __asm__("__real_" #name);                                                             \
    __typeof__(name)(replacement) __asm__("__wrap_" #name)

REPLACED(gml_os_now_ns, now);
REPLACED(gml_commands_begin, begin);
REPLACED(gml_commands_submit, submit);
REPLACED(gml_commands_run, run);
REPLACED(gml_commands_ticks, ticks);
REPLACED(gml_record_stamp, stamp);
REPLACED(gml_record_launch, launch);
REPLACED(gml_record_copy, copy);
REPLACED(gml_record_fill, fill);
REPLACED(gml_record_image_load, load_image);
REPLACED(gml_arrays_open, open_array);
REPLACED(gml_staging_probe, probe);
REPLACED(gml_staging_upload, upload);
REPLACED(gml_staging_fetch, fetch_grid);
REPLACED(gml_timer_start, start_timer);
REPLACED(gml_timer_resume, resume_timer);
REPLACED(gml_verify, verify);
REPLACED(gml_verify_again, verify_again);
REPLACED(gml_runner_admit, admit);

#define SUBMISSION_NS 50e3
#define LAUNCH_NS 5e3
#define SPIN_ROUND_NS 16
#define FLOPS_A_BYTE 20
#define HOST_SLOWDOWN 4 /* four cores, where the recording machine had 16 */

static struct {
    gml_device *device;
    double gb_per_s, cache_bytes;
    double now_ns;
    const gml_step *step; /* that is about to be recorded; NULL before the engine's own work */
    double step_ns;
    struct recording {
        const gml_commands *commands;
        double ns, stamps[GML_MAX_STAMPS];
    } recordings[256];
} gpu;

static double setting(const char *name, double otherwise) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : otherwise;
}

static void describe_device(gml_device *device) {
    gpu.device = device;
    gpu.gb_per_s = setting("GML_GB_PER_S", 50);
    gpu.cache_bytes = setting("GML_CACHE_MIB", 8) * GML_MIB;
    strcpy(device->name, "Simulated GPU"); // NOLINT(*.strcpy)
    device->type = setting("GML_DISCRETE", 0) > 0 ? GML_DISCRETE : GML_INTEGRATED;
    for (size_t i = 0; i < GML_PLACEMENT_COUNT; i++)
        device->budget_bytes[i] = (uint64_t)setting("GML_MEMORY_MIB", 2048) * GML_MIB;
    device->max_buffer_bytes = 2 * GML_GIB - 4;
    device->max_image_3d = 2048;
    device->timestamp_period_ns = 1;
    device->has_common_clock = false;
}

/* ---- Commands ---- */

double now(void) { return gpu.now_ns; }

static struct recording *recording_of(const gml_commands *commands) {
    struct recording *each = gpu.recordings;
    while (each->commands && each->commands != commands)
        if (++each == gpu.recordings + GML_COUNT(gpu.recordings))
            abort();
    each->commands = commands;
    return each;
}

void begin(gml_commands *commands, uint32_t max_stamps) {
    recording_of(commands)->ns = 0;
    real_gml_commands_begin(commands, max_stamps);
}

bool submit(gml_commands *commands, gml_error *error) {
    gpu.now_ns += SUBMISSION_NS + recording_of(commands)->ns;
    return real_gml_commands_submit(commands, error);
}

bool run(gml_commands *commands, gml_error *error) {
    return submit(commands, error) && gml_commands_wait(commands, error);
}

uint32_t stamp(gml_commands *commands) {
    const uint32_t index = real_gml_record_stamp(commands);
    recording_of(commands)->stamps[index] = recording_of(commands)->ns;
    return index;
}

uint64_t ticks(const gml_commands *commands, uint32_t from, uint32_t to) {
    return (uint64_t)(recording_of(commands)->stamps[to] - recording_of(commands)->stamps[from]);
}

/* A case's step takes its share of the case's time, and the engine's own work `own_ns`. */
static void charge(const gml_commands *commands, double own_ns) {
    recording_of(commands)->ns += LAUNCH_NS + (gpu.step ? gpu.step_ns : own_ns);
    gpu.step = NULL;
}

static double groups_of(const gml_launch *l) { return (double)l->grid[0] * l->grid[1] * l->grid[2]; }

void launch(gml_commands *commands, const gml_launch *l) {
    gml_launch whole = *l;
    if (gpu.step && !gpu.step->dispatch.indirect.id &&
        gml_launch_set_grid(&whole, gpu.device, &gpu.step->dispatch, &(gml_error){0}))
        gpu.step_ns *= groups_of(l) / fmax(groups_of(&whole), 1); /* it may be a slice */
    const bool spins = !gpu.step && l->views[0].bytes == 4 && l->push.size == 4 && !l->views[1].buffer;
    charge(commands, spins ? SPIN_ROUND_NS * (double)*(const uint32_t *)l->push.data
                           : (double)(l->views[0].bytes + l->views[1].bytes) / gpu.gb_per_s);
}

void copy(gml_commands *commands, gml_view from, gml_view to) {
    (void)to;
    charge(commands, 2 * (double)from.bytes / gpu.gb_per_s);
}

void fill(gml_commands *commands, gml_view to, uint32_t word) {
    (void)word;
    charge(commands, (double)to.bytes / gpu.gb_per_s);
}

void load_image(gml_commands *commands, gml_view view) { copy(commands, view, view); }

/* ---- The host ---- */

/* The guard reads the clock as ever, but no thread keeps it up. */
bool resume_timer(gml_timer *timer, const gml_timer_desc *desc, gml_error *error) {
    (void)error;
    timer->desc = *desc;
    return true;
}

bool start_timer(gml_timer *timer, const gml_timer_desc *desc, gml_error *error) {
    return real_gml_timer_start(timer, &(gml_timer_desc){desc->context}, error) && resume_timer(timer, desc, error);
}

bool open_array(gml_arrays *arrays, const gml_array *array, gml_array_reader *reader, gml_error *error) {
    (void)arrays, (void)array, (void)reader, (void)error;
    return true;
}

bool probe(gml_staging *staging, gml_commands *commands, gml_error *error) {
    (void)staging, (void)commands, (void)error;
    return true;
}

bool upload(gml_staging *staging, const gml_array_reader *reader, gml_view to, gml_error *error) {
    (void)staging, (void)reader, (void)error;
    gpu.now_ns += 3 * (double)to.bytes / gpu.gb_per_s;
    return true;
}

bool fetch_grid(gml_staging *staging, gml_view from, void *out, gml_error *error) {
    (void)staging, (void)from, (void)error;
    memcpy(out, (const uint32_t[]){1, 1, 1}, 3 * sizeof(uint32_t));
    return true;
}

/* ---- Cases ---- */

static double metric(const gml_case *c, const char *name) {
    const gml_value *value = gml_params_find(c->metrics, name);
    return value ? value->number : 0;
}

void admit(gml_runner *runner, gml_result *result, gml_case *c) {
    const recorded_time recorded = recorded_time_of(result, c);
    gml_metric(c, "recorded_ns", recorded.ns);
    gml_metric(c, "recorded_gb_per_s", recorded.copy_gb_per_s);
    gpu.now_ns += recorded.host_ns;
    real_gml_runner_admit(runner, result, c);
}

/* A few workgroups did not fill the recording GPU either, and what crossed its bus has none to cross here. */
static double slowdown(const gml_bound *bound) {
    const gml_case *c = bound->c;
    double groups = 0;
    for (size_t i = 0; i < c->resource_count; i++)
        if (c->resources[i].placement >= GML_HOST_COHERENT && c->resources[i].bytes >= c->point->size_bytes / 8)
            return HOST_SLOWDOWN;
    for (size_t i = 0; i < c->step_count; i++) {
        const bool has_grid = c->steps[i].kind == GML_STEP_DISPATCH && !c->steps[i].dispatch.indirect.id;
        groups = fmax(groups, has_grid ? groups_of(&bound->launches[i]) : INFINITY);
    }
    return fmin(fmax(groups / 2, 2), metric(c, "recorded_gb_per_s") / gpu.gb_per_s);
}

static double run_ns(const gml_bound *bound) {
    const gml_case *c = bound->c;
    const double recorded_ns = metric(c, "recorded_ns");
    const bool is_cached = !c->point->cold && (double)c->work.working_set_bytes <= gpu.cache_bytes;
    const double bytes = fmax((double)c->work.bytes / (is_cached ? 4 : 1), (double)c->work.flops / FLOPS_A_BYTE);
    return fmax(bytes / gpu.gb_per_s, recorded_ns > 0 ? recorded_ns * slowdown(bound) : 0);
}

static bool begin_step(const gml_case *c, const gml_step *step, bool first_run) {
    (void)first_run;
    gpu.step_ns = metric(c, "simulated_ns") / (double)c->step_count;
    gpu.step = step->kind == GML_STEP_HOST ? NULL : step;
    gpu.now_ns += gpu.step ? 0 : gpu.step_ns;
    return !gpu.step;
}

/* The device reads the outputs once, for their digests. */
bool verify_again(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                  gml_error *error) {
    (void)verifier, (void)desc, (void)verdict, (void)error;
    for (size_t i = 0; i < bound->c->resource_count; i++)
        if (gml_is_output(&bound->c->resources[i]))
            gpu.now_ns += SUBMISSION_NS + (double)bound->c->resources[i].bytes / gpu.gb_per_s;
    return true;
}

bool verify(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
            gml_error *error) {
    gml_metric(bound->c, "simulated_ns", run_ns(bound));
    bound->faults = (gml_faults){begin_step};
    verdict->check = GML_CHECK_NONE;
    const bool ok = gml_reset(bound, GML_POISON, error) && gml_run_first(bound, error) &&
                    verify_again(verifier, bound, desc, verdict, error);
    bound->in_first_run = false;
    return ok;
}

int main(int argc, char **argv) {
    setenv("GML_CACHE_DIR", "/dev/null", 0); /* one model's last cache is not remembered for the next, unless asked */
    return (int)gml_main(argc, argv, (gml_seams){.weaken_device = describe_device});
}
