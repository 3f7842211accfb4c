/* Records steps, with the barriers that follow from what each waits for. */
#include "measure/trial.h"

bool gml_step_waits_for(const gml_step *step, gml_step_range others) {
    for (size_t i = 0; i < GML_MAX_AFTER; i++)
        if (step->order.after[i] > others.first && step->order.after[i] <= others.end)
            return true;
    return false;
}

bool gml_trial_drops(const gml_trial *trial, const gml_step *step) {
    return trial->seams.drops_step && trial->seams.drops_step(trial->c, step, trial->first_run);
}

/* For the barrier before `steps`. Covering indirect fetches costs an H100 about 3 us more, so a barrier does it only
   if an indirect dispatch comes before the next one. */
static unsigned barrier_scope(const gml_trial *trial, gml_step_range steps) {
    for (size_t i = steps.first; i < steps.end; i++) {
        if (gml_step_waits_for(&trial->c->steps[i], (gml_step_range){steps.first, i}))
            break;
        if (trial->launches[i].indirect.buffer)
            return trial->scope | GML_SCOPE_INDIRECT;
    }
    return trial->scope;
}

void gml_trial_record_steps(const gml_trial *trial, gml_commands *commands, gml_step_range steps) {
    if (trial->sampling.label)
        gml_record_label(commands, trial->sampling.label);
    size_t since_barrier = steps.first;
    for (size_t i = steps.first; i < steps.end; i++) {
        const gml_step *step = &trial->c->steps[i];
        if (gml_step_waits_for(step, (gml_step_range){since_barrier, i})) {
            gml_record_barrier(commands, barrier_scope(trial, (gml_step_range){i, steps.end}));
            since_barrier = i;
        }
        if (gml_trial_drops(trial, step))
            continue;
        if (step->kind == GML_STEP_DISPATCH)
            gml_record_launch(commands, &trial->launches[i]);
        else if (step->transfer.from.id)
            gml_record_copy(commands, gml_trial_view(trial, step->transfer.from),
                            gml_trial_view(trial, step->transfer.to));
        else
            gml_record_fill(commands, gml_trial_view(trial, step->transfer.to), step->transfer.word);
    }
    if (trial->sampling.label)
        gml_record_label(commands, NULL);
}
