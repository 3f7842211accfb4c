#include "gpu/usage.h"

#include "base/numbers.h"

static const struct {
    const char *statistic;
    gml_usage_kind kind;
    const char *meaning;
} known[] = {
    /* RADV. It spills scalar registers into vector ones, which costs no memory traffic. */
    {"VGPRs", GML_REGISTERS, "vector registers a thread"},
    {"Spilled VGPRs", GML_SPILLS, "vector registers spilled to memory"},
    {"Scratch size", GML_SCRATCH_BYTES, "private memory a subgroup, for spills and arrays"},
    {"LDS size", GML_SHARED_BYTES, "shared memory a workgroup"},
    {"Subgroups per SIMD", GML_OCCUPANCY, "subgroups a SIMD holds; from Navi on, one of 64 lanes counts as two"},
    /* ANV */
    {"Max live registers", GML_REGISTERS, "registers a subgroup needs at once, as estimated before they are allocated"},
    {"Spill Count", GML_SPILLS, "instructions that spill to memory"},
    {"Scratch Memory Size", GML_SCRATCH_BYTES, "private memory a subgroup, for spills and arrays"},
    {"Workgroup Memory Size", GML_SHARED_BYTES, "shared memory a workgroup"},
    /* Turnip */
    {"Registers used", GML_REGISTERS, "registers of four components a thread"},
    {"STP Count", GML_SPILLS, "stores to private memory, for spills and arrays"},
    {"Max Waves Per Core", GML_OCCUPANCY, "waves a core holds"},
    /* NVIDIA */
    {"Register Count", GML_REGISTERS, "registers a thread"},
    {"Local Memory Size", GML_SPILLS, "bytes of local memory a thread, for spills and arrays"},
    {"Shared Memory Size", GML_SHARED_BYTES, "shared memory a workgroup, with registers that the compiler moved there"},
};

gml_usage gml_read_usage(gml_params statistics) {
    gml_usage usage = {0};
    for (size_t i = 0; i < statistics.count; i++)
        for (size_t k = 0; k < GML_COUNT(known); k++)
            if (gml_same_letters(statistics.items[i].name, known[k].statistic))
                usage.of[known[k].kind] = (gml_reported){known[k].meaning, statistics.items[i].value.number};
    return usage;
}
