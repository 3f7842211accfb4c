#include "timing/batch.h"

#include <string.h>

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
    double *ns = gml_arena_allocate(&bound->arena, runs * count, sizeof *ns);
    gml_batch_desc batch = {timer, bound, runs, .ranges = ranges, count, ns};
    batch.lead_in = runs > 1;
    if (!gml_load(bound, error) || !gml_take_batch(&batch, NULL, error))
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
