/* What measuring gives, as plain data, and how it is judged. */
#pragma once

#include "case/case.h"
#include "measure/guard.h"
#include "measure/statistics.h"

typedef enum gml_status { GML_NOT_RUN, GML_OK, GML_SKIPPED, GML_FAILED } gml_status;
typedef enum gml_executor { GML_BY_SHADER, GML_BY_TRANSFER, GML_BY_CPU } gml_executor;

/* Dispatches of one shader and one shape. */
typedef struct gml_dispatch_record {
    const char *shader;
    uint32_t workgroup[3], grid[3]; /* the grid is 0 where the device decides it */
    uint32_t count;
    uint64_t spirv_hash;
    uint64_t shared_bytes;
    gml_params statistics;
} gml_dispatch_record;

typedef struct gml_output_record {
    const char *name;
    uint64_t digest; /* after the first run */
    bool ordered_integers;
} gml_output_record;

#define GML_MAX_TAKES 10

typedef struct gml_result {
    gml_arena arena;
    gml_status status;
    const char *reason;
    gml_executor executor;
    gml_check check;
    bool host_timer;
    double timer_step_ns;
    double *samples_ns;
    size_t sample_count;
    gml_summary time;
    gml_clocks clocks; /* the slowest around any of its batches */
    bool clock_unsteady;
    bool depends_on_host; /* see takes.h */
    double take_medians_ns[GML_MAX_TAKES];
    size_t take_count;
    gml_work_desc work;
    gml_params metrics, stages_ns;
    const char *memory;
    gml_dispatch_record *dispatches;
    size_t dispatch_count;
    gml_output_record *outputs;
    size_t output_count;
    bool repeatable; /* the last run gave the same bits */
    double elapsed_ns;
} gml_result;

typedef struct gml_ceilings {
    double rate[GML_CEILING_NONE]; /* GB/s, or GFLOP/s */
    uint64_t last_cache_bytes;
    uint64_t size_bytes;
    bool bound_by_memory; /* a CPU device's shaders are bound by their code instead */
    gml_clocks clocks;
    bool clock_unsteady;
} gml_ceilings;

typedef enum gml_flag {
    GML_CLOCK_UNSTEADY,
    GML_NOISY,
    GML_NEAR_TIMER_RESOLUTION,
    GML_FASTER_THAN_MEMORY,
    GML_CACHE_ASSISTED,
    GML_FLAG_COUNT
} gml_flag;

bool gml_result_has_flag(const gml_result *result, const gml_ceilings *ceilings, gml_flag flag);
/* In its ceiling's unit. */
double gml_result_rate(const gml_result *result);
/* Of the ceiling that the case names; 0 if it names none. */
double gml_result_ceiling_share(const gml_result *result, const gml_ceilings *ceilings);
gml_timing gml_result_timing(const gml_result *result);

const char *gml_flag_name(gml_flag flag);
const char *gml_status_name(gml_status status);
const char *gml_check_name(gml_check check);
