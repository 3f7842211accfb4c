/* Which of a user's variants is fastest at each problem. */
#include "output/run.h"

#include <stdio.h>
#include <stdlib.h>

static bool same_outputs(const gml_result *a, const gml_result *b) {
    bool same = a->output_count == b->output_count && a->work.items == b->work.items && a->work.bytes == b->work.bytes;
    for (size_t i = 0; same && i < a->output_count; i++)
        same = a->outputs[i].digest == b->outputs[i].digest;
    return same;
}

/* An axis may change the problem or only the way to solve it, and only the outputs tell which. */
static bool compete(const gml_run *run, size_t a, size_t b) {
    const gml_planned_case *cases = run->plan->cases;
    return run->results[a].status == GML_OK && run->results[b].status == GML_OK &&
           cases[a].point.cold == cases[b].point.cold &&
           (gml_is_twin_in(cases[a].variant, &cases[a], &cases[b]) || same_outputs(&run->results[a], &run->results[b]));
}

typedef struct contest {
    const gml_run *run;
    size_t *members;
    size_t count;
} contest;

/* Appends a case's axes that all in the contest share, or those that set it apart. */
static void append_axes(gml_text *text, const contest *group, size_t index, bool shared) {
    const gml_params axes = group->run->plan->cases[index].point.axes;
    for (size_t i = 0; i < axes.count; i++) {
        bool same = true;
        for (size_t j = 0; j < group->count; j++) {
            const gml_value *value =
                gml_params_find(group->run->plan->cases[group->members[j]].point.axes, axes.items[i].name);
            same &= value && gml_value_equals(*value, axes.items[i].value);
        }
        if (same == shared)
            gml_text_append(text, " %s=%s", axes.items[i].name, gml_axis_label(&axes.items[i]).text);
    }
}

static void append_case(gml_text *text, const contest *group, size_t index) {
    gml_text_append(text, "%s", group->run->plan->cases[index].variant);
    append_axes(text, group, index, false);
}

static size_t fastest_but(const contest *group, size_t excluded) {
    size_t best = SIZE_MAX;
    const gml_result *results = group->run->results;
    for (size_t i = 0; i < group->count; i++) {
        size_t index = group->members[i];
        if (index != excluded && (best == SIZE_MAX || results[index].time.median < results[best].time.median))
            best = index;
    }
    return best;
}

static void print_verdict(const contest *group) {
    size_t first = fastest_but(group, SIZE_MAX);
    size_t second = fastest_but(group, first);
    gml_timing winner = gml_result_timing(&group->run->results[first]);
    gml_timing runner_up = gml_result_timing(&group->run->results[second]);
    runner_up.items = winner.items;
    gml_speedup lead = gml_speedup_over(runner_up, winner);
    bool clear = lead.ci95.known && lead.ci95.low > 1;
    gml_text line = {0};
    append_axes(&line, group, first, true);
    gml_text_append(&line, ": ");
    append_case(&line, group, first);
    if (clear)
        gml_text_append(&line, " wins, %.3fx as fast as ", lead.ratio);
    else
        gml_text_append(&line, " and ");
    append_case(&line, group, second);
    if (!clear)
        gml_text_append(&line, lead.ci95.known ? " lead, and their difference is within the noise"
                                               : " lead, with too few samples to tell them apart");
    gml_make_printable(line.data);
    printf(" %s\n", line.data);
    free(line.data);
}

void gml_run_print_winners(const gml_run *run, const gml_planned_experiment *planned) {
    bool *placed = gml_allocate(planned->case_count, sizeof *placed);
    contest group = {run, gml_allocate(planned->case_count, sizeof(size_t))};
    bool any = false;
    for (size_t start = 0; start < planned->case_count; start++) {
        if (placed[start])
            continue;
        placed[start] = true;
        group.members[0] = planned->first_case + start;
        group.count = 1;
        for (size_t known = 0; known < group.count; known++)
            for (size_t i = start; i < planned->case_count; i++)
                if (!placed[i] && compete(run, group.members[known], planned->first_case + i)) {
                    placed[i] = true;
                    group.members[group.count++] = planned->first_case + i;
                }
        if (group.count < 2)
            continue;
        printf("%s", any ? "" : "\n");
        any = true;
        print_verdict(&group);
    }
    free(group.members);
    free(placed);
}
