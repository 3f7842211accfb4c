/* Reads a fixed number of `lines`, spread evenly over the case's size, which may take many buffers of `buffer_mib`.
   The `readers` are one thread or many, of which runs of `together` read neighbouring lines. An item is a load. */
#include "workloads/workloads.h"

#include "../../shaders/include/shuffle.h"
#include "../../shaders/tlb/lines.h"

#define LINE_BYTES (4ULL * GML_TLB_LINE_WORDS)
#define UNROLLED 8
#define FEWEST_STEPS 16
#define MOST_CELL_LINES (1U << 20) /* gml_tlb_line would overflow */

typedef struct walk {
    uint32_t threads, steps, bits, cell_lines, buffer_bits, seed; /* the push constants */
    uint32_t together_bits;
} walk;

static uint32_t buffer_seed(const walk *w, uint32_t buffer) { return gml_random_bits(~w->seed, buffer); }

static void sum_loads(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const walk w = *(const walk *)in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        uint32_t sum = 0;
        for (uint32_t step = 0; step < w.steps; step++) {
            uint32_t line =
                gml_tlb_line(step * w.threads + (uint32_t)(first + i), w.bits, w.together_bits, w.cell_lines, w.seed);
            uint32_t index = line % (1U << w.buffer_bits) * GML_TLB_LINE_WORDS + word % GML_TLB_SECTOR_WORDS;
            word = gml_random_bits(buffer_seed(&w, line >> w.buffer_bits), index);
            sum += word;
        }
        ((uint32_t *)out)[i] = sum;
    }
}

/* Gives a table of the buffers' addresses, or the only buffer on a device that has none. */
static gml_slot add_span(gml_case *c, const walk *w, uint64_t lines) {
    const uint64_t buffer_lines = 1ULL << w->buffer_bits;
    const uint32_t count = (uint32_t)gml_ceil_div(lines, buffer_lines);
    gml_addresses addresses = {gml_arena_allocate(&c->arena, count, sizeof(gml_address)), count};
    gml_slot buffer = {0};
    if (count > 1)
        gml_require(c, GML_FEATURE_BUFFER_ADDRESS);
    for (uint32_t i = 0; i < count; i++) {
        size_t words = GML_MIN(buffer_lines, lines - i * buffer_lines) * GML_TLB_LINE_WORDS;
        buffer =
            gml_resource(c, &(gml_resource_desc){"span", gml_random(c, buffer_seed(w, i), words, GML_RANDOM_BITS)});
        addresses.items[i] = (gml_address){8 * i, buffer.id};
    }
    if (!c->device->has[GML_FEATURE_BUFFER_ADDRESS])
        return buffer;
    return gml_resource(
        c, &(gml_resource_desc){.data = gml_random(c, 0, 2ULL * count, GML_RANDOM_BITS), .addresses = addresses});
}

/* Past the TLB's reach a load costs up to a thousand times more, so far fewer threads keep the device as busy. */
static uint32_t many_threads(uint64_t size) {
    return (uint32_t)GML_MIN(GML_MIN(size / 2, 1U << 20), GML_MAX((1ULL << 49) / size, 1U << 14));
}

void gml_workload_tlb(gml_case *c) {
    const uint64_t size = c->point->size_bytes;
    const uint64_t lines = gml_floor_pow2(GML_MIN(gml_param_in(c, "lines", 1, 1U << 20), size / LINE_BYTES));
    const uint64_t together = gml_floor_pow2(gml_param_in(c, "together", 1, 1U << 20));
    const uint64_t largest = GML_MIN(lines * MOST_CELL_LINES, UINT32_MAX) * LINE_BYTES;
    if (lines < together || size > largest) {
        gml_skip(c, "the size must hold a line for each of the %u threads that go together, and at most %s",
                 (uint32_t)together, gml_format_size(largest).text);
        return;
    }
    const uint64_t buffer_bytes =
        GML_MIB * gml_param_or(c, "buffer_mib", (uint32_t)(c->device->max_buffer_bytes / GML_MIB), 1, 4096);
    walk w = {GML_CHOICE(c, "readers", "one", "many") ? many_threads(size) : 1,
              .bits = gml_bits_for((uint32_t)lines),
              .cell_lines = (uint32_t)(size / LINE_BYTES / lines),
              .buffer_bits = gml_bits_for((uint32_t)gml_floor_pow2(buffer_bytes / LINE_BYTES)),
              .seed = gml_seed(c, 0),
              .together_bits = gml_bits_for((uint32_t)together)};
    w.steps = (uint32_t)gml_round_up(GML_MAX(gml_ceil_div(lines, w.threads), FEWEST_STEPS), UNROLLED);

    gml_slot span = add_span(c, &w, lines * w.cell_lines);
    gml_slot sums = gml_output(c, gml_recipe(c, &(gml_array_desc){w.threads, .make = sum_loads, .args = GML_BYTES(w)}));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {span, sums},
                                         .threads = {w.threads},
                                         .push = {&w, offsetof(walk, together_bits)},
                                         .macros = {{"TOGETHER_BITS", w.together_bits}, {"UNROLLED", UNROLLED}}});
    gml_work(c, &(gml_work_desc){.items = (uint64_t)w.threads * w.steps,
                                 .working_set_bytes = lines * LINE_BYTES,
                                 .ceiling = GML_CEILING_NONE});
    gml_metric(c, "threads", w.threads);
}
