#include "base/parallel.h"

#include "base/numbers.h"

#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#endif

unsigned gml_parallel_threads(void) {
#ifdef _OPENMP
    unsigned threads = (unsigned)omp_get_max_threads();
#else
    unsigned threads = 1;
#endif
    return threads > 2 ? threads - 1 : threads;
}

void gml_parallel_for(size_t count, size_t max_block, gml_block_fn run, void *context) {
    unsigned threads = gml_parallel_threads();
    size_t even_share = count / (8 * (size_t)threads) + 1;
    size_t block = GML_MIN(even_share, max_block);
    long long blocks = (long long)gml_ceil_div(count, block);
    long long i = 0; /* OpenMP 2.0 wants a signed index, declared outside */
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (blocks > 1)
#endif
    for (i = 0; i < blocks; i++) {
        size_t first = (size_t)i * block;
        run(context, first, GML_MIN(block, count - first));
    }
}

#define COPY_UNIT 16 /* bytes; keeps each thread's share aligned */

typedef struct copying {
    char *to;
    const char *from;
    size_t bytes;
} copying;

static void copy_units(void *context, size_t first, size_t count) {
    const copying *job = context;
    size_t start = first * COPY_UNIT;
    memcpy(job->to + start, job->from + start, GML_MIN(count * COPY_UNIT, job->bytes - start));
}

/* One thread cannot fill the bus, but waking more costs as much as a small copy. */
void gml_parallel_copy(void *to, const void *from, size_t bytes) {
    size_t units = (size_t)gml_ceil_div(bytes, COPY_UNIT);
    if (bytes <= GML_MIB)
        memcpy(to, from, bytes);
    else
        gml_parallel_for(units, units, copy_units, &(copying){to, from, bytes});
}
