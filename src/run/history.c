#include "run/history.h"

#include <stdlib.h>
#include <string.h>

#define MOST_REMEMBERED 4096

typedef struct gml_last_time {
    gml_arena arena;
    const char *name;
    gml_samples samples; /* without any, since only the clocks are needed */
    gml_summary time;
    uint64_t digest;
    gml_answer answer;
} last_time;

static uint64_t digest_of(const gml_verdict *verdict) {
    uint64_t digest = GML_HASH_START;
    for (size_t i = 0; i < verdict->digest_count; i++)
        digest = GML_HASH(digest, verdict->digests[i].digest);
    return digest;
}

static last_time remember(const gml_result *result) {
    const gml_answer *answer = &result->verdict.answer;
    last_time kept = {.samples = {.timer_step_ns = result->samples.timer_step_ns, .clocks = result->samples.clocks},
                      .time = result->time,
                      .digest = digest_of(&result->verdict)};
    kept.name = gml_result_name(&kept.arena, result, true);
    kept.answer = gml_answer_create(&kept.arena, &answer->data);
    kept.answer.keys = gml_arena_copy(&kept.arena, answer->keys, answer->data.output_count * sizeof *answer->keys);
    kept.answer.key = answer->key;
    return kept;
}

static gml_outputs_change compare_outputs(gml_arrays *store, const last_time *old, const last_time *now) {
    if (!gml_same_inputs_and_sizes(&old->answer.data, &now->answer.data))
        return GML_OUTPUTS_INCOMPARABLE;
    if (old->digest == now->digest)
        return GML_OUTPUTS_SAME;
    if (!now->answer.data.output_count || !gml_answer_is_stored(store, &old->answer) ||
        !gml_answer_is_stored(store, &now->answer))
        return GML_OUTPUTS_OTHER_BITS;
    return gml_answers_agree(store, &now->answer, &old->answer) ? GML_OUTPUTS_CLOSE : GML_OUTPUTS_CHANGED;
}

static last_time *find(const gml_history *history, const char *name) {
    for (size_t i = 0; i < history->count; i++)
        if (strcmp(history->cases[i].name, name) == 0)
            return &history->cases[i];
    return NULL;
}

static last_time *add_place(gml_history *history) {
    if (history->count == MOST_REMEMBERED) {
        gml_arena_free(&history->cases->arena);
        memmove(history->cases, history->cases + 1, --history->count * sizeof *history->cases);
    }
    history->cases = gml_reallocate(history->cases, (history->count + 1) * sizeof *history->cases);
    return memset(&history->cases[history->count++], 0, sizeof *history->cases);
}

gml_step_changes gml_history_advance(gml_history *history, gml_arena *arena, gml_runner *runner, const gml_run *run,
                                     double threshold) {
    gml_step_changes changes = {0};
    for (size_t e = 0; e < run->experiment_count && gml_runner_can_go_on(runner); e++)
        for (size_t i = 0; i < run->experiments[e]->count; i++) {
            const gml_result *result = run->experiments[e]->results[i];
            if (result->status != GML_OK || !result->samples.count)
                continue;
            const last_time now = remember(result);
            last_time *old = find(history, now.name);
            if (old) {
                gml_step_change *step = GML_APPEND(arena, changes.items, changes.count);
                *step = (gml_step_change){
                    {.after = result}, old->time.median, compare_outputs(&runner->context->arrays, old, &now)};
                step->change.time_ratio =
                    gml_speedup_over((gml_timing){&now.samples, now.time}, (gml_timing){&old->samples, old->time});
                step->change.kind = gml_judge_times(&step->change, &run->conditions, threshold);
            }
            old = old ? old : add_place(history);
            gml_arena_free(&old->arena);
            *old = now;
        }
    return changes;
}

void gml_history_free(gml_history *history) {
    for (size_t i = 0; i < history->count; i++)
        gml_arena_free(&history->cases[i].arena);
    free(history->cases);
}
