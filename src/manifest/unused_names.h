/* Warnings about names that have no effect: an axis, a macro, a specialisation constant, or a push or uniform value
   that no shader and no expression of a user's experiment uses. */
#pragma once

#include "manifest/plan.h"

typedef struct gml_unused_names_desc {
    const gml_manifest *manifest;
    const gml_plan *plan;
    const gml_planned_experiment *planned;
    const gml_device *device;
    gml_compiler compiler;
} gml_unused_names_desc;

/* A sentence for each, in the arena, which starts with the experiment's id. It describes a few cases, of the variants
   that the plan leaves out too. Where it cannot see every shader, as when one does not compile, it gives none. */
gml_texts gml_unused_names(gml_arena *arena, const gml_unused_names_desc *desc);
