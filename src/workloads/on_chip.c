/* Kernels that are bound by something on the chip: registers, branches, barriers or shared memory's banks. `kernel`
   says which. Each thread makes one word from the seed. */
#include "workloads/on_chip/kernels.h"
#include "workloads/workloads.h"

void gml_workload_on_chip(gml_case *c) {
    static const gml_describe_fn kernels[] = {gml_describe_live_values, gml_describe_branches, gml_describe_barriers,
                                              gml_describe_banks};
    kernels[GML_CHOICE(c, "kernel", "live_values", "branches", "barriers", "banks")](c);
}
