/* The clock guard's decisions. A GPU that has idled rests on low clocks at which samples agree perfectly and are
   several times too slow, so steadiness proves nothing: each batch is judged by work of known length around it. */
#pragma once

#include <stdbool.h>

#define GML_GUARD_LOAD_NS 0.7e9
#define GML_GUARD_RETAKES 3

/* The canary's time follows the core clock, and the eviction's the memory clock. 0 where one was not read. */
typedef struct gml_clocks {
    double canary_ns, eviction_ns;
} gml_clocks;

/* Zero-initialise. */
typedef struct gml_guard {
    gml_clocks fastest;
    gml_clocks settled; /* a lower level from which a long load did not bring the clock back; 0 if there is none */
    double drop;        /* the largest share by which the clock has settled below its fastest */
} gml_guard;

typedef struct gml_guard_calls {
    /* Takes the batch, replacing an earlier take, and reads the clocks before and after it. */
    bool (*take)(void *context, gml_clocks around[2]);
    /* Loads the device without a break, then reads the clocks. Without it nothing is retaken. */
    bool (*load)(void *context, double ns, gml_clocks *after);
    void *context;
} gml_guard_calls;

gml_clocks gml_clocks_slowest(gml_clocks a, gml_clocks b);
/* Whether the clock was still climbing when `fastest_then` was the best that it had shown. */
bool gml_guard_has_outrun(const gml_guard *guard, gml_clocks fastest_then);
/* For a new run: what earlier ones settled on counts only if the clock is still down, as `now` shows. */
void gml_guard_begin_run(gml_guard *guard, gml_clocks now);

/* Takes a batch until the guard accepts it or the retakes are used up, and gives the last take's clocks and verdict.
   False only if a call failed. */
bool gml_guard_take(gml_guard *guard, const gml_guard_calls *calls, gml_clocks *clocks, bool *steady);
