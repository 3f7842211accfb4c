#include "run/against.h"

#include "run/fitting.h"
#include <math.h>
#include <string.h>

#define CASE_BUDGET_NS (100 * GML_MS)
/* Where nothing guards the speed, or too few samples were allowed for an interval, it takes twice the time. */
#define MARGIN_OF_DOUBT 1.0

const char *gml_change_name(gml_change_kind kind) {
    static const char *const names[] = {"same",    "faster", "slower", "unclear", "costlier", "wrong",
                                        "changed", "broken", "fixed",  "not run", "appeared", "vanished"};
    return names[kind];
}

static gml_run_experiment *find_experiment(const gml_run *run, const char *id) {
    for (size_t e = 0; e < run->experiment_count; e++)
        if (strcmp(run->experiments[e]->experiment->id, id) == 0)
            return run->experiments[e];
    return NULL;
}

/* The search starts at `hint`, where the case stands unless the manifest has changed. */
static gml_result *find_case(const gml_run_experiment *experiment, const gml_result *like, size_t hint) {
    for (size_t i = 0; experiment && i < experiment->count; i++) {
        gml_result *result = experiment->results[(hint + i) % experiment->count];
        if (gml_is_same_case(&result->planned, &like->planned))
            return result;
    }
    return NULL;
}

gml_change_kind gml_judge_times(gml_change *change, const gml_conditions *conditions, double threshold) {
    const gml_result *after = change->after;
    const gml_speedup ratio = change->time_ratio;
    double margin = fmax(threshold, after->depends_on_host ? 2 * after->least_half_width : 0);
    if (conditions->device->type == GML_CPU || conditions->shared_device || !ratio.ci95.known) {
        margin = fmax(threshold, MARGIN_OF_DOUBT);
        change->note = ratio.ci95.known ? NULL : "no interval: it takes 6 samples";
    }
    const gml_interval interval = ratio.ci95.known ? ratio.ci95 : (gml_interval){false, ratio.ratio, ratio.ratio};
    if (ratio.ratio > 1 + margin && (interval.low > 1 || ratio.ratio > 1 + 2 * MARGIN_OF_DOUBT))
        return GML_SLOWER;
    if (ratio.ratio < 1 / (1 + margin) && interval.high < 1)
        return GML_FASTER;
    bool is_within = interval.low >= 1 / (1 + threshold) && interval.high <= 1 + threshold;
    return interval.known && is_within ? GML_SAME : GML_UNCLEAR;
}

/* NULL if the old version, or the new one's own `expect`, vouches for the outputs. */
static const char *why_unchecked(const gml_result *before, const gml_result *after) {
    const gml_answer *answer = &after->verdict.answer;
    size_t expected = 0;
    for (size_t i = 0; i < answer->data.output_count; i++)
        expected += answer->keys[i].expect != 0;
    if (expected == answer->data.output_count)
        return NULL;
    if (after->reference != before)
        return "its inputs or the sizes of its outputs changed, so the old outputs cannot check it";
    return after->verdict.differs && before->verdict.repeatable ? "an output that is not checked changed or is gone"
                                                                : NULL;
}

static void judge_costs(gml_arena *arena, gml_change *change) {
    gml_error why;
    if (!change->before->explanation || !change->after->explanation ||
        gml_explanation_is_no_worse(change->after->explanation, change->before->explanation, &why))
        return;
    change->kind = change->kind == GML_SLOWER ? GML_SLOWER : GML_COSTLIER;
    change->note = gml_arena_format(arena, "%s", why.text);
}

static gml_change judge(gml_arena *arena, const gml_result *before, const gml_result *after,
                        const gml_conditions *conditions, const gml_against_desc *desc) {
    gml_change change = {before, after, .note = after->reason};
    const bool ran_before = before && before->status == GML_OK;
    if (after->status == GML_FAILED) {
        change.kind = GML_WRONG;
    } else if (after->status != GML_OK) {
        change.kind = ran_before && after->status == GML_SKIPPED ? GML_BROKEN : GML_NEVER_RAN;
    } else if (!ran_before) {
        change.kind = before ? GML_FIXED : GML_APPEARED;
    } else {
        change.time_ratio =
            gml_speedup_over((gml_timing){&after->samples, after->time}, (gml_timing){&before->samples, before->time});
        change.kind = gml_judge_times(&change, conditions, desc->threshold);
        const char *doubt = why_unchecked(before, after);
        change.note = doubt ? doubt : change.note;
        if (doubt && change.kind != GML_SLOWER && !desc->accept_changed_outputs)
            change.kind = GML_CHANGED;
        judge_costs(arena, &change);
    }
    return change;
}

/* Gives whether any case is left, since it needs a queue that is closed. */
static bool measure_pairs(gml_runner *runner, gml_run *run, gml_run_experiment *experiment, gml_run_experiment *old) {
    bool any_left = false;
    runner->wants_robust = gml_runner_allows_stray_reads(runner, experiment->experiment) ||
                           (old && gml_runner_allows_stray_reads(runner, old->experiment));
    if (old)
        gml_runner_compile(runner, old->results, old->count);
    gml_runner_compile(runner, experiment->results, experiment->count);
    if (old)
        gml_fit_kernels(runner, old->results, old->count);
    gml_fit_kernels(runner, experiment->results, experiment->count);
    for (size_t i = 0; i < experiment->count; i++) {
        gml_result *before = find_case(old, experiment->results[i], i);
        if (before)
            gml_measure_case(runner, old, before, NULL);
        gml_measure_case(runner, experiment, experiment->results[i],
                         before && before->status == GML_OK ? before : NULL);
        any_left |= experiment->results[i]->needs_closed_queue;
    }
    gml_runner_finish(runner);
    runner->wants_robust = false;
    experiment->finished = !any_left && gml_runner_can_go_on(runner);
    gml_conclude(runner, run, experiment);
    return any_left;
}

static bool measure_unfinished(gml_runner *runner, gml_run *run, const gml_run *old) {
    bool any_left = false;
    for (size_t e = 0; e < run->experiment_count && gml_runner_can_go_on(runner); e++)
        if (!run->experiments[e]->finished)
            any_left |= measure_pairs(runner, run, run->experiments[e],
                                      find_experiment(old, run->experiments[e]->experiment->id));
    return any_left;
}

static void list_changes(gml_run *run, const gml_run *old, gml_changes *changes) {
    for (size_t e = 0; e < run->experiment_count; e++) {
        const gml_run_experiment *experiment = run->experiments[e];
        const gml_run_experiment *before = find_experiment(old, experiment->experiment->id);
        for (size_t i = 0; i < experiment->count; i++)
            *GML_APPEND(&run->arena, changes->items, changes->count) =
                judge(&run->arena, find_case(before, experiment->results[i], i), experiment->results[i],
                      &run->conditions, &changes->desc);
    }
    for (size_t e = 0; e < old->experiment_count; e++) {
        const gml_run_experiment *before = old->experiments[e];
        for (size_t i = 0; i < before->count; i++)
            if (!find_case(find_experiment(run, before->experiment->id), before->results[i], i))
                *GML_APPEND(&run->arena, changes->items, changes->count) =
                    (gml_change){before->results[i], .kind = GML_VANISHED};
    }
}

void gml_measure_against(gml_runner *runner, gml_run *run, gml_run *old, const gml_against_desc *desc) {
    for (size_t e = 0; e < old->experiment_count; e++)
        for (size_t i = 0; i < old->experiments[e]->count; i++)
            old->experiments[e]->results[i]->of_old_version = true;
    runner->stopping = gml_thorough_stopping(runner->desc.iterations, CASE_BUDGET_NS);
    if (measure_unfinished(runner, run, old) && gml_runner_can_go_on(runner) && gml_runner_reopen(runner, true))
        measure_unfinished(runner, run, old);
    run->conditions = runner->conditions;

    gml_changes *changes = gml_arena_allocate(&run->arena, 1, sizeof *changes);
    *changes = (gml_changes){*desc, .passed = gml_run_is_complete(run) && gml_run_count(run, GML_OK)};
    list_changes(run, old, changes);
    for (size_t i = 0; i < changes->count; i++) {
        gml_change_kind kind = changes->items[i].kind;
        if (kind == GML_SLOWER || kind == GML_COSTLIER || kind == GML_WRONG || kind == GML_CHANGED ||
            kind == GML_BROKEN || (kind == GML_VANISHED && !desc->accept_vanished))
            changes->passed = false;
    }
    run->changes = changes;
}
