#include "base/parallel.h"

#include "base/numbers.h"

#ifdef _OPENMP
#include <omp.h>
#endif

static unsigned spared_cores;

unsigned gml_parallel_threads(void) {
#ifdef _OPENMP
    unsigned threads = (unsigned)omp_get_max_threads();
#else
    unsigned threads = 1;
#endif
    return threads > 2 ? threads - spared_cores : threads;
}

void gml_parallel_spare_one_core(void) { spared_cores = 1; }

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
