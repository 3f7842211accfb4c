/* The shapes that a tuned kernel may take. While describing, list them and get one back:

       const gml_candidate shape = gml_fit(c, &(gml_candidates){"rows/tuned.comp", {"WORKGROUP", "PER_THREAD"},
                                                            {{{256, 32}}, {{256, 16}}, {{128, 8}, .subgroup_size = 16}},
                                                            .bytes = 8ULL * count});
       gml_dispatch_desc dispatch = {"rows/tuned.comp", {in, out}, .groups = {tiles_of(shape)}};
       gml_define_shape(c, &dispatch, &shape);

   The engine describes the case once for each candidate that it considers. It drops those with which the case is
   skipped or the kernel spills, and may time the rest: see run/fitting.h. */
#pragma once

#include "case/device.h"
#include "case/point.h"

#define GML_MAX_SHAPE_VALUES 8
#define GML_MAX_CANDIDATES 12
#define GML_LEAST_TIMED_BYTES (4U << 20) /* with less data, the cost of a launch hides that of a shape */

struct gml_case;

typedef struct gml_candidate {
    uint32_t values[GML_MAX_SHAPE_VALUES];   /* in the order of the names; the first is not 0 */
    uint32_t subgroup_size;                  /* 0 for the device's own. gml_fit always gives the number of lanes */
    const char *names[GML_MAX_SHAPE_VALUES]; /* set by gml_fit */
} gml_candidate;

typedef struct gml_candidates {
    const char *shader; /* the kernel's; default: the variant's */
    const char *names[GML_MAX_SHAPE_VALUES];
    gml_candidate
        shapes[GML_MAX_CANDIDATES]; /* the first that runs without spills stays, unless another clearly wins */
    uint64_t bytes;                 /* of the data that the kernel works on */
    bool ignores_axes;              /* for a shared piece, which the case's axes must not reach */
} gml_candidates;

/* Passes over a WORKGROUP or a subgroup size that the device lacks. If the case has an axis or a constant with one of
   the names, or SUBGROUP_LANES, it gives the first shape with those values in place, and the engine chooses nothing. */
gml_candidate gml_fit(struct gml_case *c, const gml_candidates *candidates);
/* Says that the case runs something else than its variant promises, such as "reduce-then-scan". */
void gml_fall_back(struct gml_case *c, const char *to_what);

/* ---- The result of describing ---- */

/* Its values in order, and its lanes: "256,32 at 16 lanes". */
gml_label gml_candidate_label(const gml_candidate *shape);

/* A choice that a case leaves to the engine. Calls with the same candidates share one. */
typedef struct gml_open_choice {
    const char *shader;
    gml_candidate
        shapes[GML_MAX_CANDIDATES]; /* those that gml_fit has not passed over; the point's `picks` count these */
    uint32_t count;
    uint64_t key; /* of the shader's name and the shapes */
    uint64_t bytes;
    bool is_shared;    /* it ignores the axes */
    size_t first_step; /* the next one, when it was first asked for */
} gml_open_choice;

/* Whether a step dispatches the choice's kernel. */
bool gml_runs_choice(const struct gml_case *c, size_t step, const gml_open_choice *choice);
