#include "output/labels.h"
#include "output/output.h"

#include <stdio.h>
#include <stdlib.h>

/* Appends a case's axes that all at the problem share, or those that set it apart. */
static void append_axes(gml_text *text, const gml_problem *problem, const gml_result *result, bool shared) {
    const gml_params axes = result->planned.point.axes;
    for (size_t i = 0; i < axes.count; i++)
        if (gml_all_share(problem->cases, problem->count, &axes.items[i]) == shared)
            gml_text_append(text, " %s=%s", axes.items[i].name, gml_axis_label(&axes.items[i]).text);
}

static void append_case(gml_text *text, const gml_problem *problem, size_t place) {
    gml_text_append(text, "%s", problem->cases[place]->planned.variant);
    append_axes(text, problem, problem->cases[place], false);
}

static const char *why_no_winner(const gml_problem *problem) {
    size_t alike = 1;
    while (alike < problem->leaders && problem->cases[alike]->launch_key == problem->cases[0]->launch_key)
        alike++;
    if (alike == problem->leaders)
        return " tie: they have the same code, data and launch";
    return problem->lead.ci95.known ? " lead, and their difference is within the noise"
                                    : " lead, with too few samples to tell them apart";
}

static void print_problem(const gml_problem *problem) {
    gml_text line = {0};
    append_axes(&line, problem, problem->cases[0], true);
    gml_text_append(&line, ": ");
    append_case(&line, problem, 0);
    if (problem->leaders == 1)
        gml_text_append(&line, " wins, %.3fx as fast as ", problem->lead.ratio);
    else
        gml_text_append(&line, problem->leaders == 2 ? " and " : ", ");
    append_case(&line, problem, 1);
    if (problem->leaders > 2)
        gml_text_append(&line, " and %zu more", problem->leaders - 2);
    if (problem->leaders > 1)
        gml_text_append(&line, "%s", why_no_winner(problem));
    gml_make_printable(line.data);
    printf(" %s\n", line.data);
    free(line.data);
}

void gml_print_winners(const gml_run_experiment *experiment) {
    bool any = false;
    bool by_agreement = false;
    for (size_t p = 0; p < experiment->problem_count; p++) {
        const gml_problem *problem = &experiment->problems[p];
        if (problem->count < 2)
            continue;
        printf("%s", any ? "" : "\n");
        any = true;
        by_agreement |= problem->by_agreement;
        print_problem(problem);
    }
    if (by_agreement)
        printf("  " GML_AGREEMENT_NOTE "\n");
}
