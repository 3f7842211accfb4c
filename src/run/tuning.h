/* The policy for an experiment with `tune`. gml_measure_plan uses it by itself: set the run's `tuning` first.

   Each planned case gets a search through its space. A configuration is verified against its point's reference, and
   screened with a few samples. The leaders at each point are then measured afresh, in rounds. The ranking at a point is
   one of the experiment's problems. */
#pragma once

#include "run/result.h"
#include "run/tuning/search.h"

/* Zeros measure every configuration. What it points to must outlive the run. */
typedef struct gml_tuning_desc {
    double budget_ns; /* for all the run's searches */
    gml_share share;
    const cJSON *configurations; /* a list of cases' identities: only these are measured, and all are finalists */
    const cJSON *earlier_run;    /* an incomplete one; each search with the same fingerprint goes on from it */
    gml_texts data_files;        /* that the cases read, for the fingerprint */
    bool is_saved;               /* so that it may be resumed, which makes those files worth reading */
} gml_tuning_desc;

/* One variant at one point. */
typedef struct gml_tuned_case {
    gml_search search;
    size_t point;  /* the same for those with the same shared axes */
    size_t family; /* the same for those with the same variant and own axes */
    uint64_t first_configuration;
    gml_result *founder; /* the first configuration that was right and has a problem; NULL so far */
} gml_tuned_case;

typedef struct gml_tuning {
    gml_tuning_desc desc; /* with the experiment's part of the budget */
    gml_arena arena;
    gml_tuned_case *cases;
    size_t case_count, point_count, family_count;
    struct gml_shader *sources;
    size_t source_count;
    uint64_t fingerprint;      /* of all that must stay the same for a search to be resumed */
    size_t resumed;            /* how many configurations came from the earlier run */
    bool was_restarted;        /* the earlier run had this experiment, with another fingerprint */
    double spent_ns;           /* with the earlier run's */
    double spent_before_ns;    /* the earlier run's alone */
    const gml_result *overall; /* at the first point, the configuration that loses least over all of them; or NULL */
    double worst_time_ratio;   /* its time over the best, where that is largest */
} gml_tuning;

/* Whether the description suits the plan. Without a budget, that needs spaces which can be listed. `*needs_budget`
   tells if that was the cause. */
bool gml_tuning_check(const gml_plan *plan, const gml_device *device, const gml_tuning_desc *desc, bool *needs_budget,
                      gml_error *error);
/* How many configurations `where` leaves at all its points, in its share; 0 if they are too many to count. */
uint64_t gml_tuning_count(const gml_tuning *tuning);
/* A configuration without the point: its variant's own axes and its tuned values. */
gml_params gml_chosen_values(const gml_result *result);
