#include "workloads/matrix/model.h"

#define LANES 32
#define VECTOR_PASSES 2.0      /* of a 16-byte load from shared memory, where lanes agree in pairs */
#define ARITHMETIC_CYCLES 0.25 /* a compute unit has 128 multipliers */

static void report(gml_case *c, double global_loads, double passes) {
    gml_metric(c, "global_loads_per_element", global_loads);
    gml_metric(c, "cycles_per_32_multiply_adds", GML_MAX(passes, ARITHMETIC_CYCLES));
}

/* A small block leaves lanes idle, and takes more requests for the same work. */
static double requests(uint32_t block) { return (double)LANES / GML_MIN(LANES, block * block); }

/* A request along the rows of a block touches a cache line in each. */
static double lines(uint32_t block) { return (double)GML_MIN(block, gml_ceil_div(LANES, block)); }

void gml_model_naive_product(gml_case *c, uint32_t n, uint32_t block) {
    report(c, 2.0 * n, requests(block) * (lines(block) + 1));
}

/* The compiler loads four steps' words of a as one vector. Filling the two tiles is shared by `block` steps. */
void gml_model_shared_product(gml_case *c, uint32_t n, uint32_t block) {
    const double of_a = block % 4 == 0 ? VECTOR_PASSES / 4 : 1, filling = 2 * (lines(block) + 1) / block;
    report(c, 2.0 * n / block, requests(block) * (of_a + 1 + filling));
}

void gml_model_register_product(gml_case *c, uint32_t n, const uint32_t tile[2], const uint32_t own[2]) {
    const double staged = 1.0 / tile[0] + 1.0 / tile[1], vectors = (1.0 / own[0] + 1.0 / own[1]) / 4;
    report(c, n * staged, VECTOR_PASSES * vectors + 2 * staged);
}
