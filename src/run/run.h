/* Decides what to measure, and keeps what was found.

   A gml_run is the store: experiments, each with a list of results that can grow. A gml_runner (runner.h) measures the
   results that it is handed, and tells a listener. A policy joins the two: gml_measure_plan takes every case of a plan,
   and gml_measure_against (against.h) compares two versions of them.

       gml_run run = {0};
       gml_run_add_plan(&run, &plan);
       gml_runner *runner = gml_runner_create(&desc, &error);
       gml_measure_plan(runner, &run);

   A policy concludes each experiment, which works out its speedups, problems and winners. */
#pragma once

#include "run/runner.h"
#include "run/tuning.h"

/* One set of inputs with one right answer, and the cases that compete at it. */
typedef struct gml_problem {
    const gml_result **cases; /* the fastest first */
    size_t count;
    size_t leaders; /* how many of them, from the first on, cannot be told apart; 1 means a winner, and 0 that a search
                       did not reach its finals */
    gml_speedup lead;  /* of the first over the second */
    bool by_agreement; /* no `expect` says that the answer is right */
} gml_problem;

typedef struct gml_run_experiment {
    const gml_experiment *experiment;
    gml_result **results;
    size_t count;
    size_t slow_points_left_out;
    gml_tuning *tuning; /* NULL unless it is tuned */
    bool finished;
    uint64_t revision; /* rises whenever it is concluded */
    gml_arena conclusions;
    const char *cpu_variants[GML_MAX_CPU_VARIANTS]; /* in the order of each result's `over_cpu` */
    size_t cpu_variant_count;
    gml_problem *problems;
    size_t problem_count;
} gml_run_experiment;

/* Zero-initialise. */
typedef struct gml_run {
    gml_arena arena;
    gml_run_experiment **experiments;
    size_t experiment_count;
    gml_tuning_desc tuning;
    gml_conditions conditions;
    const struct gml_changes *changes; /* against an old version, or NULL */
} gml_run;

gml_run_experiment *gml_run_add_experiment(gml_run *run, const gml_experiment *experiment);
/* What the case points to must outlive the run. */
gml_result *gml_run_add_case(gml_run *run, gml_run_experiment *experiment, const gml_planned_case *planned);
void gml_run_add_plan(gml_run *run, const gml_plan *plan);
size_t gml_run_count(const gml_run *run, gml_status status);
/* Its cases that have ended, but for those that are only a reference. */
size_t gml_count_tried(const gml_run_experiment *experiment);
bool gml_run_is_complete(const gml_run *run);
void gml_run_destroy(gml_run *run);

/* Measures every case that the run holds, or as many as an interrupt or a lost device allows. */
void gml_measure_plan(gml_runner *runner, gml_run *run);

/* ---- For policies ---- */

/* references.c: admits a case to the runner, after its baselines. A user's case is checked against the right one of
   those that have run, unless `reference` is given. */
void gml_measure_case(gml_runner *runner, gml_run_experiment *experiment, gml_result *result, gml_result *reference);

/* Whether an output has neither an `expect` nor leave to go unchecked. */
bool gml_needs_a_reference(const gml_case *c);

/* tuning/: the first gives each tuned experiment its `tuning`, with what an earlier run found. The second measures one.
 */
void gml_prepare_searches(gml_runner *runner, gml_run *run);
void gml_tune(gml_runner *runner, gml_run *run, gml_run_experiment *experiment);

/* conclusions.c: works out the speedups, problems and winners of the cases so far, and tells the listener. */
void gml_conclude(gml_runner *runner, gml_run *run, gml_run_experiment *experiment);
