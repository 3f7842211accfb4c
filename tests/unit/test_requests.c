#include "explain/explanation.h"
#include "explain/request.h"
#include "unit.h"

static const gml_target *nvidia(void) { return gml_target_named("nvidia", &(gml_error){0}); }

static gml_request strided(gml_space space, gml_access_kind kind, uint32_t bytes, uint32_t stride) {
    gml_request request = {space, kind, 32, bytes, bytes};
    for (uint32_t lane = 0; lane < request.lanes; lane++)
        request.addresses[lane] = (uint64_t)lane * stride;
    return request;
}

static uint32_t shared_cost(gml_access_kind kind, uint32_t bytes, uint32_t stride) {
    const gml_request request = strided(GML_SPACE_SHARED, kind, bytes, stride);
    return gml_request_cost_on(nvidia(), &request).cost;
}

TEST(traffic_that_memory_could_not_move_in_time_is_overstated) {
    const gml_explanation predicted = {.limits_ns = {[GML_LIMIT_MEMORY] = 170000}};
    assert_true(gml_explanation_overstates_traffic(&predicted, 117000));
    assert_false(gml_explanation_overstates_traffic(&predicted, 165000));
    assert_false(gml_explanation_overstates_traffic(&(gml_explanation){0}, 117000));
}

TEST(wide_shared_accesses_are_served_in_parts) {
    assert_int_equal(shared_cost(GML_LOAD, 1, 1), 1);
    assert_int_equal(shared_cost(GML_LOAD, 8, 8), 2);
    assert_int_equal(shared_cost(GML_LOAD, 8, 0), 1);
    assert_int_equal(shared_cost(GML_LOAD, 16, 0), 2);
    assert_int_equal(shared_cost(GML_STORE, 16, 16), 4);
    assert_int_equal(shared_cost(GML_LOAD, 16, 128), 32);
    assert_int_equal(shared_cost(GML_LOAD, 16, 144), 4);
    assert_int_equal(shared_cost(GML_ATOMIC, 4, 0), 32);
}

TEST(equal_offsets_in_two_buffers_are_two_sectors) {
    gml_request request = strided(GML_SPACE_GLOBAL, GML_STORE, 4, 0);
    request.addresses[1] = 1ULL << 32;
    request.addresses[2] = GML_IDLE_LANE;
    const gml_request_cost cost = gml_request_cost_on(nvidia(), &request);
    assert_int_equal(cost.active_lanes, 31);
    assert_int_equal(cost.cost, 2);
    assert_int_equal(cost.ideal_cost, 1);
    assert_int_equal(cost.partial_sectors, 2);
}

static void assert_pattern(const gml_request *request, gml_pattern_kind kind, uint32_t number) {
    const gml_pattern pattern = gml_pattern_of(nvidia(), request);
    assert_int_equal(pattern.kind, kind);
    assert_int_equal(pattern.number, number);
}

TEST(patterns_are_recognised) {
    gml_request request = strided(GML_SPACE_GLOBAL, GML_LOAD, 4, 48);
    assert_pattern(&request, GML_STRIDED, 48);
    for (uint32_t lane = 0; lane < 32; lane++)
        request.addresses[lane] = 12 + 4 * (31 - lane);
    assert_pattern(&request, GML_NEIGHBOURS, 12);
    for (uint32_t lane = 0; lane < 32; lane++)
        request.addresses[lane] = lane / 4 * 4096 + lane % 4 * 4;
    assert_pattern(&request, GML_ROWS, 4);
    for (uint32_t lane = 0; lane < 32; lane++)
        request.addresses[lane] = gml_mix(lane) & 0xfffc;
    assert_pattern(&request, GML_SCATTERED, 0);
}

TEST(a_limit_must_explain_the_time) {
    const gml_explanation explanation = {.limits_ns = {[GML_LIMIT_MEMORY] = 40, [GML_LIMIT_SHARED] = 100}};
    assert_int_equal(gml_explanation_limit(&explanation, 190), GML_LIMIT_SHARED);
    assert_int_equal(gml_explanation_limit(&explanation, 210), GML_LIMIT_UNKNOWN);
    assert_int_equal(gml_explanation_limit(&explanation, 45), GML_LIMIT_UNKNOWN);
    assert_int_equal(gml_explanation_limit(&(gml_explanation){0}, 0), GML_LIMIT_UNKNOWN);
}

RUN_TESTS(cmocka_unit_test(traffic_that_memory_could_not_move_in_time_is_overstated),
          cmocka_unit_test(wide_shared_accesses_are_served_in_parts),
          cmocka_unit_test(equal_offsets_in_two_buffers_are_two_sectors), cmocka_unit_test(patterns_are_recognised),
          cmocka_unit_test(a_limit_must_explain_the_time))
