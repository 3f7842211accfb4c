#include "timing/batch.h"

#include <string.h>

/* By run and range, in the case's arena. */
static const double *time_ranges(gml_timer *timer, gml_bound *bound, size_t runs, const gml_step_range *ranges,
                                 size_t count, gml_error *error) {
    double *ns = gml_arena_allocate(&bound->arena, runs * count, sizeof *ns);
    gml_batch_desc batch = {timer, bound, runs, .ranges = ranges, count, ns};
    batch.lead_in = runs > 1;
    return gml_load(bound, error) && gml_take_batch(&batch, NULL, error) ? ns : NULL;
}

bool gml_time_stages(gml_timer *timer, gml_bound *bound, size_t runs, gml_arena *arena, gml_params *stages_ns,
                     gml_error *error) {
    const gml_step *steps = bound->c->steps;
    gml_step_range *ranges = gml_arena_allocate(&bound->arena, bound->c->step_count, sizeof *ranges);
    size_t count = 0;
    for (size_t i = 0; i < bound->c->step_count; i++) {
        if (i == 0 || strcmp(steps[i].order.stage, steps[i - 1].order.stage) != 0)
            ranges[count++].first = i;
        ranges[count - 1].end = i + 1;
    }
    if (count == 1)
        return true;
    const double *ns = time_ranges(timer, bound, runs, ranges, count, error);
    if (!ns)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *stage = steps[ranges[i].first].order.stage;
        if (gml_params_find(*stages_ns, stage))
            continue;
        double *totals = gml_arena_allocate(&bound->arena, runs, sizeof *totals);
        for (size_t j = 0; j < runs * count; j++)
            if (strcmp(steps[ranges[j % count].first].order.stage, stage) == 0)
                totals[j / count] += ns[j];
        *GML_APPEND(arena, stages_ns->items, stages_ns->count) =
            (gml_param){gml_arena_format(arena, "%s", stage), {.number = gml_summarise(totals, runs).median}};
    }
    return true;
}

bool gml_time_steps(gml_timer *timer, gml_bound *bound, size_t runs, const bool *counted, double *ns,
                    gml_error *error) {
    gml_step_range *ranges = gml_arena_allocate(&bound->arena, bound->c->step_count, sizeof *ranges);
    size_t count = 0;
    for (size_t i = 0; i < bound->c->step_count; i++) {
        if (i == 0 || counted[i] != counted[i - 1])
            ranges[count++].first = i;
        ranges[count - 1].end = i + 1;
    }
    const double *parts = time_ranges(timer, bound, runs, ranges, count, error);
    if (!parts)
        return false;
    double *totals = gml_arena_allocate(&bound->arena, runs, sizeof *totals);
    for (size_t i = 0; i < runs * count; i++)
        totals[i / count] += counted[ranges[i % count].first] ? parts[i] : 0;
    *ns = gml_summarise(totals, runs).median;
    return true;
}
