/* What each case gave when it last ran on a runner that stays alive, and how a new run differs from that. The two were
   not measured in shared rounds, so a difference must be larger to show than in gml_measure_against. */
#pragma once

#include "run/against.h"

typedef enum gml_outputs_change {
    GML_OUTPUTS_SAME,
    GML_OUTPUTS_CLOSE, /* other bits, within tolerance */
    GML_OUTPUTS_CHANGED,
    GML_OUTPUTS_OTHER_BITS,  /* and the old values are gone, so it is not known by how much */
    GML_OUTPUTS_INCOMPARABLE /* the inputs or the sizes differ */
} gml_outputs_change;

typedef struct gml_step_change {
    gml_change change; /* without `before` */
    double old_ns;
    gml_outputs_change outputs;
} gml_step_change;

typedef struct gml_step_changes {
    gml_step_change *items;
    size_t count;
} gml_step_changes;

/* Zero-initialise. */
typedef struct gml_history {
    struct gml_last_time *cases;
    size_t count;
} gml_history;

/* Compares the cases that ran both times, and then keeps the new run's. A case that does not run keeps its older
   entry, so that a broken version is passed over. The changes live in the arena. */
gml_step_changes gml_history_advance(gml_history *history, gml_arena *arena, gml_runner *runner, const gml_run *run,
                                     double threshold);
void gml_history_free(gml_history *history);
