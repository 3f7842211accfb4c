/* Follows chains of dependent loads through a working set, in global or in shared `memory`. An item is one step of all
   the chains at once, so the time per item is a load's latency. */
#include "primitives/primitives.h"
#include "workloads/workloads.h"

#include <string.h>

#define LINE_WORDS 32
#define UNROLLED 32
/* Enough that launching, and the first touch of each line in a first-level cache, add little to a step. */
#define FEWEST_STEPS 16384
#define FEWEST_CYCLES 8
#define MOST_CYCLES 32

typedef struct chains {
    uint32_t seed, cycle_lines, steps;
    uint32_t mask; /* 2^k - 1, which covers a cycle's lines */
} chains;

/* This generator visits every number under 2^k, so passing over those that are too large leaves one whole cycle. */
static uint32_t next_word(const chains *ch, uint32_t word) {
    uint32_t cycle = word / LINE_WORDS / ch->cycle_lines;
    uint32_t line = word / LINE_WORDS % ch->cycle_lines;
    uint32_t increment = gml_random_bits(ch->seed, cycle) | 1;
    do
        line = (line * 0x2c9277b5U + increment) & ch->mask;
    while (line >= ch->cycle_lines);
    return (cycle * ch->cycle_lines + line) * LINE_WORDS;
}

static void make_lines(const gml_ingredients *in, size_t first, size_t count, void *out) {
    memset(out, 0, 4 * count * LINE_WORDS);
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i * LINE_WORDS] = next_word(in->args, (uint32_t)(first + i) * LINE_WORDS);
}

static void sum_visits(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const chains *ch = in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t at = (uint32_t)(first + i) * ch->cycle_lines * LINE_WORDS;
        uint32_t sum = 0;
        for (uint32_t step = 0; step < ch->steps; step++) {
            at = next_word(ch, at);
            sum += at;
        }
        ((uint32_t *)out)[i] = sum;
    }
}

void gml_workload_chase(gml_case *c) {
    bool in_shared = GML_CHOICE(c, "memory", "global", "shared");
    uint32_t lines = gml_count(c, 4ULL * LINE_WORDS);
    uint32_t spacing = c->device->subgroup_size;
    uint32_t wanted = GML_MAX(FEWEST_CYCLES, (uint32_t)gml_floor_pow2(lines / FEWEST_STEPS));
    uint32_t room = gml_widest_workgroup(c->device) / spacing;
    uint32_t cycles = GML_MIN(GML_MIN(wanted, MOST_CYCLES), GML_MIN(room, lines));

    /* Every run goes all the way round, so a line's last use is always one working set ago. */
    chains ch = {.seed = gml_seed(c, 0), .cycle_lines = lines / cycles};
    ch.steps = (uint32_t)gml_round_up(GML_MAX(ch.cycle_lines, FEWEST_STEPS), UNROLLED);
    ch.mask = (uint32_t)gml_floor_pow2(2ULL * ch.cycle_lines - 1) - 1;
    lines = ch.cycle_lines * cycles;
    if (ch.steps > 1U << 20)
        gml_skip(c, "a chase of %u steps could outlast the device's watchdog", ch.steps);

    gml_slot links = gml_input(
        c, gml_recipe(c, &(gml_array_desc){lines, .width = LINE_WORDS, .make = make_lines, .args = GML_BYTES(ch)}));
    gml_slot sums = gml_output(c, gml_recipe(c, &(gml_array_desc){cycles, .make = sum_visits, .args = GML_BYTES(ch)}));
    const uint32_t push[] = {ch.steps, ch.cycle_lines * LINE_WORDS, spacing};
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {links, sums},
                                         .groups = {1},
                                         .push = GML_BYTES(push),
                                         .macros = {{"WORKGROUP", (int64_t)cycles * spacing},
                                                    {"SHARED_WORDS", in_shared ? lines * LINE_WORDS : 0},
                                                    {"LINE_WORDS", LINE_WORDS},
                                                    {"UNROLLED", UNROLLED}}});
    gml_work(c, &(gml_work_desc){.items = ch.steps, .working_set_bytes = links.bytes, .ceiling = GML_CEILING_NONE});
    gml_metric(c, "loads_in_flight", cycles);
}
