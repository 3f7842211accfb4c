/* Shows a run: as JSON, as tables for the terminal, and as saved outputs. It computes no speedup or winner.

   Fill in a gml_run_header, and pass it with the run. Everything here can be called while the run still grows. */
#pragma once

#include "run/history.h"

#define GML_RUN_FORMAT "gpu-memory-layout-run"

/* What a run says of itself besides its cases. */
typedef struct gml_run_header {
    const gml_request *request;
    uint32_t iterations, warmup;
    bool validation, clock_guard;
    gml_label started_utc;
    double elapsed_s;
    gml_texts warnings;
} gml_run_header;

/* Each experiment's cases as text. A run is saved after each experiment, and printing all of it anew takes seconds.
   Zero-initialise. */
typedef struct gml_json_cache {
    gml_arena arena;
    struct gml_printed_cases {
        char *text;
        uint64_t source_hash;
    } * experiments;
    size_t count;
} gml_json_cache;

/* NULL if memory ran out. Release with free(). */
char *gml_run_to_json(const gml_run *run, const gml_run_header *header, gml_json_cache *cache);
void gml_json_cache_free(gml_json_cache *cache);

void gml_print_run(const gml_run *run, const gml_run_header *header);
/* For each problem that several cases solve, the fastest of them. */
void gml_print_winners(const gml_run_experiment *experiment);
/* Of a run against an old version. */
void gml_print_changes(const gml_run *run, bool as_markdown);
/* Against the run before, on the same runner. */
void gml_print_step_changes(gml_step_changes changes);

/* FOLDER/<experiment>/<variant>,<axis>=<value>,.../<field>.npy */
const char *gml_saved_output_path(gml_arena *arena, const char *folder, const gml_result *result, const char *field);
#define GML_MAX_OUTPUT_RANK 4
/* A field's shape as numpy has it. Gives the number of sides. */
size_t gml_output_shape(const gml_user_output *output, const gml_records *records, uint32_t field,
                        uint64_t shape[GML_MAX_OUTPUT_RANK]);
/* It replaces only a file that it has written itself. */
bool gml_save_output(const char *path, const gml_user_output *output, const gml_records *records, uint32_t field,
                     gml_error *error);

#define GML_SHARED_DEVICE_NOTE                                                                                         \
    "Another run of this program used the device at the same time: the times are not to be trusted."
#define GML_CPU_DEVICE_NOTE "This device is a CPU: the times are not a GPU's."
