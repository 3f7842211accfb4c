#include "execute/ahead.h"

#include "base/os.h"
#include "base/parallel.h"

#include <stdlib.h>

typedef struct gml_ahead_job {
    gml_point point;
    gml_describe_fn describe;
    struct gml_ahead_job *next;
} job;

static void work(void *context) {
    gml_ahead *ahead = context;
    gml_monitor_lock(ahead->monitor);
    while (!ahead->stopping) {
        job *taken = ahead->first;
        if (!taken) {
            gml_monitor_wait(ahead->monitor);
            continue;
        }
        ahead->first = taken->next;
        gml_monitor_unlock(ahead->monitor);
        gml_kernels_prepare(ahead->kernels, &taken->point, taken->describe);
        free(taken);
        gml_monitor_lock(ahead->monitor);
    }
    gml_monitor_unlock(ahead->monitor);
}

/* The thread that measures compiles by itself what no other has, so none need start. */
static void start(gml_ahead *ahead, gml_kernels *kernels) {
    const size_t wanted = gml_parallel_threads();
    *ahead = (gml_ahead){kernels, (gml_thread **)gml_allocate(wanted, sizeof(gml_thread *)), 0, gml_monitor_create()};
    while (ahead->thread_count < wanted && (ahead->threads[ahead->thread_count] = gml_thread_start(work, ahead)))
        ahead->thread_count++;
}

void gml_ahead_add(gml_ahead *ahead, gml_kernels *kernels, const gml_point *point, gml_describe_fn describe) {
    if (!ahead->monitor)
        start(ahead, kernels);
    job *added = gml_allocate(1, sizeof *added);
    *added = (job){*point, describe};
    gml_monitor_lock(ahead->monitor);
    *(ahead->first ? &ahead->last->next : &ahead->first) = added;
    ahead->last = added;
    gml_monitor_wake_all(ahead->monitor);
    gml_monitor_unlock(ahead->monitor);
}

void gml_ahead_stop(gml_ahead *ahead) {
    if (!ahead->monitor)
        return;
    gml_monitor_lock(ahead->monitor);
    ahead->stopping = true;
    gml_monitor_wake_all(ahead->monitor);
    gml_monitor_unlock(ahead->monitor);
    for (size_t i = 0; i < ahead->thread_count; i++)
        gml_thread_join(ahead->threads[i]);
    for (job *next = NULL; ahead->first; ahead->first = next) {
        next = ahead->first->next;
        free(ahead->first);
    }
    gml_monitor_destroy(ahead->monitor);
    free((void *)ahead->threads);
    *ahead = (gml_ahead){0};
}
