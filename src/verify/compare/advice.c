/* The keys of the manifest that would let a field pass. */
#include "verify/compare/fields.h"

#include <stdlib.h>

/* With two digits, and never less than the value. */
static gml_label rounded_up(double value) {
    gml_label label = gml_label_format("%.2g", value);
    for (int percent = 1; strtod(label.text, NULL) < value; percent++)
        label = gml_label_format("%.2g", value * (1 + percent / 100.0));
    return label;
}

void gml_append_advice(const gml_field *field, double largest_error, uint32_t differing, gml_error *error) {
    const char *leave_out = differing == gml_checked_components(field) ? "\"check\": false" : "\"ignore_channels\"";
    if (!isfinite(largest_error))
        gml_error_set(error, false, "%s. No tolerance covers that; %s leaves it out", error->text, leave_out);
    else if (gml_type_kind(field->layout->type) == 'f')
        gml_error_set(
            error, false,
            "%s. If that is rounding, \"atol\": %s would pass, as may \"rtol\" or \"tolerance\"; %s leaves it out",
            error->text, rounded_up(largest_error).text, leave_out);
    else /* past 2^53 the error itself was rounded */
        gml_error_set(error, false, "%s. If that is meant, \"tolerance\": %s would pass; %s leaves it out", error->text,
                      largest_error < 0x1p53 ? gml_label_format("%.0f", largest_error).text
                                             : rounded_up(largest_error * 1.001).text,
                      leave_out);
}
