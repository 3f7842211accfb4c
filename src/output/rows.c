#include "output/rows.h"

#include "output/labels.h"

#include <math.h>
#include <string.h>

const char *gml_axis_heading(const char *name) { return strcmp(name, "size_bytes") == 0 ? "size" : name; }

/* The space keeps an axis apart from a column of the same name. */
void gml_set_axis(gml_grid *grid, size_t row, const gml_param *axis) {
    gml_grid_set(grid, row, gml_label_format(" %s", gml_axis_heading(axis->name)).text, gml_axis_label(axis).text);
}

static bool hides(const cJSON *entry, const char *quantity) {
    GML_EACH (hidden, gml_json(gml_json(entry, "table"), "hide"))
        if (strcmp(hidden->valuestring, quantity) == 0)
            return true;
    return false;
}

static gml_label studied_label(const gml_result *result, const char *name) {
    const gml_value *metric = gml_params_find(result->metrics, name);
    if (strcmp(name, "ns_per_item") == 0 && result->work.items) {
        const double ns = result->time.median / (double)result->work.items;
        return ns < 10 ? gml_label_format("%s ns", gml_figure(ns).text) : gml_format_time(ns);
    }
    if (strcmp(name, "flops_per_byte") == 0 && result->work.bytes)
        return gml_figure((double)result->work.flops / (double)result->work.bytes);
    if (strcmp(name, "registers") == 0 && gml_result_registers(result) > 0)
        return gml_label_format("%.0f", gml_result_registers(result));
    if (!metric || !isfinite(metric->number))
        return (gml_label){""};
    if (gml_is_size_name(name))
        return gml_format_size((uint64_t)metric->number);
    return metric->number == floor(metric->number) ? gml_label_format("%.0f", metric->number)
                                                   : gml_figure(metric->number);
}

/* The spaces keep a heading apart from an axis or a column of the same name. */
static void set_studied(gml_grid *grid, size_t row, const gml_result *result) {
    GML_EACH (column, gml_json(gml_json(result->experiment->entry, "table"), "show"))
        gml_grid_set(grid, row, gml_label_format("  %s", column->valuestring).text,
                     studied_label(result, column->string).text);
}

static void set_rates(gml_grid *grid, size_t row, const gml_result *result, const gml_ceilings *ceilings) {
    const cJSON *entry = result->experiment->entry;
    const gml_work_desc *work = &result->work;
    const char *unit = gml_json_text(entry, "unit");
    const double ns = result->time.median;
    const double share = gml_result_ceiling_share(result, ceilings);
    const bool shows_share = gml_result_ceiling_binds(result, ceilings) && !hides(entry, "ceiling_share");
    gml_grid_set(grid, row, "GB/s",
                 work->bytes && !hides(entry, "gb_per_s") ? gml_figure((double)work->bytes / ns).text : "");
    gml_grid_set(grid, row, "GFLOP/s",
                 work->flops && !hides(entry, "gflop_per_s") ? gml_figure((double)work->flops / ns).text : "");
    if (unit && work->items && !hides(entry, "items_per_s"))
        gml_grid_set(grid, row, gml_label_format("M%s/s", unit).text, gml_figure(1e3 * (double)work->items / ns).text);
    gml_grid_set(grid, row, "ceiling",
                 shows_share ? gml_label_format("%.*f%%", share < 0.1 ? 2 : 0, 100 * share).text : "");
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
    set_studied(grid, row, result);
    gml_grid_set(grid, row, "median", gml_format_time(result->time.median).text);
    gml_grid_set(grid, row, "p95", gml_format_time(result->time.p95).text);
    gml_grid_set(grid, row, "interval",
                 result->time.ci95.known
                     ? gml_label_format("+-%.2f%%", 100 * gml_relative_half_width(result->time)).text
                     : "n/a");
    set_rates(grid, row, result, ceilings);
}

void gml_append_flags(gml_text *text, const gml_result *result, const gml_ceilings *ceilings) {
    if (result->status == GML_OK && result->samples.host_timer)
        gml_text_append(text, "%shost_timer", text->length ? " " : "");
    for (gml_flag flag = 0; flag < GML_FLAG_COUNT; flag++)
        if (gml_result_has_flag(result, ceilings, flag))
            gml_text_append(text, "%s%s", text->length ? " " : "", gml_flag_name(flag));
}
