/* A table for each experiment, with one row for all of a variant's cases that use the same pipeline. */
#include "output/labels.h"
#include "output/pipelines.h"
#include "output/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const headings[GML_USAGE_KIND_COUNT] = {"registers", "spills", "scratch", "shared", "occupancy"};

typedef struct row {
    const gml_compiled_case *first;
    const gml_pipeline_use *use;
    bool *axis_varies; /* by the first case's axes */
    size_t earlier;    /* 1 + the last row before it with the same pipeline, or 0 */
} row;

typedef struct rows {
    gml_arena arena;
    row *items;
    size_t count;
    size_t *last; /* by pipeline, as `earlier` */
} rows;

static bool is_same_row(const row *known, const gml_compiled_case *compiled, const gml_pipeline_use *use) {
    return known->use->choice == use->choice && known->use->pick == use->pick &&
           strcmp(known->first->result->planned.variant, compiled->result->planned.variant) == 0 &&
           strcmp(known->use->shader, use->shader) == 0;
}

static void add_row(rows *table, const gml_compiled_case *compiled, const gml_pipeline_use *use) {
    size_t *last = &table->last[use->pipeline->index];
    size_t found = *last;
    while (found && !is_same_row(&table->items[found - 1], compiled, use))
        found = table->items[found - 1].earlier;
    if (!found) {
        bool *varies = gml_arena_allocate(&table->arena, compiled->result->planned.point.axes.count, sizeof *varies);
        *GML_APPEND(&table->arena, table->items, table->count) = (row){compiled, use, varies, *last};
        *last = table->count;
        return;
    }
    const row *known = &table->items[found - 1];
    const gml_params axes = known->first->result->planned.point.axes;
    for (size_t i = 0; i < axes.count; i++)
        known->axis_varies[i] |= !gml_all_share((const gml_result *const *)&compiled->result, 1, &axes.items[i]);
}

static void set_identity(gml_grid *grid, size_t at, const row *each, gml_params constant_axes) {
    const gml_planned_case *planned = &each->first->result->planned;
    gml_grid_set(grid, at, "variant", planned->variant);
    for (size_t i = 0; i < planned->point.axes.count; i++)
        if (!each->axis_varies[i] && !gml_params_find(constant_axes, planned->point.axes.items[i].name))
            gml_set_axis(grid, at, &planned->point.axes.items[i]);
}

static void set_kernel(gml_grid *grid, size_t at, const gml_pipeline_use *use) {
    const gml_pipeline *pipeline = use->pipeline;
    const uint32_t *size = pipeline->workgroup;
    const char *shape = "";
    for (size_t i = 0; i < use->shape.count; i++)
        shape = gml_arena_format(&grid->arena, "%s%s%s=%.0f", shape, i ? " " : "", use->shape.items[i].name,
                                 use->shape.items[i].value.number);
    gml_grid_set(grid, at, "shader", use->shader);
    gml_grid_set(grid, at, "candidate", shape);
    const gml_label sides = size[1] * size[2] > 1 ? gml_label_format("%ux%ux%u", size[0], size[1], size[2])
                                                  : gml_label_format("%u", size[0]);
    gml_grid_set(grid, at, "workgroup", size[0] ? sides.text : "");
    gml_grid_set(grid, at, "lanes", pipeline->lanes ? gml_label_format("%u", pipeline->lanes).text : "");
    const gml_usage usage = gml_read_usage(pipeline->statistics);
    for (size_t kind = 0; kind < GML_USAGE_KIND_COUNT; kind++) {
        const gml_reported figure = usage.of[kind];
        const gml_label text = kind == GML_SCRATCH_BYTES || kind == GML_SHARED_BYTES
                                   ? gml_format_size((uint64_t)figure.value)
                                   : gml_label_format("%.0f", figure.value);
        gml_grid_set(grid, at, headings[kind], figure.meaning ? text.text : "");
    }
    gml_grid_set(grid, at, "declared", size[0] ? gml_format_size(pipeline->declared_shared_bytes).text : "");
}

static void set_remark(gml_grid *grid, size_t at, const row *each) {
    const gml_pipeline *pipeline = each->use->pipeline;
    const char *remark = "";
    if (pipeline->status != GML_OK)
        remark = gml_arena_format(&grid->arena, "%s: %s", gml_status_name(pipeline->status), pipeline->reason);
    else if (each->first->fallback)
        remark = gml_arena_format(&grid->arena, "falls back to %s", each->first->fallback);
    gml_grid_column_named(grid, "remark", true);
    gml_grid_set(grid, at, "remark", remark);
}

static void print_rows(rows *table, const gml_run_experiment *experiment) {
    gml_grid grid = {.rows = table->count};
    const gml_params axes = experiment->results[0]->planned.point.axes;
    gml_params constant_axes = {0};
    for (size_t i = 0; i < axes.count; i++)
        if (gml_all_share((const gml_result *const *)experiment->results, experiment->count, &axes.items[i]))
            *GML_APPEND(&table->arena, constant_axes.items, constant_axes.count) = axes.items[i];
    gml_grid_column_named(&grid, "variant", true);
    for (size_t i = 0; i < table->count; i++)
        set_identity(&grid, i, &table->items[i], constant_axes);
    gml_grid_column_named(&grid, "shader", true);
    gml_grid_column_named(&grid, "candidate", true);
    for (size_t i = 0; i < table->count; i++) {
        set_kernel(&grid, i, table->items[i].use);
        set_remark(&grid, i, &table->items[i]);
    }
    gml_grid_print(&grid);
}

static void print_experiment(const gml_compilation *compilation, const gml_run_experiment *experiment,
                             const gml_compiled_case *cases) {
    rows table = {0};
    table.last = gml_arena_allocate(&table.arena, compilation->pipeline_count, sizeof *table.last);
    for (const gml_compiled_case *each = cases; each < cases + experiment->count; each++)
        for (size_t i = 0; i < each->use_count; i++)
            if (each->uses[i].pipeline->status == GML_OK || each->result->status == GML_OK)
                add_row(&table, each, &each->uses[i]);
    const gml_experiment *about = experiment->experiment;
    char *title = gml_arena_format(&table.arena, "%s%s%s", about->id, about->title[0] ? ": " : "", about->title);
    gml_make_printable(title);
    printf("\n%s\n\n", title);
    print_rows(&table, experiment);
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_result *result = experiment->results[i];
        const size_t count = result->reason ? gml_count_fault(experiment, i) : 0;
        if (count)
            printf("  %s%s: %s: %s\n", gml_result_name(&table.arena, result, false),
                   count > 1 ? gml_label_format(", the first of %zu cases", count).text : "",
                   gml_status_name(result->status), result->reason);
    }
    gml_arena_free(&table.arena);
}

static void print_legend(const gml_compilation *compilation) {
    size_t built = 0;
    while (built < compilation->pipeline_count && compilation->pipelines[built]->status != GML_OK)
        built++;
    if (built == compilation->pipeline_count)
        return;
    const gml_usage usage = gml_read_usage(compilation->pipelines[built]->statistics);
    printf("\n");
    for (size_t kind = 0; kind < GML_USAGE_KIND_COUNT; kind++)
        printf("%-10s %s\n", headings[kind],
               usage.of[kind].meaning ? usage.of[kind].meaning : "not reported by this driver");
    printf("%-10s %s\n", "declared", "shared memory a workgroup, by the shader's own declarations");
}

void gml_print_pipelines(const gml_compilation *compilation) {
    const gml_run *run = &compilation->run;
    const gml_device *device = run->conditions.device;
    printf("%s (%s): compiled, and nothing was run\n", device->name, device->driver.text);
    const gml_compiled_case *cases = compilation->cases;
    for (size_t e = 0; e < run->experiment_count; cases += run->experiments[e++]->count)
        if (run->experiments[e]->count)
            print_experiment(compilation, run->experiments[e], cases);
    print_legend(compilation);
}
