/* Threads that compile the shaders of users' cases while the device measures earlier ones. */
#pragma once

#include "execute/kernels.h"

/* Zero-initialise. */
typedef struct gml_ahead {
    gml_kernels *kernels;
    struct gml_thread **threads;
    size_t thread_count;
    struct gml_monitor *monitor; /* of what follows */
    struct gml_ahead_job *first, *last;
    bool stopping;
} gml_ahead;

/* The first call starts the threads. What the point refers to must last until they stop. */
void gml_ahead_add(gml_ahead *ahead, gml_kernels *kernels, const gml_point *point, gml_describe_fn describe);
/* Drops the cases that no thread has begun, and waits for the others. More can be added afterwards. */
void gml_ahead_stop(gml_ahead *ahead);
