/* Measures every case the same way: set up, verify, guard the clock, sample, verify again. */
#pragma once

#include "gpu/gpu.h"
#include "measure/result.h"

typedef struct gml_engine gml_engine;

typedef enum gml_timed { GML_TIMED_CANARY, GML_TIMED_EVICTION, GML_TIMED_SAMPLE } gml_timed;

/* Where tests break things, to show that the engine notices. The product sets none of these. */
typedef struct gml_seams {
    void (*disguise_driver)(void);
    void (*weaken_device)(gml_device *device);
    bool (*drops_step)(const gml_case *c, const gml_step *step, bool first_run);
    void (*before_verifying)(gml_gpu *gpu, const gml_case *c, size_t output, gml_view view, bool first_run);
    double (*replace_time)(gml_timed what, double ns);
} gml_seams;

typedef struct gml_sampling {
    uint32_t iterations; /* 0: as many as the interval needs */
    uint32_t warmup;
    double watchdog_ns; /* a case that needs a longer submission is skipped; 0 for no limit */
    double rival_ns;    /* sampling stops once the median is no faster than this; 0 for none */
    bool rehearsal;     /* stop once the first run is verified */
    const char *label;  /* around the steps, for a profiler */
} gml_sampling;

typedef struct gml_engine_desc {
    gml_vulkan *vulkan;
    gml_gpu *gpu;
    const char *builtin_shader_dir;
    gml_sampling sampling;
    bool guard_clock, verbose;
    gml_seams seams;
} gml_engine_desc;

/* Starts the load that raises the clock, which runs while the caller compiles. */
gml_engine *gml_engine_create(const gml_engine_desc *desc, gml_error *error);
void gml_engine_destroy(gml_engine *engine);

gml_case *gml_engine_describe(gml_engine *engine, const gml_point *point, gml_describe_fn describe);

/* Optional: notes a case's shaders, so that they are compiled together with others, in parallel. */
void gml_engine_foresee(gml_engine *engine, const gml_case *c);

/* Optional: while the first load still runs, sets up and verifies a case, which makes measuring it cheaper later.
   False, having done nothing, once the load is over. */
bool gml_engine_rehearse(gml_engine *engine, gml_case *c);
void gml_engine_rehearse_ceilings(gml_engine *engine);

/* Measures the ceilings. It comes before the first case. */
bool gml_engine_calibrate(gml_engine *engine, gml_ceilings *ceilings, gml_error *error);

/* Replaces `result`, which starts zeroed. After an interrupt its status may be GML_NOT_RUN. A take that cannot
   beat `rival_ns` is cut short; 0 for none. */
void gml_engine_measure(gml_engine *engine, gml_case *c, double rival_ns, gml_result *result);

/* Runs a case once under the label, and verifies it. It needs no ceilings, and the result has no times. */
void gml_engine_profile(gml_engine *engine, gml_case *c, const char *label, gml_result *result);

/* Whether another run has been seen on the device, now or after any batch. */
bool gml_engine_had_company(gml_engine *engine);

/* Whether the clock has since proved able to run faster than it did for these readings. */
bool gml_engine_outran(const gml_engine *engine, gml_clocks clocks);
