#include "run/fitting.h"

#include "run/shape_trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Data that the caches can hold may want another shape than data that they cannot. */
#define LARGE_BYTES (128 * GML_MIB)
#define MIDDLING_BUDGET_NS (100 * GML_MS)
#define LARGE_BUDGET_NS (200 * GML_MS)
#define CANNOT_RUN INFINITY

typedef struct built_candidate {
    double spills;
    uint64_t code; /* a hash of its first dispatch's, and of the files that any candidate's comes from */
} built_candidate;

static built_candidate build(const gml_shape_trials *trials, uint32_t candidate) {
    gml_trial trial;
    gml_trial_describe(&trial, trials, candidate);
    const gml_case *c = trial.c;
    built_candidate built = {c->problem.text[0] && c->problem.unsupported ? CANNOT_RUN : 0};
    for (size_t i = 0; i < c->step_count && !c->problem.text[0] && built.spills < CANNOT_RUN; i++) {
        if (!gml_runs_choice(c, i, &trials->choice))
            continue;
        gml_error error;
        const gml_dispatch_desc *dispatch = &c->steps[i].dispatch;
        gml_launch launch = {gml_kernels_get(trials->runner->context->kernels, c->point, dispatch, &error)};
        if (!launch.kernel || !gml_launch_set_grid(&launch, c->device, dispatch, &error)) {
            built.spills = error.unsupported ? CANNOT_RUN : 0; /* a mistake in it is not passed over in silence */
            break;
        }
        const gml_shader *shader = gml_kernel_shader(launch.kernel);
        built.spills = fmax(built.spills, gml_read_usage(gml_kernel_statistics(launch.kernel)).of[GML_SPILLS].value);
        built.code = built.code ? built.code : GML_HASH(gml_shader_files_key(shader, false), shader->hash);
    }
    if (candidate > 0 && !built.code) /* the case does without the kernel, or is rejected */
        built.spills = CANNOT_RUN;
    /* NVIDIA's driver counts arrays as spills, and the first candidate is what was fastest there. */
    if (candidate == 0 && c->device->vendor_id == GML_VENDOR_NVIDIA && built.spills < CANNOT_RUN)
        built.spills = 0;
    gml_trial_end(&trial);
    return built;
}

static void compile_all(const gml_shape_trials *trials) {
    for (uint32_t i = 0; i < trials->choice.count; i++) {
        gml_trial trial;
        gml_trial_describe(&trial, trials, i);
        gml_context_request_kernels(trials->runner->context, trial.c);
        gml_trial_end(&trial);
    }
    gml_kernels_compile(trials->runner->context->kernels);
}

/* The first that does not spill, or else the one that spills least. */
static uint32_t first_that_fits(const gml_shape_trials *trials, built_candidate *best) {
    uint32_t first = 0;
    *best = build(trials, 0);
    if (best->spills > 0 && best->spills < CANNOT_RUN)
        compile_all(trials);
    for (uint32_t i = 1; i < trials->choice.count && best->spills > 0; i++) {
        const built_candidate built = build(trials, i);
        if (built.spills < best->spills) {
            *best = built;
            first = i;
        }
    }
    return first;
}

static uint64_t cache_key(const gml_shape_trials *trials, uint64_t code) {
    const gml_conditions *conditions = &trials->runner->conditions;
    const gml_device *device = conditions->device;
    const uint64_t facts[] = {device->vendor_id,
                              device->device_id,
                              conditions->queue,
                              trials->choice.key,
                              code,
                              trials->choice.bytes >= LARGE_BYTES};
    uint64_t key = gml_hash(GML_HASH(GML_HASH_START, facts), device->name, strlen(device->name));
    return gml_hash(key, device->driver.text, strlen(device->driver.text));
}

static uint64_t shape_hash(uint64_t key, const gml_candidate *shape) {
    return GML_HASH(GML_HASH(key, shape->values), shape->subgroup_size);
}

/* A choice lasts, so it takes times that can be trusted: on a guarded clock, and without the validation layers. */
static bool may_time(gml_runner *runner) {
    return runner->desc.guard_clock && !runner->desc.verifies_every_batch && !runner->held_count &&
           (runner->is_calibrated || gml_runner_calibrate(runner));
}

static gml_chosen_by choose(const gml_shape_trials *trials, uint32_t *pick) {
    gml_runner *runner = trials->runner;
    const gml_open_choice *choice = &trials->choice;
    built_candidate first;
    *pick = first_that_fits(trials, &first);
    if (first.spills > 0 || !first.code || *pick + 1 == choice->count || choice->bytes < GML_LEAST_TIMED_BYTES)
        return GML_BY_ORDER;
    const uint64_t key = cache_key(trials, first.code);
    const uint64_t remembered = gml_shape_cache_find(&runner->shapes, key);
    for (uint32_t i = *pick; i < choice->count; i++)
        if (shape_hash(key, &choice->shapes[i]) == remembered && build(trials, i).spills == 0) {
            *pick = i;
            return GML_BY_EARLIER_TIMING;
        }
    if (!may_time(runner))
        return GML_BY_ORDER;
    compile_all(trials);
    uint32_t entrants = 0;
    for (uint32_t i = *pick; i < choice->count; i++)
        entrants |= (uint32_t)(build(trials, i).spills == 0) << i;
    const double budget_ns = choice->bytes >= LARGE_BYTES ? LARGE_BUDGET_NS : MIDDLING_BUDGET_NS;
    const bool has_raced = entrants != 1U << *pick && gml_race_shapes(*trials, entrants, budget_ns, pick);
    /* After a candidate has lost the device, the cache keeps later runs from trying it again. */
    gml_runner_recover(runner);
    if (has_raced)
        gml_shape_cache_add(&runner->shapes, (gml_cached_shape){key, shape_hash(key, &choice->shapes[*pick])});
    return has_raced ? GML_BY_TIMING : GML_BY_ORDER;
}

/* One pick may change the candidates of the next. */
static void fit_case(gml_runner *runner, gml_result *result) {
    for (size_t index = 0; index < GML_MAX_CHOICES && gml_runner_can_go_on(runner); index++) {
        gml_case *c = gml_runner_describe(runner, result);
        const bool is_open = index < c->choice_count;
        gml_shape_trials trials = {runner, result->planned, index};
        if (is_open)
            trials.choice = c->choices[index];
        gml_case_destroy(c);
        if (!is_open)
            return;
        uint32_t pick = 0;
        result->chosen_by[index] = choose(&trials, &pick);
        result->planned.point.picks[index] = (uint8_t)pick;
    }
}

static uint64_t largest_tuned_bytes(gml_runner *runner, gml_result *result) {
    if (result->status != GML_NOT_RUN || result->planned.point.custom || result->needs_closed_queue)
        return 0;
    memset(result->planned.point.picks, 0, sizeof result->planned.point.picks);
    gml_case *c = gml_runner_describe(runner, result);
    uint64_t bytes = 0;
    for (size_t i = 0; i < c->choice_count; i++)
        bytes = GML_MAX(bytes, GML_MAX(c->choices[i].bytes, 1));
    gml_case_destroy(c);
    return bytes;
}

/* The largest case goes first, so that it is the one on which a shared choice is timed. */
void gml_fit_kernels(gml_runner *runner, gml_result *const *results, size_t count) {
    uint64_t *bytes = gml_allocate(count + 1, sizeof *bytes);
    for (size_t i = 0; i < count && gml_runner_can_go_on(runner); i++)
        bytes[i] = largest_tuned_bytes(runner, results[i]);
    while (true) {
        size_t largest = 0;
        for (size_t i = 1; i < count; i++)
            largest = bytes[i] > bytes[largest] ? i : largest;
        if (!bytes[largest])
            break;
        bytes[largest] = 0;
        fit_case(runner, results[largest]);
    }
    free(bytes);
}
