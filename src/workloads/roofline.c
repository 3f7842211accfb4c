/* Copies floats, with MULTIPLY_ADDS fused multiply-adds on each. */
#include "workloads/workloads.h"

typedef struct shift {
    uint32_t seed;
    float amount;
} shift;

static void make_shifted(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const shift s = *(const shift *)in->args;
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        ((float *)out)[i] = gml_random_real(s.seed, (uint32_t)first + i) + s.amount;
}

void gml_workload_roofline(gml_case *c) {
    uint32_t length = gml_param_in(c, "MULTIPLY_ADDS", 1, 1U << 15);
    /* The factor is 1, and the terms add up to less than 1: no step rounds, and each one shows in the result. */
    const struct {
        uint32_t vectors;
        float factor, term;
    } push = {gml_count(c, 16), 1, 0.5F / (float)gml_floor_pow2(length)};
    const shift s = {gml_seed(c, 0), push.term * (float)length};
    uint64_t count = 4ULL * push.vectors;
    gml_slot in = gml_input(c, gml_random(c, s.seed, count, GML_RANDOM_REALS));
    gml_slot out =
        gml_output(c, gml_recipe(c, &(gml_array_desc){count, GML_F32, .make = make_shifted, .args = GML_BYTES(s)}));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out}, .threads = {push.vectors}, .push = GML_BYTES(push)});
    gml_work(c, &(gml_work_desc){
                    .bytes = 8 * count, .flops = 2 * count * length, .items = count, .ceiling = GML_CEILING_FP32});
}
