/* The product of two n x n matrices of f16, summed and stored in f32. `kernel` says how. Those with cooperative
   matrices also read `shape`, the `order` of the tiles, and B_BY: whether the second is stored by row or by column. */
#include "workloads/matrix/data.h"
#include "workloads/matrix/tiles.h"
#include "workloads/tensor/cooperative.h"
#include "workloads/workloads.h"

typedef enum kernel { NAIVE, REGISTER_TILES, COOPERATIVE, TUNED } kernel;

static void multiply_naive(gml_case *c, uint32_t side, const gml_slot slots[3]) {
    gml_dispatch(c, &(gml_dispatch_desc){
                        .slots = {slots[0], slots[1], slots[2]}, .threads = {side, side}, .push = GML_BYTES(side)});
}

void gml_workload_tensor(gml_case *c) {
    static void (*const multiply[])(gml_case *, uint32_t, const gml_slot[3]) = {
        multiply_naive, gml_matrix_multiply_tuned, gml_multiply_cooperative, gml_multiply_cooperative_tuned};
    const kernel way = GML_CHOICE(c, "kernel", "naive", "register_tiles", "cooperative", "tuned");
    const uint32_t n = gml_param_in(c, "n", 1, GML_MATRIX_MAX_N);
    const gml_matrices m = {n,
                            {gml_seed(c, 0), gml_seed(c, 1)},
                            GML_F16,
                            (uint32_t)gml_round_up(n, GML_TENSOR_SIDE_MULTIPLE),
                            way >= COOPERATIVE && GML_CHOICE(c, "B_BY", "row", "column")};
    gml_slot slots[3];
    gml_matrix_resources(c, m, true, GML_DEVICE_LOCAL, slots);
    multiply[way](c, m.side, slots);
    const uint64_t count = (uint64_t)n * n;
    gml_work(c, &(gml_work_desc){.bytes = 8 * count,
                                 .flops = 2 * count * n,
                                 .items = count,
                                 .ceiling = way < COOPERATIVE ? GML_CEILING_FP32 : GML_CEILING_NONE});
}
