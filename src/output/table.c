/* A run as tables for the terminal. */
#include "output/best.h"
#include "output/explanation.h"
#include "output/labels.h"
#include "output/output.h"
#include "output/rows.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_constant(const gml_run_experiment *experiment, const gml_param *axis) {
    return gml_all_share((const gml_result *const *)experiment->results, experiment->count, axis);
}

static void print_heading(const gml_run *run, const gml_run_experiment *results) {
    const gml_experiment *experiment = results->experiment;
    gml_text title = {0};
    gml_text setting = {0};
    gml_text_append(&title, "%s%s%s", experiment->id, experiment->title[0] ? ": " : "", experiment->title);
    gml_text_append(&setting, "%s", run->conditions.device->name);
    const gml_params axes = results->results[0]->planned.point.axes;
    for (size_t i = 0; i < axes.count; i++)
        if (is_constant(results, &axes.items[i]))
            gml_text_append(&setting, ", %s %s", gml_axis_heading(axes.items[i].name),
                            gml_axis_label(&axes.items[i]).text);
    gml_make_printable(title.data);
    gml_make_printable(setting.data);
    printf("\n%s\n  %s\n\n", title.data, setting.data);
    free(title.data);
    free(setting.data);
}

static void set_speedups(gml_grid *grid, size_t row, const gml_run_experiment *experiment) {
    const gml_result *result = experiment->results[row];
    const gml_result *base = result->over_baseline.base;
    const gml_speedup speedup = result->over_baseline.speedup;
    gml_label ratio = base == result ? (gml_label){"base"} : gml_label_format("%sx", gml_figure(speedup.ratio).text);
    gml_label interval =
        gml_label_format("%s..%s", gml_figure(speedup.ci95.low).text, gml_figure(speedup.ci95.high).text);
    gml_grid_set(grid, row, "speedup", base ? ratio.text : "");
    gml_grid_set(grid, row, "(95%)", base && base != result && speedup.ci95.known ? interval.text : "");
    for (size_t i = 0; i < experiment->cpu_variant_count; i++) {
        ratio = gml_label_format("%sx", gml_figure(result->over_cpu[i].speedup.ratio).text);
        gml_grid_set(grid, row, gml_label_format("over %s", experiment->cpu_variants[i]).text,
                     result->over_cpu[i].base ? ratio.text : "");
    }
}

/* A fault that repeats is spelt out once, with its count, and later rows give its number. */
static void append_reason(gml_text *text, const gml_run_experiment *experiment, size_t row, size_t *faults) {
    size_t first = 0;
    while (!gml_same_fault(experiment->results[first], experiment->results[row]))
        first++;
    size_t count = first == row ? gml_count_fault(experiment, row) : 0;
    if (count > 1) {
        faults[row] = 1;
        for (size_t i = 0; i < row; i++)
            faults[row] += faults[i] > 0;
        gml_text_append(text, "[%zu] in %zu cases: ", faults[row], count);
    }
    if (count || !faults[first]) /* the case that it repeats may itself only refer to another */
        gml_text_append(text, "%s", experiment->results[row]->reason);
    else
        gml_text_append(text, "see [%zu]", faults[first]);
}

/* Only what differs from the variant's description: a fallback, and a shape that is not the first. */
static void append_fit(gml_text *text, const gml_result *result) {
    if (result->status != GML_OK)
        return;
    if (result->fallback)
        gml_text_append(text, "%sfallback: %s", text->length ? "; " : "", result->fallback);
    for (size_t i = 0; i < result->shape_count; i++)
        if (result->shapes[i].position)
            gml_text_append(text, "%sshape %s", text->length ? "; " : "",
                            gml_candidate_label(&result->shapes[i].shape).text);
}

static void set_remarks(gml_grid *grid, size_t row, const gml_run_experiment *experiment, const gml_ceilings *ceilings,
                        size_t *faults) {
    const gml_result *result = experiment->results[row];
    gml_text stages = {0};
    gml_text flags = {0};
    for (size_t i = 0; i < result->stages_ns.count; i++)
        gml_text_append(&stages, "%s%s %s", i ? ", " : "", result->stages_ns.items[i].name,
                        gml_format_time(result->stages_ns.items[i].value.number).text);
    if (result->reason)
        append_reason(&flags, experiment, row, faults);
    gml_append_flags(&flags, result, ceilings);
    append_fit(&flags, result);
    gml_grid_column_named(grid, "stages", true);
    gml_grid_column_named(grid, "flags", true);
    gml_grid_set(grid, row, "stages", stages.data ? stages.data : "");
    gml_grid_set(grid, row, "flags", flags.data ? flags.data : "");
    free(stages.data);
    free(flags.data);
}

static void set_identity(gml_grid *grid, size_t row, const gml_run_experiment *experiment) {
    const gml_planned_case *c = &experiment->results[row]->planned;
    gml_grid_set(grid, row, "variant", c->variant);
    for (size_t i = 0; i < c->point.axes.count; i++) {
        const gml_param *axis = &c->point.axes.items[i];
        if (!is_constant(experiment, axis))
            gml_set_axis(grid, row, axis);
    }
}

static void print_cases(const gml_run *run, const gml_run_experiment *experiment, size_t rows) {
    gml_grid grid = {.rows = rows};
    size_t *faults = gml_arena_allocate(&grid.arena, rows, sizeof *faults);
    gml_grid_column_named(&grid, "variant", true);
    for (size_t row = 0; row < rows; row++)
        set_identity(&grid, row, experiment);
    for (size_t row = 0; row < rows; row++) {
        gml_set_measurements(&grid, row, experiment->results[row], &run->conditions.ceilings);
        if (experiment->results[row]->status == GML_OK)
            set_speedups(&grid, row, experiment);
    }
    for (size_t row = 0; row < rows; row++)
        set_remarks(&grid, row, experiment, &run->conditions.ceilings, faults);
    gml_grid_print(&grid);
    gml_print_winners(experiment);
}

static void print_experiment(const gml_run *run, const gml_run_experiment *experiment) {
    size_t rows = experiment->count;
    while (rows && experiment->results[rows - 1]->status == GML_NOT_RUN)
        rows--;
    if (!rows)
        return;
    print_heading(run, experiment);
    if (experiment->tuning)
        gml_print_rankings(experiment, &run->conditions.ceilings);
    else
        print_cases(run, experiment, rows);
    if (experiment->slow_points_left_out)
        printf("  --full adds the slow points.\n");
    gml_print_bounds_notes(experiment);
    gml_print_explanations(run, experiment);
}

void gml_print_run(const gml_run *run, const gml_run_header *header) {
    const gml_device *device = run->conditions.device;
    const gml_ceilings *ceilings = &run->conditions.ceilings;
    printf("%s (%s, %s), %s queue, clock guard %s\n", device->name, gml_device_type_name(device->type),
           device->driver.text, gml_queue_name(run->conditions.queue), header->clock_guard ? "on" : "off");
    printf("Ceilings: read %s, write %s, copy %s GB/s; %s GFLOP/s; last cache within %s%s\n",
           gml_figure(ceilings->rate[GML_CEILING_READ]).text, gml_figure(ceilings->rate[GML_CEILING_WRITE]).text,
           gml_figure(ceilings->rate[GML_CEILING_COPY]).text, gml_figure(ceilings->rate[GML_CEILING_FP32]).text,
           gml_format_size(ceilings->last_cache_bytes).text, ceilings->clock_unsteady ? " (clock_unsteady)" : "");
    gml_text caveats = {0};
    gml_append_caveats(&caveats, &run->conditions, "");
    printf("%s", caveats.data ? caveats.data : "");
    free(caveats.data);
    if (header->validation)
        printf("The validation layers were on, and may have slowed the cases.\n");
    for (size_t i = 0; i < run->experiment_count; i++)
        print_experiment(run, run->experiments[i]);
}
