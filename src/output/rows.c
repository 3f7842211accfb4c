#include "output/rows.h"

#include "output/labels.h"

#include <string.h>

const char *gml_axis_heading(const char *name) { return strcmp(name, "size_bytes") == 0 ? "size" : name; }

/* The space keeps an axis apart from a column of the same name. */
void gml_set_axis(gml_grid *grid, size_t row, const gml_param *axis) {
    gml_grid_set(grid, row, gml_label_format(" %s", gml_axis_heading(axis->name)).text, gml_axis_label(axis).text);
}

static void set_rates(gml_grid *grid, size_t row, const gml_result *result, const gml_ceilings *ceilings,
                      const char *unit) {
    const gml_work_desc *work = &result->work;
    double ns = result->time.median;
    gml_grid_set(grid, row, "GB/s", work->bytes ? gml_figure((double)work->bytes / ns).text : "");
    gml_grid_set(grid, row, "GFLOP/s", work->flops ? gml_figure((double)work->flops / ns).text : "");
    if (unit && work->items)
        gml_grid_set(grid, row, gml_label_format("M%s/s", unit).text, gml_figure(1e3 * (double)work->items / ns).text);
    double share = gml_result_ceiling_share(result, ceilings);
    gml_grid_set(grid, row, "ceiling",
                 share > 0 ? gml_label_format("%.*f%%", share < 0.1 ? 2 : 0, 100 * share).text : "");
}

static const char *check_word(const gml_result *result) {
    if (result->status != GML_OK)
        return gml_status_name(result->status);
    if (result->verdict.check == GML_CHECK_NONE && result->verdict.differs)
        return "differs";
    return result->verdict.check == GML_CHECK_BASELINE ? "agrees" : gml_check_name(result->verdict.check);
}

void gml_set_measurements(gml_grid *grid, size_t row, const gml_result *result, const gml_ceilings *ceilings) {
    const gml_check check = result->verdict.check;
    bool has_error = result->status == GML_OK && (check == GML_CHECK_BASELINE || check == GML_CHECK_TOLERANCE);
    gml_grid_set(grid, row, "check", check_word(result));
    gml_grid_set(
        grid, row, "largest error",
        has_error && result->experiment->is_custom ? gml_label_format("%.2g", result->verdict.largest_error).text : "");
    if (result->status != GML_OK)
        return;
    gml_grid_set(grid, row, "median", gml_format_time(result->time.median).text);
    gml_grid_set(grid, row, "p95", gml_format_time(result->time.p95).text);
    gml_grid_set(grid, row, "interval",
                 result->time.ci95.known
                     ? gml_label_format("+-%.2f%%", 100 * gml_relative_half_width(result->time)).text
                     : "n/a");
    set_rates(grid, row, result, ceilings, gml_json_text(result->experiment->entry, "unit"));
}

void gml_append_flags(gml_text *text, const gml_result *result, const gml_ceilings *ceilings) {
    if (result->status == GML_OK && result->samples.host_timer)
        gml_text_append(text, "%shost_timer", text->length ? " " : "");
    for (gml_flag flag = 0; flag < GML_FLAG_COUNT; flag++)
        if (gml_result_has_flag(result, ceilings, flag))
            gml_text_append(text, "%s%s", text->length ? " " : "", gml_flag_name(flag));
}
