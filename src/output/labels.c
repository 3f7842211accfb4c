#include "output/labels.h"

#include "output/output.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

gml_label gml_figure(double value) {
    int decimals = value > 0 ? 2 - (int)floor(log10(value)) : 0;
    return gml_label_format("%.*f", GML_MAX(decimals, 0), value);
}

gml_label gml_axis_label(const gml_param *axis) {
    return gml_is_size_name(axis->name) ? gml_format_size((uint64_t)axis->value.number) : gml_value_label(axis->value);
}

bool gml_all_share(const gml_result *const *results, size_t count, const gml_param *axis) {
    for (size_t i = 0; i < count; i++) {
        const gml_value *value = gml_params_find(results[i]->planned.point.axes, axis->name);
        if (!value || !gml_value_equals(*value, axis->value))
            return false;
    }
    return true;
}

void gml_append_caveats(gml_text *text, const gml_conditions *conditions, const char *before) {
    if (conditions->device->type == GML_CPU)
        gml_text_append(text, "%s" GML_CPU_DEVICE_NOTE "\n", before);
    if (conditions->shared_device)
        gml_text_append(text, "%s" GML_SHARED_DEVICE_NOTE "\n", before);
    if (conditions->clock_drop > 0)
        gml_text_append(text,
                        "%sThe clock settled %.0f%% below its best during the run. Speedups hold, and later times are "
                        "the lower clock's.\n",
                        before, 100 * conditions->clock_drop);
}

/* A number that is part of a name, or a file's line, is kept. */
static const char *past_number(const char *start, const char *at) {
    bool stands_alone = at > start && strchr(" [(", at[-1]) && isdigit((unsigned char)at[*at == '-']);
    return stands_alone ? at + strspn(at, "0123456789.e+-") : at;
}

bool gml_same_fault(const gml_result *a, const gml_result *b) {
    if (!a->reason || a->status != b->status)
        return false;
    if (a->planned.variant != b->planned.variant || a->status == GML_SKIPPED)
        return strcmp(a->reason, b->reason) == 0;
    for (const char *x = a->reason, *y = b->reason;; x++, y++) {
        x = past_number(a->reason, x);
        y = past_number(b->reason, y);
        if (*x != *y || !*x)
            return *x == *y;
    }
}

size_t gml_count_fault(const gml_run_experiment *experiment, size_t index) {
    size_t count = 0;
    for (size_t i = 0; experiment->results[index]->reason && i < experiment->count; i++) {
        count += gml_same_fault(experiment->results[index], experiment->results[i]);
        if (count && i < index)
            return 0;
    }
    return count;
}
