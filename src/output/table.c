/* A run as tables for the terminal. */
#include "output/grid.h"
#include "output/run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Three significant digits, or all of the whole part. */
static gml_label figure(double value) {
    int decimals = value > 0 ? 2 - (int)floor(log10(value)) : 0;
    return gml_label_format("%.*f", GML_MAX(decimals, 0), value);
}

gml_label gml_axis_label(const gml_param *axis) {
    return gml_is_size_name(axis->name) ? gml_format_size((uint64_t)axis->value.number) : gml_value_label(axis->value);
}

static const char *axis_heading(const char *name) { return strcmp(name, "size_bytes") == 0 ? "size" : name; }

static bool is_constant(const gml_run *run, const gml_planned_experiment *planned, const gml_param *axis) {
    for (size_t i = 0; i < planned->case_count; i++) {
        const gml_value *value = gml_params_find(run->plan->cases[planned->first_case + i].point.axes, axis->name);
        if (!value || !gml_value_equals(*value, axis->value))
            return false;
    }
    return true;
}

static void print_heading(const gml_run *run, const gml_planned_experiment *planned) {
    const gml_experiment *experiment = planned->experiment;
    gml_text title = {0};
    gml_text setting = {0};
    gml_text_append(&title, "%s%s%s", experiment->id, experiment->title[0] ? ": " : "", experiment->title);
    gml_text_append(&setting, "%s", run->device->name);
    const gml_params axes = run->plan->cases[planned->first_case].point.axes;
    for (size_t i = 0; i < axes.count; i++)
        if (is_constant(run, planned, &axes.items[i]))
            gml_text_append(&setting, ", %s %s", axis_heading(axes.items[i].name), gml_axis_label(&axes.items[i]).text);
    gml_make_printable(title.data);
    gml_make_printable(setting.data);
    printf("\n%s\n  %s\n\n", title.data, setting.data);
    free(title.data);
    free(setting.data);
}

static void set_rates(gml_grid *grid, size_t row, const gml_result *result, const gml_ceilings *ceilings,
                      const char *unit) {
    const gml_work_desc *work = &result->work;
    double ns = result->time.median;
    gml_grid_set(grid, row, "GB/s", work->bytes ? figure((double)work->bytes / ns).text : "");
    gml_grid_set(grid, row, "GFLOP/s", work->flops ? figure((double)work->flops / ns).text : "");
    if (unit && work->items)
        gml_grid_set(grid, row, gml_label_format("M%s/s", unit).text, figure(1e3 * (double)work->items / ns).text);
    double share = gml_result_ceiling_share(result, ceilings);
    gml_grid_set(grid, row, "ceiling",
                 share > 0 ? gml_label_format("%.*f%%", share < 0.1 ? 2 : 0, 100 * share).text : "");
}

static void set_speedups(gml_grid *grid, size_t row, const gml_run *run, const gml_planned_experiment *planned) {
    size_t index = planned->first_case + row;
    gml_speedup speedup = {0};
    bool is_baseline = false;
    bool known = gml_run_speedup(run, planned, index, &speedup, &is_baseline);
    gml_label ratio = is_baseline ? (gml_label){"base"} : gml_label_format("%sx", figure(speedup.ratio).text);
    gml_label interval = gml_label_format("%s..%s", figure(speedup.ci95.low).text, figure(speedup.ci95.high).text);
    gml_grid_set(grid, row, "speedup", known ? ratio.text : "");
    gml_grid_set(grid, row, "(95%)", known && !is_baseline && speedup.ci95.known ? interval.text : "");
    const char *names[GML_MAX_CPU_VARIANTS];
    size_t count = gml_run_cpu_variants(run, planned, names);
    for (size_t i = 0; i < count; i++) {
        known = gml_run_speedup_over(run, planned, index, names[i], &speedup);
        gml_grid_set(grid, row, gml_label_format("over %s", names[i]).text,
                     known ? gml_label_format("%sx", figure(speedup.ratio).text).text : "");
    }
}

static void set_remarks(gml_grid *grid, size_t row, const gml_result *result, const gml_ceilings *ceilings) {
    gml_text stages = {0};
    gml_text flags = {0};
    for (size_t i = 0; i < result->stages_ns.count; i++)
        gml_text_append(&stages, "%s%s %s", i ? ", " : "", result->stages_ns.items[i].name,
                        gml_format_time(result->stages_ns.items[i].value.number).text);
    if (result->reason)
        gml_text_append(&flags, "%s", result->reason);
    else if (result->host_timer)
        gml_text_append(&flags, "host_timer");
    for (gml_flag flag = 0; flag < GML_FLAG_COUNT; flag++)
        if (gml_result_has_flag(result, ceilings, flag))
            gml_text_append(&flags, "%s%s", flags.length ? " " : "", gml_flag_name(flag));
    gml_grid_column_named(grid, "stages", true);
    gml_grid_column_named(grid, "flags", true);
    gml_grid_set(grid, row, "stages", stages.data ? stages.data : "");
    gml_grid_set(grid, row, "flags", flags.data ? flags.data : "");
    free(stages.data);
    free(flags.data);
}

static void set_identity(gml_grid *grid, size_t row, const gml_run *run, const gml_planned_experiment *planned) {
    const gml_planned_case *c = &run->plan->cases[planned->first_case + row];
    gml_grid_set(grid, row, "variant", c->variant);
    for (size_t i = 0; i < c->point.axes.count; i++) {
        const gml_param *axis = &c->point.axes.items[i];
        /* The space keeps an axis apart from a column of the same name. */
        if (!is_constant(run, planned, axis))
            gml_grid_set(grid, row, gml_label_format(" %s", axis_heading(axis->name)).text, gml_axis_label(axis).text);
    }
}

static void set_measurements(gml_grid *grid, size_t row, const gml_run *run, const gml_planned_experiment *planned) {
    const gml_result *result = &run->results[planned->first_case + row];
    gml_grid_set(grid, row, "check",
                 result->status == GML_OK ? gml_check_name(result->check) : gml_status_name(result->status));
    if (result->status != GML_OK)
        return;
    gml_grid_set(grid, row, "median", gml_format_time(result->time.median).text);
    gml_grid_set(grid, row, "p95", gml_format_time(result->time.p95).text);
    gml_grid_set(grid, row, "interval",
                 result->time.ci95.known
                     ? gml_label_format("+-%.2f%%", 100 * gml_relative_half_width(result->time)).text
                     : "n/a");
    set_rates(grid, row, result, &run->ceilings, gml_json_text(planned->experiment->entry, "unit"));
    set_speedups(grid, row, run, planned);
}

static void print_experiment(const gml_run *run, const gml_planned_experiment *planned) {
    const gml_result *results = run->results + planned->first_case;
    size_t rows = planned->case_count;
    while (rows && results[rows - 1].status == GML_NOT_RUN)
        rows--;
    if (!rows)
        return;
    print_heading(run, planned);
    gml_grid grid = {.rows = rows};
    gml_grid_column_named(&grid, "variant", true);
    for (size_t row = 0; row < rows; row++)
        set_identity(&grid, row, run, planned);
    for (size_t row = 0; row < rows; row++)
        set_measurements(&grid, row, run, planned);
    for (size_t row = 0; row < rows; row++)
        set_remarks(&grid, row, &results[row], &run->ceilings);
    gml_grid_print(&grid);
    if (planned->experiment->is_custom)
        gml_run_print_winners(run, planned);
    if (planned->slow_points_left_out)
        printf("  --full adds the slow points.\n");
}

void gml_run_print_tables(const gml_run *run) {
    const gml_ceilings *ceilings = &run->ceilings;
    printf("%s (%s, %s), %s queue, clock guard %s\n", run->device->name, gml_device_type_name(run->device->type),
           run->device->driver.text, gml_queue_name(run->settings.queue), run->settings.clock_guard ? "on" : "off");
    printf("Ceilings: read %s, write %s, copy %s GB/s; %s GFLOP/s; last cache within %s%s\n",
           figure(ceilings->rate[GML_CEILING_READ]).text, figure(ceilings->rate[GML_CEILING_WRITE]).text,
           figure(ceilings->rate[GML_CEILING_COPY]).text, figure(ceilings->rate[GML_CEILING_FP32]).text,
           gml_format_size(ceilings->last_cache_bytes).text, ceilings->clock_unsteady ? " (clock_unsteady)" : "");
    if (run->device->type == GML_CPU)
        printf(GML_CPU_DEVICE_NOTE "\n");
    if (run->shared_device)
        printf(GML_SHARED_DEVICE_NOTE "\n");
    if (run->settings.validation)
        printf("The validation layers were on, and may have slowed the cases.\n");
    for (size_t i = 0; i < run->plan->experiment_count; i++)
        print_experiment(run, &run->plan->experiments[i]);
}
