/* Records steps, with the barriers that follow from what each waits for. */
#include "execute/execute.h"

bool gml_step_waits_for(const gml_step *step, gml_step_range others) {
    for (size_t i = 0; i < GML_MAX_AFTER; i++)
        if (step->order.after[i] > others.first && step->order.after[i] <= others.end)
            return true;
    return false;
}

static bool may_write(const gml_step *step, gml_slot slot) {
    if (step->kind != GML_STEP_DISPATCH || step->dispatch.foreign)
        return true;
    bool is_bound = false;
    for (size_t i = 0; i < GML_MAX_SLOTS; i++)
        is_bound |= step->dispatch.slots[i].id == slot.id;
    return is_bound;
}

/* For the barrier before `steps`. Covering indirect fetches costs an H100 about 3 us more, so a barrier does it only
   if an indirect dispatch comes before the next one, whose grid may be newer than the first `covered` steps. */
static unsigned barrier_scope(const gml_bound *bound, gml_step_range steps, size_t covered) {
    for (size_t i = steps.first; i < steps.end; i++) {
        if (gml_step_waits_for(&bound->c->steps[i], (gml_step_range){steps.first, i}))
            break;
        for (size_t j = covered; bound->launches[i].indirect.buffer && j < steps.first; j++)
            if (!covered || may_write(&bound->c->steps[j], bound->c->steps[i].dispatch.indirect))
                return bound->scope | GML_SCOPE_INDIRECT;
    }
    return bound->scope;
}

void gml_record_steps(const gml_bound *bound, gml_commands *commands, gml_step_range steps) {
    if (bound->label)
        gml_record_label(commands, bound->label);
    size_t since_barrier = steps.first;
    size_t covered = 0;
    for (size_t i = steps.first; i < steps.end; i++) {
        const gml_step *step = &bound->c->steps[i];
        if (gml_step_waits_for(step, (gml_step_range){since_barrier, i})) {
            const unsigned scope = barrier_scope(bound, (gml_step_range){i, steps.end}, covered);
            gml_record_barrier(commands, scope);
            covered = scope & GML_SCOPE_INDIRECT ? i : covered;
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
