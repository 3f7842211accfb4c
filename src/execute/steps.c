/* Records steps, with the barriers that follow from what each waits for. */
#include "execute/execute.h"

bool gml_step_waits_for(const gml_step *step, gml_step_range others) {
    for (size_t i = 0; i < GML_MAX_AFTER; i++)
        if (step->order.after[i] > others.first && step->order.after[i] <= others.end)
            return true;
    return false;
}

/* For the barrier before `steps`. Covering indirect fetches costs an H100 about 3 us more, so a barrier does it only
   if an indirect dispatch comes before the next one. */
static unsigned barrier_scope(const gml_bound *bound, gml_step_range steps) {
    for (size_t i = steps.first; i < steps.end; i++) {
        if (gml_step_waits_for(&bound->c->steps[i], (gml_step_range){steps.first, i}))
            break;
        if (bound->launches[i].indirect.buffer)
            return bound->scope | GML_SCOPE_INDIRECT;
    }
    return bound->scope;
}

void gml_record_steps(const gml_bound *bound, gml_commands *commands, gml_step_range steps) {
    if (bound->label)
        gml_record_label(commands, bound->label);
    size_t since_barrier = steps.first;
    for (size_t i = steps.first; i < steps.end; i++) {
        const gml_step *step = &bound->c->steps[i];
        if (gml_step_waits_for(step, (gml_step_range){since_barrier, i})) {
            gml_record_barrier(commands, barrier_scope(bound, (gml_step_range){i, steps.end}));
            since_barrier = i;
        }
        if (gml_drops_step(bound, step))
            continue;
        if (step->kind == GML_STEP_DISPATCH)
            gml_record_launch(commands, &bound->launches[i]);
        else if (step->transfer.from.id)
            gml_record_copy(commands, gml_bound_view(bound, step->transfer.from),
                            gml_bound_view(bound, step->transfer.to));
        else
            gml_record_fill(commands, gml_bound_view(bound, step->transfer.to), step->transfer.word);
    }
    if (bound->label)
        gml_record_label(commands, NULL);
}
