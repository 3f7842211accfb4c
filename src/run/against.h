/* The policy that compares two versions of a plan: both in one process, in alternating rounds on the same memory, with
   the new outputs checked against the old. */
#pragma once

#include "run/run.h"

typedef enum gml_change_kind {
    GML_SAME,
    GML_FASTER,
    GML_SLOWER,
    GML_UNCLEAR,
    GML_COSTLIER, /* in traffic or conflicts, by its explanation */
    GML_WRONG,    /* the new case failed */
    GML_CHANGED,  /* its inputs or its unchecked outputs, so that nothing shows it to be right */
    GML_BROKEN,   /* it ran before, and is skipped now */
    GML_FIXED,
    GML_NEVER_RAN,
    GML_APPEARED,
    GML_VANISHED,
    GML_CHANGE_KIND_COUNT
} gml_change_kind;

typedef struct gml_change {
    const gml_result *before, *after; /* either may be NULL */
    gml_change_kind kind;
    gml_speedup time_ratio; /* new over old; 0 unless both ran */
    const char *note;       /* or NULL */
} gml_change;

typedef struct gml_against_desc {
    double threshold; /* the share by which a time must change to count */
    bool accept_vanished, accept_changed_outputs;
} gml_against_desc;

typedef struct gml_changes {
    gml_against_desc desc;
    gml_change *items;
    size_t count;
    bool passed; /* nothing got worse, and that was seen */
} gml_changes;

/* Measures both runs, and sets the new one's `changes`, which refer to the old one. */
void gml_measure_against(gml_runner *runner, gml_run *run, gml_run *old, const gml_against_desc *desc);
const char *gml_change_name(gml_change_kind kind);
/* From a change's `after` and `time_ratio`. It may set the note. */
gml_change_kind gml_judge_times(gml_change *change, const gml_conditions *conditions, double threshold);
