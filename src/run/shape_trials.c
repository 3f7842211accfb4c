#include "run/shape_trials.h"

#include "base/os.h"

#include <math.h>

#define CLEAR_WIN 1.03 /* in every round of the final */
#define FINAL_ROUNDS 3
#define BATCH_NS (0.5 * GML_MS)
#define MOST_RUNS_A_BATCH 5
#define RUNS_TO_ENTER 4 /* about what poisoning, verifying and timing a candidate take */

void gml_trial_describe(gml_trial *trial, const gml_shape_trials *trials, uint32_t candidate) {
    *trial = (gml_trial){trials->planned.point};
    trial->point.picks[trials->index] = (uint8_t)candidate;
    trial->c = gml_context_describe(trials->runner->context, &trial->point, trials->planned.describe);
}

void gml_trial_end(gml_trial *trial) {
    gml_release(trial->bound);
    if (trial->c)
        gml_case_destroy(trial->c);
    *trial = (gml_trial){0};
}

typedef struct race {
    gml_shape_trials trials;
    gml_trial entrants[GML_MAX_CANDIDATES];
    double left_ns;
    double batch_ns; /* by the host's clock, of the last batch */
} race;

static double as_seen(const race *r, const gml_trial *trial, double ns) {
    const gml_runner_desc *desc = &r->trials.runner->desc;
    return desc->replace_time ? desc->replace_time(GML_TIMED_TRIAL, trial->c, ns) : ns;
}

static double charge(race *r, const gml_trial *trial, double start_ns) {
    const double ns = as_seen(r, trial, gml_os_now_ns() - start_ns);
    r->left_ns -= ns;
    return ns;
}

/* To enter it, and for a round of the final. */
static bool has_time_for_another(const race *r) { return r->left_ns >= (RUNS_TO_ENTER + 2) * r->batch_ns; }

/* A workload's own kernel may shift work to its later dispatches. Those after a shared piece have nothing to do with
   it, and would hide a win. */
static bool take_time(race *r, gml_trial *trial) {
    const double start_ns = gml_os_now_ns();
    const gml_open_choice *choice = &r->trials.choice;
    const gml_case *c = trial->c;
    bool *counted = gml_arena_allocate(&trial->bound->arena, c->step_count, sizeof *counted);
    for (size_t i = choice->first_step; i < c->step_count; i++)
        counted[i] = choice->is_shared ? gml_runs_choice(c, i, choice) : c->steps[i].kind == GML_STEP_DISPATCH;
    size_t runs = (size_t)fmax(1, fmin(BATCH_NS / trial->bound->first_run_ns, MOST_RUNS_A_BATCH));
    bool ok = gml_time_steps(&r->trials.runner->timer, trial->bound, runs, counted, &trial->ns, &(gml_error){0});
    r->batch_ns = charge(r, trial, start_ns);
    return ok;
}

/* The first one's verification is not charged: it is mostly the making of inputs and a reference, which the case needs
 * anyway. */
static bool enter(race *r, uint32_t candidate, bool is_first) {
    gml_runner *runner = r->trials.runner;
    gml_trial *trial = &r->entrants[candidate];
    const double start_ns = gml_os_now_ns();
    gml_verdict verdict = {0};
    gml_error error = {0};
    gml_trial_describe(trial, &r->trials, candidate);
    trial->bound = gml_bind(runner->context, trial->c, &error);
    if (trial->bound)
        trial->bound->faults = runner->desc.faults;
    bool ok = trial->bound && gml_verify(&runner->verifier, trial->bound, &(gml_verify_desc){0}, &verdict, &error);
    if (!is_first)
        charge(r, trial, start_ns);
    if (!ok && !is_first && !error.unsupported && gml_gpu_may_go_on(runner->gpu, &(gml_error){0}))
        gml_log("warning: %s is not used with %s: %s", r->trials.choice.shader,
                gml_candidate_label(&r->trials.choice.shapes[candidate]).text, error.text);
    if (ok && is_first)
        r->batch_ns = as_seen(r, trial, trial->bound->first_run_ns);
    const bool is_timed = !is_first || has_time_for_another(r);
    ok = ok && verdict.check != GML_CHECK_NONE && (!is_timed || take_time(r, trial));
    if (ok && is_timed && runner->desc.verbose)
        gml_log("  %s with %s: %s", r->trials.choice.shader,
                gml_candidate_label(&r->trials.choice.shapes[candidate]).text, gml_format_time(trial->ns).text);
    gml_arena_free(&verdict.arena);
    if (!ok)
        gml_trial_end(trial);
    return ok;
}

/* A slow device is filled by less data. Gives whether the case has the same choice at a smaller size. */
static bool shrink(gml_shape_trials *trials, uint32_t candidate, double factor) {
    bool shrunk = false;
    gml_shape_trials smaller = *trials;
    for (int halvings = 0; ldexp(1, halvings) < factor; halvings++) {
        gml_trial trial;
        smaller.planned.point.size_bytes /= 2;
        gml_trial_describe(&trial, &smaller, candidate);
        const gml_open_choice *choice = trials->index < trial.c->choice_count ? &trial.c->choices[trials->index] : NULL;
        const bool serves = !trial.c->problem.text[0] && choice && choice->key == trials->choice.key &&
                            choice->bytes < trials->choice.bytes && choice->bytes >= GML_LEAST_TIMED_BYTES;
        if (serves) {
            smaller.choice = *choice;
            *trials = smaller;
            shrunk = true;
        }
        gml_trial_end(&trial);
        if (!serves)
            break;
    }
    return shrunk;
}

/* The fastest of several looks too good, so it must win again, on fresh samples in changing order. */
static bool wins_final(race *r, gml_trial *challenger, gml_trial *holder) {
    for (int round = 0; round < FINAL_ROUNDS && (!round || r->left_ns > 2 * r->batch_ns); round++)
        if (!take_time(r, round % 2 ? holder : challenger) || !take_time(r, round % 2 ? challenger : holder) ||
            CLEAR_WIN * challenger->ns > holder->ns)
            return false;
    return true;
}

bool gml_race_shapes(gml_shape_trials trials, uint32_t entrants, double budget_ns, uint32_t *winner) {
    race r = {trials, .left_ns = budget_ns};
    gml_trial *holder = &r.entrants[*winner];
    bool ok = enter(&r, *winner, true);
    const double needed_ns = r.batch_ns * (RUNS_TO_ENTER * (gml_count_bits(entrants) - 1) + 2 * FINAL_ROUNDS);
    if (ok && shrink(&r.trials, *winner, needed_ns / fmax(r.left_ns, 1))) {
        gml_trial_end(holder);
        ok = enter(&r, *winner, true);
    }
    gml_trial *leader = holder;
    bool is_contested = false;
    for (uint32_t i = 0; ok && i < trials.choice.count && gml_runner_can_go_on(trials.runner); i++) {
        if (i == *winner || !(entrants >> i & 1) || !has_time_for_another(&r))
            continue;
        is_contested = true;
        if (!enter(&r, i, false))
            continue;
        gml_trial *loser = r.entrants[i].ns < leader->ns ? leader : &r.entrants[i];
        leader = loser == leader ? &r.entrants[i] : leader;
        if (loser != holder)
            gml_trial_end(loser);
    }
    if (leader != holder && gml_runner_can_go_on(trials.runner) && wins_final(&r, leader, holder))
        *winner = (uint32_t)(leader - r.entrants);
    if (trials.runner->desc.verbose)
        gml_log("  choosing took %s", gml_format_time(budget_ns - r.left_ns).text);
    gml_trial_end(leader);
    gml_trial_end(holder);
    return is_contested && gml_gpu_may_go_on(trials.runner->gpu, &(gml_error){0});
}
