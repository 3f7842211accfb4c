/* One case of a run: what was planned, and what measuring it gave, as plain data. */
#pragma once

#include "explain/explain.h"
#include "manifest/plan.h"
#include "timing/ceilings.h"

typedef enum gml_status { GML_NOT_RUN, GML_OK, GML_SKIPPED, GML_FAILED } gml_status;

/* How far a case of a tuned experiment came. */
typedef enum gml_tuning_stage {
    GML_UNTUNED,
    GML_SCREENED,        /* with a few samples */
    GML_FINALIST,        /* measured afresh, in rounds */
    GML_ONLY_A_REFERENCE /* from outside the configurations that were asked for */
} gml_tuning_stage;

/* Dispatches of one shader and one shape. */
typedef struct gml_dispatch_record {
    const char *shader;
    uint32_t workgroup[3], grid[3]; /* the grid is 0 where the device decides it */
    uint32_t count;
    uint64_t spirv_hash;
    uint64_t shared_bytes;
    gml_params statistics;
} gml_dispatch_record;

typedef enum gml_chosen_by { GML_BY_ORDER, GML_BY_TIMING, GML_BY_EARLIER_TIMING } gml_chosen_by;

/* The candidate with which a tuned kernel ran. */
typedef struct gml_shape_record {
    const char *shader;
    gml_candidate shape;
    uint32_t position, count; /* among the candidates, from 0 */
    gml_chosen_by chosen_by;
} gml_shape_record;

typedef struct gml_result gml_result;

typedef struct gml_comparison {
    const gml_result *base; /* NULL if there is none; the case itself if it is a baseline */
    gml_speedup speedup;
} gml_comparison;

#define GML_MAX_CPU_VARIANTS 4

struct gml_result {
    const gml_experiment *experiment;
    gml_planned_case planned;
    bool of_old_version;     /* in a comparison of two versions */
    bool needs_closed_queue; /* see gml_runner_compile */
    gml_tuning_stage stage;

    gml_arena arena; /* this and what follows is cleared when the case is measured anew */
    gml_status status;
    const char *reason;
    gml_executor executor;
    gml_verdict verdict;
    gml_samples samples;
    gml_summary time;
    double least_half_width; /* of its interval, as a share: what its samples cannot show */
    bool depends_on_host;
    gml_work_desc work;
    gml_params metrics, stages_ns;
    const char *memory;
    gml_dispatch_record *dispatches;
    size_t dispatch_count;
    gml_shape_record *shapes;
    size_t shape_count;
    gml_chosen_by chosen_by[GML_MAX_CHOICES]; /* as the point's picks */
    const char *fallback;                     /* or NULL */
    uint64_t launch_key;                      /* equal for cases with the same code, data and launch */
    bool robust_access;
    gml_explanation *explanation; /* or NULL */
    double elapsed_ns;

    gml_result *reference;       /* whose outputs it was compared with, or NULL */
    const gml_result *answer_of; /* the first case with the same answer to the same inputs; NULL unless it has one */
    size_t problem;              /* 1 + its place among its experiment's problems; 0 for none */
    size_t rank;                 /* among its problem's cases, from 1 */
    bool is_nominated;           /* for a search's finals */
    bool lost_device;
    const cJSON
        *earlier; /* the case as an earlier run gave it, if it was not measured again; most else is then unset */
    gml_comparison over_baseline, over_cpu[GML_MAX_CPU_VARIANTS];
};

/* Back to GML_NOT_RUN. */
void gml_result_clear(gml_result *result);
/* Leaves it skipped or failed, without times. */
void gml_result_stop(gml_result *result, const gml_error *error);
gml_timing gml_result_timing(const gml_result *result);
/* Its variant and axes, after the experiment if asked. It lives in the arena. */
char *gml_result_name(gml_arena *arena, const gml_result *result, bool with_experiment);

typedef enum gml_flag {
    GML_CLOCK_UNSTEADY,
    GML_NOISY,
    GML_NEAR_TIMER_RESOLUTION,
    GML_FASTER_THAN_MEMORY,
    GML_CACHE_ASSISTED,
    GML_FLAG_COUNT
} gml_flag;

bool gml_result_has_flag(const gml_result *result, const gml_ceilings *ceilings, gml_flag flag);
/* Of the ceiling that the case names; 0 if it names none. */
double gml_result_ceiling_share(const gml_result *result, const gml_ceilings *ceilings);
/* Whether that ceiling bounds the case: not if a cache or the bus carries its bytes, or the other roof is lower. */
bool gml_result_ceiling_binds(const gml_result *result, const gml_ceilings *ceilings);
/* A thread's registers in the case's largest kernel; 0 if the driver does not tell. */
double gml_result_registers(const gml_result *result);

const char *gml_flag_name(gml_flag flag);
const char *gml_status_name(gml_status status);
const char *gml_stage_name(gml_tuning_stage stage);
const char *gml_check_name(gml_check check);
