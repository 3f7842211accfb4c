/* What changed against an old version, for the terminal or for a CI job's summary. */
#include "output/grid.h"
#include "output/labels.h"
#include "output/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gml_label time_of(const gml_result *result) {
    return result && result->status == GML_OK ? gml_format_time(result->time.median) : (gml_label){""};
}

static void set_change(gml_grid *grid, size_t row, const gml_change *change) {
    const gml_speedup ratio = change->time_ratio;
    gml_label percent = gml_label_format("%+.1f%%", 100 * (ratio.ratio - 1));
    gml_label interval =
        gml_label_format("%+.1f%% to %+.1f%%", 100 * (ratio.ci95.low - 1), 100 * (ratio.ci95.high - 1));
    gml_grid_set(grid, row, "case",
                 gml_result_name(&grid->arena, change->after ? change->after : change->before, true));
    gml_grid_set(grid, row, "verdict", gml_change_name(change->kind));
    gml_grid_set(grid, row, "old", time_of(change->before).text);
    gml_grid_set(grid, row, "new", time_of(change->after).text);
    gml_grid_set(grid, row, "time", ratio.ratio > 0 ? percent.text : "");
    gml_grid_set(grid, row, "95% interval", ratio.ci95.known ? interval.text : "");
    gml_grid_column_named(grid, "note", true);
    gml_grid_set(grid, row, "note", change->note ? change->note : "");
}

static void append_summary(gml_text *text, const gml_changes *changes, const char *before) {
    size_t counts[GML_CHANGE_KIND_COUNT] = {0};
    for (size_t i = 0; i < changes->count; i++)
        counts[changes->items[i].kind]++;
    gml_text_append(text, "%s%s at a threshold of %g%%", before, changes->passed ? "Passed" : "Failed",
                    100 * changes->desc.threshold);
    const char *separator = ": ";
    for (gml_change_kind kind = 0; kind < GML_CHANGE_KIND_COUNT; kind++)
        if (counts[kind]) {
            gml_text_append(text, "%s%zu %s", separator, counts[kind], gml_change_name(kind));
            separator = ", ";
        }
    gml_text_append(text, ".\n");
}

void gml_print_changes(const gml_run *run, bool as_markdown) {
    const gml_changes *changes = run->changes;
    const char *bullet = as_markdown ? "- " : "";
    gml_grid grid = {.rows = changes->count, .as_markdown = as_markdown};
    gml_grid_column_named(&grid, "case", true);
    gml_grid_column_named(&grid, "verdict", true);
    for (size_t row = 0; row < changes->count; row++)
        set_change(&grid, row, &changes->items[row]);
    printf("Against the old version, on %s\n\n", gml_grid_text(&grid, run->conditions.device->name));
    gml_grid_print(&grid);
    gml_text remarks = {0};
    gml_append_caveats(&remarks, &run->conditions, bullet);
    append_summary(&remarks, changes, bullet);
    printf("\n%s", remarks.data);
    free(remarks.data);
}

void gml_print_step_changes(gml_step_changes changes) {
    enum { MOST_ROWS = 12 }; /* of more, only the three fastest at each problem are shown */
    static const char *const outputs[] = {[GML_OUTPUTS_SAME] = "same bits",
                                          [GML_OUTPUTS_CLOSE] = "within tolerance",
                                          [GML_OUTPUTS_CHANGED] = "CHANGED",
                                          [GML_OUTPUTS_OTHER_BITS] = "other bits",
                                          [GML_OUTPUTS_INCOMPARABLE] = "other inputs or sizes"};
    if (!changes.count)
        return;
    gml_grid grid = {.rows = changes.count};
    gml_grid_column_named(&grid, "case", true);
    gml_grid_column_named(&grid, "outputs", true);
    gml_grid_column_named(&grid, "verdict", true);
    for (size_t row = 0; row < changes.count; row++) {
        const gml_step_change *step = &changes.items[row];
        if (changes.count > MOST_ROWS && step->change.after->rank > 3)
            continue;
        set_change(&grid, row, &step->change);
        const gml_result *after = step->change.after;
        if (strcmp(after->experiment->id, after->planned.variant) == 0) /* as for one file */
            gml_grid_set(&grid, row, "case", gml_result_name(&grid.arena, after, false));
        gml_grid_set(&grid, row, "old", gml_format_time(step->old_ns).text);
        gml_grid_set(&grid, row, "outputs", outputs[step->outputs]);
    }
    printf("\nAgainst the last version:\n");
    gml_grid_print(&grid);
}
