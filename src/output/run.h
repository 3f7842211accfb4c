/* Everything that a run has found so far, for the table and the JSON. */
#pragma once

#include "manifest/plan.h"
#include "measure/result.h"

typedef struct gml_run_settings {
    const gml_request *request;
    gml_queue queue;
    uint32_t iterations, warmup;
    bool validation, clock_guard;
} gml_run_settings;

/* An experiment's cases as JSON. A run is saved after each experiment, and printing all of it anew takes seconds. */
typedef struct gml_printed_cases {
    char *text;
    uint64_t source_hash;
} gml_printed_cases;

typedef struct gml_run {
    const gml_plan *plan;
    const gml_device *device;
    gml_run_settings settings;
    gml_label started_utc, compiler_version;
    double elapsed_s;
    bool complete;
    bool shared_device; /* with another run of this program, at some time */
    gml_ceilings ceilings;
    gml_result *results;        /* one for each of the plan's cases */
    gml_printed_cases *printed; /* and for each of its experiments */
} gml_run;

void gml_run_destroy(gml_run *run);

/* Each is false where there is nothing to compare with. Among several matching cases, the fastest counts. */
bool gml_run_speedup(const gml_run *run, const gml_planned_experiment *planned, size_t index, gml_speedup *speedup,
                     bool *is_baseline);
bool gml_run_speedup_over(const gml_run *run, const gml_planned_experiment *planned, size_t index, const char *variant,
                          gml_speedup *speedup);

#define GML_MAX_CPU_VARIANTS 4
/* The experiment's variants that ran on the CPU. */
size_t gml_run_cpu_variants(const gml_run *run, const gml_planned_experiment *planned,
                            const char *names[GML_MAX_CPU_VARIANTS]);

#define GML_SHARED_DEVICE_NOTE                                                                                         \
    "Another run of this program used the device at the same time: the times are not to be trusted."
#define GML_CPU_DEVICE_NOTE "This device is a CPU: the times are not a GPU's."

/* A size reads as "64 MiB". */
gml_label gml_axis_label(const gml_param *axis);

/* Release with free(). */
char *gml_run_to_json(gml_run *run);
void gml_run_print_tables(const gml_run *run);
/* For each problem that several cases solve, the fastest of them. */
void gml_run_print_winners(const gml_run *run, const gml_planned_experiment *planned);
