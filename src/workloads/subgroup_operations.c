/* Teams of `lanes` neighbouring words go through many rounds of one OPERATION, each fed by the last. `through` says
   whether a team is a subgroup or talks through shared memory. */
#include "primitives/primitives.h"
#include "workloads/workloads.h"

#include "../../shaders/subgroup_operations/rounds.h"

#define MOST_LANES 128
enum { BALLOT, VOTE, BROADCAST, SHUFFLE, ADD, SCAN, NONE };

typedef struct teams {
    uint32_t count, rounds, seed, lanes, operation;
} teams;

/* For the operations that tell every lane the same. */
static uint32_t common_answer(const teams *t, const uint32_t *values) {
    const uint32_t lanes = t->lanes;
    uint32_t answer = 0;
    if (t->operation == BALLOT)
        for (uint32_t lane = 0; lane < lanes; lane++)
            answer += (values[lane] >> 31) << (lane % 32);
    if (t->operation == VOTE)
        for (uint32_t lane = 0; lane < lanes; lane++)
            answer |= values[lane] < GML_RARE(lanes);
    if (t->operation == ADD)
        for (uint32_t lane = 0; lane < lanes; lane++)
            answer += values[lane];
    return t->operation == BROADCAST ? values[lanes - 1] : answer;
}

static void play_round(const teams *t, const uint32_t *values, uint32_t *next) {
    const uint32_t lanes = t->lanes;
    uint32_t answer = common_answer(t, values);
    if (t->operation == SHUFFLE)
        for (uint32_t lane = 0; lane < lanes; lane++)
            next[lane] = GML_NEXT_VALUE(values[lane], values[(values[lane] >> 24) & (lanes - 1)]);
    else if (t->operation == SCAN)
        for (uint32_t lane = 0; lane < lanes; lane++) {
            answer += values[lane];
            next[lane] = GML_NEXT_VALUE(values[lane], answer);
        }
    else
        for (uint32_t lane = 0; lane < lanes; lane++)
            next[lane] = GML_NEXT_VALUE(values[lane], answer);
}

/* The last team is filled up with zeros. */
static void play_teams(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const teams *t = in->args;
    for (size_t start = first - first % t->lanes; start < first + count; start += t->lanes) {
        uint32_t values[2][MOST_LANES] = {{0}};
        for (uint32_t lane = 0; lane < t->lanes && start + lane < t->count; lane++)
            values[0][lane] = gml_random_bits(t->seed, (uint32_t)start + lane);
        for (uint32_t round = 0; round < t->rounds; round++)
            play_round(t, values[round % 2], values[1 - round % 2]);
        for (size_t i = GML_MAX(start, first); i < GML_MIN(start + t->lanes, first + count); i++)
            ((uint32_t *)out)[i - first] = values[t->rounds % 2][i - start];
    }
}

static uint32_t team_lanes(gml_case *c) {
    const gml_value *value = gml_point_find(c->point, "lanes");
    if (value && gml_value_equals(*value, (gml_value){.text = "native"}))
        return GML_MIN(c->device->subgroup_size, MOST_LANES);
    return gml_power_of_two(c, "lanes", gml_param_in(c, "lanes", 1, MOST_LANES));
}

void gml_workload_subgroup_operations(gml_case *c) {
    const teams t = {.count = gml_count(c, 4),
                     .rounds = GML_UNROLLED_ROUNDS * gml_param_in(c, "passes", 1, 256),
                     .seed = gml_seed(c, 0),
                     .lanes = team_lanes(c),
                     .operation =
                         GML_CHOICE(c, "OPERATION", "ballot", "vote", "broadcast", "shuffle", "add", "scan", "none")};
    bool subgroups = GML_CHOICE(c, "through", "shared", "subgroup");
    gml_slot in = gml_input(c, gml_random(c, t.seed, t.count, GML_RANDOM_BITS));
    gml_slot out = gml_output(c, gml_recipe(c, &(gml_array_desc){t.count, .make = play_teams, .args = GML_BYTES(t)}));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out},
                                         .threads = {t.count},
                                         .push = GML_BYTES(t),
                                         .macros = {{"LANES", t.lanes}, {"WORKGROUP", MOST_LANES}},
                                         .subgroup_size = subgroups ? t.lanes : 0});
    gml_work(c, &(gml_work_desc){
                    .bytes = 8ULL * t.count, .items = (uint64_t)t.count * t.rounds, .ceiling = GML_CEILING_NONE});
}
