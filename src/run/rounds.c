/* The cases that a runner holds: admitting them, sampling them in rounds, and releasing them. */
#include "base/os.h"
#include "run/explaining.h"
#include "run/facts.h"

#include <math.h>
#include <string.h>

#define MOST_HELD 512
#define SLOW_SAMPLE_NS (20 * GML_MS) /* such a case's stages are timed once */

typedef struct checking {
    gml_runner *runner;
    gml_result *result;
} checking;

static void pass_output_on(void *context, const gml_user_output *output, const gml_records *records) {
    const checking *job = context;
    const gml_listener *listener = &job->runner->desc.listener;
    listener->output_is_read(listener->context, job->result, output, records);
}

bool gml_runner_recall(gml_runner *runner, gml_result *reference, gml_error *error) {
    if (gml_answer_is_stored(&runner->context->arrays, &reference->verdict.answer))
        return true;
    gml_verdict fresh = {0};
    gml_case *c = gml_runner_describe(runner, reference);
    gml_bound *bound = gml_bind(runner->context, c, error);
    bool ok =
        bound && gml_verify(&runner->verifier, bound, &(gml_verify_desc){.allows_stray_reads = true}, &fresh, error);
    if (ok) {
        gml_answer *answer = &reference->verdict.answer;
        memcpy(answer->keys, fresh.answer.keys, answer->data.output_count * sizeof *answer->keys);
        answer->key = fresh.answer.key;
    }
    gml_arena_free(&fresh.arena);
    gml_release(bound);
    gml_case_destroy(c);
    return ok;
}

static bool verify(gml_runner *runner, gml_held_case held, gml_error *error) {
    gml_result *reference = held.result->reference;
    gml_verify_desc desc = {.keeps_answer = held.result->of_old_version, .context = &(checking){runner, held.result}};
    held.result->robust_access = runner->is_robust;
    desc.allows_stray_reads = gml_runner_allows_stray_reads(runner, held.result->experiment);
    desc.stray_reads_setting = runner->desc.stray_reads_setting;
    if (runner->desc.listener.output_is_read)
        desc.on_output = pass_output_on;
    if (reference) {
        desc.reference = &reference->verdict.answer;
        desc.reference_name = reference->of_old_version && !held.result->of_old_version
                                  ? "the old version"
                                  : gml_result_name(&held.bound->arena, reference, false);
    }
    return (held.bound->in_first_run ? gml_verify : gml_verify_again)(&runner->verifier, held.bound, &desc,
                                                                      &held.result->verdict, error);
}

/* Ends a piece of work on a case. An interrupt leaves the case as it was. */
static bool account(gml_runner *runner, gml_result *result, const char *phase, double start_ns, bool ok,
                    gml_error *error) {
    double ns = gml_os_now_ns() - start_ns;
    result->elapsed_ns += ns;
    if (gml_vulkan_take_validation_error(runner->desc.vulkan, error))
        ok = false;
    if (!ok && gml_gpu_may_go_on(runner->gpu, &(gml_error){0}) && !runner->failure.text[0])
        gml_result_stop(result, error);
    if (phase && runner->desc.verbose)
        gml_log("  %-14s %s%s", phase, gml_format_time(ns).text, ok ? "" : ", and stopped");
    runner->conditions.shared_device |= gml_os_another_is_present(runner->presence);
    runner->conditions.clock_drop = fmax(runner->conditions.clock_drop, runner->timer.guard.drop);
    return ok;
}

static void end_case(gml_runner *runner, gml_result *result, gml_case *c) {
    if (result->status == GML_OK && !result->samples.count && !runner->desc.verify_only)
        result->status = GML_NOT_RUN;
    gml_note_case(result, c);
    gml_case_destroy(c);
    if (runner->desc.listener.case_ends && result->status != GML_NOT_RUN)
        runner->desc.listener.case_ends(runner->desc.listener.context, result);
}

static void release_held(gml_runner *runner, size_t index) {
    const gml_held_case held = runner->held[index];
    gml_case *c = held.bound->c;
    memmove(&runner->held[index], &runner->held[index + 1], (--runner->held_count - index) * sizeof held);
    gml_release(held.bound);
    end_case(runner, held.result, c);
}

static void release_stopped(gml_runner *runner) {
    for (size_t i = runner->held_count; i-- > 0;)
        if (runner->held[i].result->status != GML_OK)
            release_held(runner, i);
}

/* A case's first batch ends with a run from poisoned outputs, which is verified. So its time stands however the run
   ends. False if the case wanted no batch. */
static bool take_batch(gml_runner *runner, gml_held_case held) {
    gml_samples *samples = &held.result->samples;
    const double start_ns = gml_os_now_ns();
    const bool is_first = !samples->count;
    gml_error error = {0};
    size_t count =
        gml_next_batch_size(runner->stopping, samples, held.bound->first_run_ns, held.result->least_half_width);
    if (!count || held.result->status != GML_OK || !gml_runner_can_go_on(runner))
        return false;
    const bool is_verified = is_first || runner->desc.verifies_every_batch;
    gml_result *reference = is_verified ? held.result->reference : NULL;
    bool ok = (!reference || gml_runner_recall(runner, reference, &error)) &&
              gml_warm_up(&runner->timer, held.bound, is_first ? runner->desc.warmup : 0, samples, &error) &&
              gml_sample(&runner->timer, held.bound, count, runner->round, is_verified, samples, &error) &&
              (!is_verified || verify(runner, held, &error));
    if (account(runner, held.result, is_first ? "first batch" : NULL, start_ns, ok, &error))
        gml_note_time(held.result, held.bound->c);
    else if (is_first)
        gml_samples_clear(samples);
    return true;
}

static void take_first_batches(gml_runner *runner) {
    if (!runner->is_calibrated && !(gml_runner_can_go_on(runner) && gml_runner_calibrate(runner)))
        return;
    for (size_t i = 0; i < runner->held_count; i++)
        if (!runner->held[i].result->samples.count)
            take_batch(runner, runner->held[i]);
    release_stopped(runner);
}

/* Raising the clock takes a while, in which the host can verify cases, if they leave room for the ceilings' own. */
static bool may_wait_for_the_clock(const gml_runner *runner, const gml_case *next) {
    uint64_t bytes = 0;
    for (size_t i = 0; i <= runner->held_count; i++) {
        const gml_case *c = i < runner->held_count ? runner->held[i].bound->c : next;
        for (size_t r = 0; r < c->resource_count; r++)
            bytes += c->resources[r].bytes;
    }
    return !runner->is_calibrated && !runner->desc.verify_only &&
           gml_keep_alive_is_loading(runner->context->keep_alive) &&
           bytes < gml_device_usable_bytes(runner->context->device) / 4;
}

static gml_bound *bind(gml_runner *runner, gml_result *result, gml_case *c, gml_error *error) {
    runner->context->memory.ran_short = false;
    gml_bound *bound = NULL;
    if (!result->reference || c->problem.text[0] || gml_runner_recall(runner, result->reference, error))
        bound = gml_bind(runner->context, c, error);
    if (!bound && runner->context->memory.ran_short && runner->held_count) {
        gml_runner_finish(runner);
        return bind(runner, result, c, error);
    }
    if (bound) {
        bound->faults = runner->desc.faults;
        bound->label = runner->desc.profile ? gml_result_name(&bound->arena, result, true) : NULL;
    }
    return bound;
}

static void begin_case(const gml_runner *runner, gml_result *result, const gml_case *c) {
    if (runner->desc.listener.case_begins)
        runner->desc.listener.case_begins(runner->desc.listener.context, result);
    result->verdict.check = gml_described_check(c);
    result->samples.host_timer = !runner->context->trusts_stamps;
}

void gml_runner_refuse(gml_runner *runner, gml_result *result, gml_case *c, const gml_error *why) {
    begin_case(runner, result, c);
    gml_result_stop(result, why);
    end_case(runner, result, c);
}

void gml_runner_admit(gml_runner *runner, gml_result *result, gml_case *c) {
    gml_error error = {0};
    bool waits = may_wait_for_the_clock(runner, c);
    if (waits && !runner->held_count)
        gml_verify_ceilings(&runner->verifier);
    if (runner->held_count == MOST_HELD)
        gml_runner_finish(runner);
    if (!waits && !runner->desc.verify_only)
        take_first_batches(runner);
    if (!gml_runner_can_go_on(runner)) {
        gml_case_destroy(c);
        return;
    }
    begin_case(runner, result, c);
    double start_ns = gml_os_now_ns();
    gml_held_case held = {result, bind(runner, result, c, &error)};
    bool ok = account(runner, result, "bind", start_ns, held.bound != NULL, &error);
    start_ns = gml_os_now_ns();
    ok = ok && held.bound && account(runner, result, "verify", start_ns, verify(runner, held, &error), &error);
    start_ns = gml_os_now_ns();
    if (ok && c->work.is_traced && !runner->desc.verify_only && !runner->desc.counts_no_bytes)
        ok = account(runner, result, "count bytes", start_ns, gml_trace_work(held, &error), &error);
    if (ok) {
        result->status = GML_OK;
        gml_note_dispatches(result, held.bound);
        gml_note_case(result, c);
    }
    if (result->verdict.is_wrong && runner->desc.explain) /* a race may be why */
        gml_explain_case(runner, held, &error);
    if (result->status != GML_OK || runner->desc.verify_only) {
        gml_release(held.bound);
        end_case(runner, result, c);
        return;
    }
    runner->held = gml_reallocate(runner->held, (runner->held_count + 1) * sizeof held);
    runner->held[runner->held_count++] = held;
    if (!waits)
        take_first_batches(runner);
}

/* Rounds go back and forth, so that a drift favours no case, and neighbours still find their inputs in place. */
bool gml_runner_take_round(gml_runner *runner) {
    bool any = false;
    take_first_batches(runner);
    runner->round++;
    gml_begin_round(&runner->timer);
    for (size_t i = 0; i < runner->held_count; i++)
        any |= take_batch(runner, runner->held[runner->round % 2 ? runner->held_count - 1 - i : i]);
    gml_end_round(&runner->timer);
    release_stopped(runner);
    return any;
}

static void time_stages(gml_runner *runner, gml_held_case held) {
    gml_result *result = held.result;
    const double start_ns = gml_os_now_ns();
    gml_error error = {0};
    size_t runs = runner->desc.iterations == 1 || result->time.median > SLOW_SAMPLE_NS ? 1 : 3;
    if (gml_runner_can_go_on(runner))
        account(runner, result, NULL, start_ns,
                gml_time_stages(&runner->timer, held.bound, runs, &result->arena, &result->stages_ns, &error), &error);
}

/* The copies compute the same up to rounding, so their outputs say nothing of whether the case repeats its bits. Nor
   do wrong ones overturn its own checks: lavapipe, for one, ends a copy's long loops sooner. */
static bool verify_traced_run(gml_runner *runner, gml_held_case held, gml_error *error) {
    gml_result *result = held.result;
    const bool repeatable = result->verdict.repeatable;
    const bool ok = verify(runner, held, error);
    const bool is_wrong = result->verdict.is_wrong;
    result->verdict.repeatable = repeatable;
    result->verdict.is_wrong = false;
    if (is_wrong)
        gml_explanation_discard_counts(&result->arena, result->explanation, error->text);
    return ok || is_wrong;
}

static void explain(gml_runner *runner, gml_held_case held) {
    const double start_ns = gml_os_now_ns();
    gml_result *result = held.result;
    gml_error error = {0};
    if (!runner->desc.explain || result->status != GML_OK || !result->samples.count || !gml_runner_can_go_on(runner))
        return;
    const bool ok = (!result->reference || gml_runner_recall(runner, result->reference, &error)) &&
                    gml_explain_case(runner, held, &error) &&
                    (!result->explanation->has_run || verify_traced_run(runner, held, &error));
    account(runner, result, "explain", start_ns, ok, &error);
}

void gml_runner_release(gml_runner *runner, const gml_result *result) {
    for (size_t i = 0; i < runner->held_count; i++)
        if (runner->held[i].result == result)
            release_held(runner, i);
}

void gml_runner_finish(gml_runner *runner) {
    const gml_listener *listener = &runner->desc.listener;
    if (!runner->desc.verify_only)
        take_first_batches(runner);
    for (size_t number = 2; runner->held_count; number++) {
        if (listener->round_begins)
            listener->round_begins(listener->context, number);
        if (!gml_runner_take_round(runner))
            break;
    }
    while (runner->held_count) {
        time_stages(runner, runner->held[0]);
        explain(runner, runner->held[0]);
        release_held(runner, 0);
    }
    runner->round += runner->round % 2; /* the next first batches are taken in order, so they must be an even round */
}
