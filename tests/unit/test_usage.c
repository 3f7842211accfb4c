/* Each driver's statistics, under the names that it gives them. */
#include "gpu/usage.h"
#include "unit.h"

#define ABSENT (-1)
#define STATISTIC(name, value) ((gml_param){name, {.number = (value)}})
#define READ(...)                                                                                                      \
    gml_read_usage((gml_params){(gml_param[]){__VA_ARGS__}, sizeof((gml_param[]){__VA_ARGS__}) / sizeof(gml_param)})

static void expect(gml_usage usage, const int figures[GML_USAGE_KIND_COUNT], bool spills) {
    for (size_t kind = 0; kind < GML_USAGE_KIND_COUNT; kind++)
        assert_int_equal(usage.of[kind].meaning ? (int)usage.of[kind].value : ABSENT, figures[kind]);
    assert_int_equal(gml_usage_spills(usage), spills);
}

TEST(radv_tells_spills_from_arrays_and_from_scalar_spills) {
    expect(READ(STATISTIC("SGPRs", 128), STATISTIC("VGPRs", 256), STATISTIC("Spilled SGPRs", 7),
                STATISTIC("Spilled VGPRs", 288), STATISTIC("LDS size", 16384), STATISTIC("Scratch size", 73728),
                STATISTIC("Subgroups per SIMD", 4), STATISTIC("Pre-Sched VGPRs", 300)),
           (int[]){256, 288, 73728, 16384, 4}, true);
    expect(READ(STATISTIC("Spilled SGPRs", 7), STATISTIC("Spilled VGPRs", 0), STATISTIC("Scratch size", 8192)),
           (int[]){ABSENT, 0, 8192, ABSENT, ABSENT}, false);
}

TEST(anv_reports_no_occupancy) {
    expect(READ(STATISTIC("Spill Count", 180), STATISTIC("Fill Count", 200), STATISTIC("Scratch Memory Size", 8192),
                STATISTIC("Max live registers", 310), STATISTIC("Workgroup Memory Size", 40)),
           (int[]){310, 180, 8192, 40, ABSENT}, true);
}

TEST(turnip_reports_no_shared_memory) {
    expect(READ(STATISTIC("Max Waves Per Core", 16), STATISTIC("Registers used", 3),
                STATISTIC("Half-registers used", 1), STATISTIC("STP Count", 0)),
           (int[]){3, 0, ABSENT, ABSENT, 16}, false);
}

TEST(nvidia_spills_to_local_memory) {
    expect(READ(STATISTIC("Register Count", 255), STATISTIC("Stack Size", 0), STATISTIC("Local Memory Size", 1968),
                STATISTIC("Shared Memory Size", 24064)),
           (int[]){255, 1968, ABSENT, 24064, ABSENT}, true);
}

TEST(an_unknown_driver_reports_nothing) {
    expect(READ(STATISTIC("Cycles", 9)), (int[]){ABSENT, ABSENT, ABSENT, ABSENT, ABSENT}, false);
}

RUN_TESTS(cmocka_unit_test(radv_tells_spills_from_arrays_and_from_scalar_spills),
          cmocka_unit_test(anv_reports_no_occupancy), cmocka_unit_test(turnip_reports_no_shared_memory),
          cmocka_unit_test(nvidia_spills_to_local_memory), cmocka_unit_test(an_unknown_driver_reports_nothing))
