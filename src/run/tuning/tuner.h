/* Private to this folder: what the parts of the tuning policy share. */
#pragma once

#include "run/run.h"

typedef struct gml_tuner {
    gml_runner *runner;
    gml_run *run;
    gml_run_experiment *experiment;
    gml_tuning *tuning;
} gml_tuner;

/* ---- trials.c ---- */

/* The trial's result, which the first call adds to the run. */
gml_result *gml_trial_result(const gml_tuner *tuner, gml_tuned_case *tuned, gml_trial *trial);
gml_result *gml_configuration_result(const gml_tuner *tuner, gml_tuned_case *tuned, uint64_t configuration);
/* Whether it has a time that can be ranked. */
bool gml_is_ranked(const gml_result *result);
/* What its configurations are checked against, once it has a founder. */
gml_result *gml_reference_of(const gml_tuned_case *tuned);
/* Gives the trials the times of their results. */
void gml_update_trials(gml_tuned_case *tuned);
/* The ranked one with the least time, or NULL. */
const gml_trial *gml_fastest_trial(const gml_tuned_case *tuned);
/* Whether a case's identity as JSON is one of this search's configurations, and which. */
bool gml_identifies(const gml_experiment *experiment, const gml_space_view *view, const cJSON *identity,
                    uint64_t *configuration);
/* Puts the experiment's results in the manifest's order, without those that were not run. */
void gml_order_results(const gml_tuner *tuner);

/* ---- screening.c ---- */

/* Starts compiling a configuration's shaders, where that disturbs no measurement. */
void gml_compile_ahead(const gml_tuner *tuner, const gml_result *result);
bool gml_compiles_ahead(const gml_tuner *tuner);
/* Has the runner verify and hold a configuration. `reference` may be NULL. */
void gml_admit_configuration(const gml_tuner *tuner, gml_result *result, gml_result *reference);
/* Verifies a configuration that has not run, and takes a few samples: more if it comes near `best_ns`. */
void gml_screen(const gml_tuner *tuner, gml_tuned_case *tuned, gml_result *result, double best_ns);

/* ---- election.c ---- */

/* Finds the search's founder, if that takes a vote among its configurations. */
void gml_elect_reference(const gml_tuner *tuner, gml_tuned_case *tuned);

/* ---- finals.c ---- */

/* About how long the finals at one point take, if the leaders take this long. */
double gml_finals_ns(double best_ns);
void gml_measure_finalists(const gml_tuner *tuner);

/* ---- overall.c ---- */

/* A configuration of a family of searches. */
typedef struct gml_compromise {
    size_t family;
    uint64_t configuration;
    double worst_time_ratio;
    const gml_result *first;
} gml_compromise;

/* Writes up to `most` of those that are ranked at every point, the one that loses least first, and counts them. */
size_t gml_find_compromises(const gml_tuning *tuning, bool among_finalists, gml_compromise *found, size_t most);

/* ---- resume.c ---- */

/* Sets the fingerprint, and takes over what the earlier run found if that has the same. */
void gml_resume(const gml_tuner *tuner);
/* Sets the runner's failure if a shader was edited since then. */
bool gml_shaders_are_unchanged(const gml_tuner *tuner);
