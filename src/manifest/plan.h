/* The manifest and the options, turned into the list of cases to run. */
#pragma once

#include "case/case.h"
#include "manifest/manifest.h"

#define GML_MAX_CASES 10000

typedef struct gml_texts {
    const char **items;
    size_t count;
} gml_texts;

typedef struct gml_axis_request {
    const char *name;
    gml_texts values;
} gml_axis_request;

typedef struct gml_request {
    gml_texts experiments, variants;
    gml_axis_request *axes;
    size_t axis_count;
    uint64_t size_bytes; /* 0: the manifest's */
    const char *cache;   /* NULL: the manifest's */
    uint32_t seed;
    bool quick, full;
} gml_request;

/* What a device changes in the defaults. */
typedef struct gml_plan_limits {
    uint64_t largest_default_size;
    bool is_cpu;
    const gml_device *device;  /* if NULL, a point stays whose `where` names a limit of the device */
    uint64_t last_cache_bytes; /* as measured, or 0 */
} gml_plan_limits;

typedef struct gml_planned_case {
    const char *variant;
    gml_describe_fn describe;
    gml_point point;
    size_t shared_axis_count; /* the point's first ones; the rest are the variant's own */
    bool yardstick;
    /* NULL unless it is tuned. In a plan, it then stands for all its configurations, and its last axes hold the first.
     */
    const struct gml_search_space *space;
} gml_planned_case;

typedef struct gml_planned_experiment {
    const gml_experiment *experiment;
    size_t first_case, case_count;
    size_t slow_points_left_out;
} gml_planned_experiment;

typedef struct gml_plan {
    gml_arena arena;
    gml_planned_experiment *experiments;
    gml_planned_case *cases;
    size_t experiment_count, case_count;
    bool quick_axes;
} gml_plan;

/* The manifest and the request must outlive the plan. Free its arena even after a failure. */
bool gml_plan_build(gml_plan *plan, const gml_manifest *manifest, const gml_request *request, gml_plan_limits limits,
                    gml_error *error);

/* Whether a measured `last_cache_bytes` could change a default size of the plan, which was built without one. */
bool gml_plan_depends_on_the_cache(const gml_plan *plan, const gml_request *request, gml_plan_limits limits);

typedef enum gml_input_kinds { GML_WITHOUT_SHADERS, GML_WITH_SHADERS, GML_WITH_ABSENT_INCLUDES } gml_input_kinds;

/* A shader's files and, if asked, the paths at which an include was looked for in vain. */
void gml_add_shader_paths(gml_arena *arena, const gml_shader *shader, gml_input_kinds kinds, gml_texts *paths);
/* The manifest, and every data, reference and preamble file that the plan's cases name, sorted and once each. They live
   in the arena. Shaders and their includes are listed only if asked, since they must be read. `device` may be NULL. */
gml_texts gml_plan_input_files(gml_arena *arena, const gml_plan *plan, const gml_manifest *manifest,
                               const gml_device *device, gml_input_kinds kinds);

/* Its experiment, variant and axes. Release with free(). */
char *gml_case_name(const gml_experiment *experiment, const gml_planned_case *c);

/* Whether `base` is of that variant and has the same value as `c` on every axis that both have. */
bool gml_is_counterpart_in(const char *variant, const gml_planned_case *base, const gml_planned_case *c);
/* Whether `base` differs from `c` only in the baseline's variant or axis. A baseline case is its own. */
bool gml_is_baseline_of(const gml_experiment *experiment, const gml_planned_case *base, const gml_planned_case *c);
bool gml_is_a_baseline(const gml_experiment *experiment, const gml_planned_case *c);
/* Whether they have the same shared axes with the same values. */
bool gml_at_same_point(const gml_planned_case *a, const gml_planned_case *b);
/* Whether they have the same variant and axes, as in two versions of a manifest. */
bool gml_is_same_case(const gml_planned_case *a, const gml_planned_case *b);
