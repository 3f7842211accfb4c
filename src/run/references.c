/* Which case a user's case is checked against, and which cases have the same answer.

   Cases at one point of the shared axes must agree, so the first of them that is right is the reference for the rest.
   References at different points that turn out to agree share an answer; the others are separate problems. */
#include "run/run.h"

static bool is_baseline_of(const gml_result *base, const gml_result *result) {
    return base != result && !base->planned.yardstick &&
           gml_is_baseline_of(result->experiment, &base->planned, &result->planned);
}

static bool has_same_inputs(const gml_result *other, const gml_case *c) {
    return other->status == GML_OK && !other->planned.yardstick &&
           gml_same_inputs_and_sizes(&c->user, &other->verdict.answer.data);
}

static gml_result *reference_behind(gml_result *result) {
    return result->reference && result->reference->answer_of == result->answer_of ? result->reference : result;
}

bool gml_needs_a_reference(const gml_case *c) {
    for (size_t i = 0; i < c->user.output_count; i++) {
        bool has_expect = false;
        for (uint32_t f = 0; f < c->user.outputs[i].layout.field_count; f++)
            has_expect |= c->user.outputs[i].expect[f] != NULL;
        if (!has_expect && !c->user.outputs[i].unchecked)
            return true;
    }
    return false;
}

/* Fails if the case has baselines, needs one, and none of them has run. */
static bool choose_reference(const gml_run_experiment *experiment, gml_result *result, const gml_case *c,
                             gml_error *error) {
    gml_result *neighbour = NULL;
    gml_result *with_other_inputs = NULL;
    const gml_result *stopped = NULL;
    bool has_baseline = false;
    for (size_t i = 0; i < experiment->count; i++) {
        gml_result *other = experiment->results[i];
        bool is_baseline = other->status != GML_NOT_RUN && is_baseline_of(other, result);
        if (is_baseline && has_same_inputs(other, c)) {
            result->reference = reference_behind(other);
            return true;
        }
        if (!neighbour && other->answer_of && gml_at_same_point(&other->planned, &result->planned) &&
            has_same_inputs(other, c))
            neighbour = reference_behind(other);
        has_baseline |= is_baseline && other->status == GML_OK;
        if (is_baseline && other->status != GML_OK && !stopped)
            stopped = other;
        /* Within a variant, other inputs are another problem. Another variant may hold them in another form. */
        if (is_baseline && other->status == GML_OK && other->planned.variant != result->planned.variant &&
            !with_other_inputs)
            with_other_inputs = other;
    }
    if (!gml_needs_a_reference(c)) {
        result->reference = neighbour;
        return true;
    }
    if (stopped && !has_baseline && !gml_is_a_baseline(result->experiment, &result->planned)) {
        gml_error_set(error, stopped->status == GML_SKIPPED, "it cannot be checked without the baseline: %s",
                      stopped->reason);
        return false;
    }
    result->reference = neighbour ? neighbour : with_other_inputs;
    return true;
}

static bool does_the_same_work(const gml_result *a, const gml_result *b) {
    return a->planned.variant != b->planned.variant ||
           (a->work.items == b->work.items && a->work.bytes == b->work.bytes && a->work.flops == b->work.flops);
}

static const gml_result *find_same_answer(gml_runner *runner, const gml_run_experiment *experiment,
                                          const gml_result *result) {
    const gml_verdict *verdict = &result->verdict;
    const gml_result *reference = result->reference;
    if (reference && !verdict->differs && reference->experiment == result->experiment &&
        gml_same_inputs_and_sizes(&verdict->answer.data, &reference->verdict.answer.data) &&
        (gml_at_same_point(&reference->planned, &result->planned) || does_the_same_work(reference, result)))
        return reference->answer_of;
    if (verdict->differs && verdict->check == GML_CHECK_NONE)
        return NULL;
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_result *other = experiment->results[i];
        if (other->answer_of == other && does_the_same_work(other, result) &&
            gml_answers_agree(&runner->context->arrays, &verdict->answer, &other->verdict.answer))
            return other;
    }
    return result;
}

void gml_measure_case(gml_runner *runner, gml_run_experiment *experiment, gml_result *result, gml_result *reference) {
    if (result->status != GML_NOT_RUN || result->needs_closed_queue)
        return;
    gml_runner_suit(runner, result->experiment);
    if (!gml_runner_can_go_on(runner))
        return;
    gml_case *c = gml_runner_describe(runner, result);
    const bool is_users = c->user.output_count && !c->problem.text[0];
    const bool must_agree = is_users && !result->planned.yardstick;
    gml_error error;
    if (reference && gml_same_inputs_and_sizes(&c->user, &reference->verdict.answer.data))
        result->reference = is_users ? reference : NULL;
    if (must_agree && !result->reference && !gml_is_a_baseline(result->experiment, &result->planned))
        for (size_t i = 0; i < experiment->count; i++)
            if (experiment->results[i]->status == GML_NOT_RUN && is_baseline_of(experiment->results[i], result))
                gml_measure_case(runner, experiment, experiment->results[i], NULL);
    if (must_agree && !result->reference && !choose_reference(experiment, result, c, &error))
        gml_runner_refuse(runner, result, c, &error);
    else
        gml_runner_admit(runner, result, c);
    if (must_agree && result->status == GML_OK)
        result->answer_of = find_same_answer(runner, experiment, result);
}
