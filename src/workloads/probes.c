/* Small computations whose bits are compared between runs and between devices. So that any two runs can be, they
   ignore the size and the seed. PROBE names one. */
#include "workloads/workloads.h"

#include <math.h>

#include "../../shaders/probes/probes.h"

#define SEED 0x5eedU
#define EPSILON 0x1p-23 /* one ULP, at most, as a share of the value */

typedef struct probe {
    const char *name;
    uint32_t operands, threads; /* to one result */
    float low, high;            /* of the operands */
    double tolerance;           /* no less than Vulkan allows */
    double (*exact)(const float *operands);
} probe;

static double sum(const float *x) {
    double total = 0;
    for (size_t i = 0; i < GML_PROBE_TERMS; i++)
        total += x[i];
    return total;
}
static double multiply_add(const float *x) { return (double)x[0] * x[1] + x[2]; }
static double quotient(const float *x) { return (double)x[0] / x[1]; }
static double root(const float *x) { return sqrt((double)x[0]); }
static double exponential(const float *x) { return exp((double)x[0]); }
static double logarithm(const float *x) { return log((double)x[0]); }
static double sine(const float *x) { return sin((double)x[0]); }

/* The ranges keep results away from zero, where an error of any size is countless ULP. */
static const probe probes[] = {
    {"integer_hash", 1, 1},
    {"integer_atomic_sum", GML_PROBE_TERMS, GML_PROBE_TERMS},
    {"ordered_sum", GML_PROBE_TERMS, 1, 1, 2, (GML_PROBE_TERMS * EPSILON), sum},
    {"subgroup_sum", GML_PROBE_TERMS, GML_PROBE_TERMS, 1, 2, (GML_PROBE_TERMS * EPSILON), sum},
    {"atomic_sum", GML_PROBE_TERMS, GML_PROBE_TERMS, 1, 2, (GML_PROBE_TERMS * EPSILON), sum},
    {"precise_multiply_add", 3, 1, 1, 2, 3 * EPSILON, multiply_add},
    {"multiply_add", 3, 1, 1, 2, 3 * EPSILON, multiply_add},
    {"fma", 3, 1, 1, 2, 3 * EPSILON, multiply_add},
    {"divide", 2, 1, 1, 16, 3 * EPSILON, quotient},
    {"sqrt", 1, 1, 1, 1024, 7 * EPSILON, root},
    {"exp", 1, 1, 0, 8, 20 * EPSILON, exponential},
    {"log", 1, 1, 2, 1024, 4 * EPSILON, logarithm},
    {"sin", 1, 1, 0.25F, 2.875F, 0x1p-11 + EPSILON, sine},
};

static const probe *probe_of(const gml_ingredients *in) { return &probes[*(const uint32_t *)in->args]; }

/* In double, where nothing rounds until the last step, so that every host makes the same bits. */
static void make_operands(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const probe *p = probe_of(in);
    for (size_t i = 0; i < count; i++) {
        double share = gml_random_bits(SEED, (uint32_t)(first + i)) * 0x1p-32;
        ((float *)out)[i] = (float)(p->low + share * (p->high - p->low));
    }
}

static double exact_result(const gml_ingredients *in, size_t index) {
    return probe_of(in)->exact((const float *)in->from[0] + index * probe_of(in)->operands);
}

static void make_real_results(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = (float)exact_result(in, first + i);
}

static void make_integer_results(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t operands = probe_of(in)->operands;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *words = (const uint32_t *)in->from[0] + (first + i) * operands;
        uint32_t total = 0;
        for (uint32_t k = 0; k < operands; k++)
            total += gml_mix(words[k]);
        ((uint32_t *)out)[i] = total;
    }
}

static void report_errors(gml_case *c, double largest, double mean) {
    gml_metric(c, "max_ulp", largest);
    gml_metric(c, "mean_ulp", mean);
}

/* Against the unrounded result, so the best possible is half an ULP at most and a quarter on average. */
static bool measure_errors(const gml_inspection *inspection) {
    double largest = 0;
    double total = 0;
    for (size_t i = 0; i < GML_PROBE_RESULTS; i++) {
        double exact = exact_result(&inspection->in, i);
        double error = fabs(((const float *)inspection->slots[0])[i] - exact) / ldexp(EPSILON, ilogb(exact));
        largest = fmax(largest, error);
        total += error;
    }
    report_errors(inspection->c, largest, total / GML_PROBE_RESULTS);
    return true;
}

void gml_workload_probes(gml_case *c) {
    const char *names[GML_COUNT(probes) + 1] = {0};
    for (size_t i = 0; i < GML_COUNT(probes); i++)
        names[i] = probes[i].name;
    const uint32_t index = gml_choice(c, "PROBE", names);
    const probe *p = &probes[index];
    size_t count = (size_t)GML_PROBE_RESULTS * p->operands;
    const gml_array *operands =
        p->exact ? gml_recipe(c, &(gml_array_desc){count, GML_F32, .make = make_operands, .args = GML_BYTES(index)})
                 : gml_random(c, SEED, count, GML_RANDOM_BITS);
    const gml_array *results =
        gml_recipe(c, &(gml_array_desc){GML_PROBE_RESULTS, operands->desc.type,
                                        .make = p->exact ? make_real_results : make_integer_results,
                                        .args = GML_BYTES(index), .from = {operands}});
    gml_slot in = gml_input(c, operands);
    gml_slot out = gml_resource(c, &(gml_resource_desc){"the results", .expect = results, .tolerance = p->tolerance});
    if (p->threads > 1)
        gml_fill(c, out, 0);
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out}, .threads = {(uint64_t)GML_PROBE_RESULTS * p->threads}});
    if (p->exact)
        gml_inspect(c, &(gml_inspect_desc){measure_errors, GML_CHECK_NONE, {out}, GML_BYTES(index), {operands}});
    else
        report_errors(c, 0, 0); /* anything else fails the case */
    gml_work(c, &(gml_work_desc){.bytes = in.bytes + out.bytes, .items = count, .ceiling = GML_CEILING_NONE});
}
