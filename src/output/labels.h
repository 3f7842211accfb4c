/* Words and figures that several tables share. */
#pragma once

#include "run/run.h"

#define GML_AGREEMENT_NOTE "These cases agree with each other. Only an 'expect' can show that they are right."

/* Three significant digits, or all of the whole part. */
gml_label gml_figure(double value);
/* A size reads as "64 MiB". */
gml_label gml_axis_label(const gml_param *axis);
/* Whether every one of the results has this value of the axis. */
bool gml_all_share(const gml_result *const *results, size_t count, const gml_param *axis);
/* Appends a sentence for each condition that casts doubt on the times, each between `before` and a line break. */
void gml_append_caveats(gml_text *text, const gml_conditions *conditions, const char *before);

/* Whether two cases stopped for the same reason, the numbers in it aside. */
bool gml_same_fault(const gml_result *a, const gml_result *b);
/* How many of the experiment's cases have the fault of this one; 0 if an earlier one has it. */
size_t gml_count_fault(const gml_run_experiment *experiment, size_t index);
