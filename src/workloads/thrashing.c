/* Reads `passes` times the case's size, all of it from a span of `span_bytes`, in some `order`. */
#include "case/streams.h"
#include "workloads/pieces/traffic.h"
#include "workloads/workloads.h"

#include "../../shaders/include/shuffle.h"
#include "../../shaders/thrashing/order.h"

#define VECTOR_BYTES 16ULL
#define BLOCK_BYTES (VECTOR_BYTES << GML_ORDER_LINE_BITS)

typedef struct tour {
    uint32_t order, bits, row_bits, seed, tile_loads;
} tour;

static void sum_tiles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const tour t = *(const tour *)in->args;
    for (size_t tile = 0; tile < count; tile++) {
        uint32_t sum = 0;
        for (uint32_t i = 0; i < t.tile_loads; i++) {
            uint32_t vector =
                gml_order_address(t.order, (uint32_t)(first + tile) * t.tile_loads + i, t.bits, t.row_bits, t.seed);
            for (uint32_t word = 0; word < 4; word++)
                sum += gml_random_bits(t.seed, 4 * vector + word);
        }
        ((uint32_t *)out)[tile] = sum;
    }
}

void gml_workload_thrashing(gml_case *c) {
    uint64_t size = VECTOR_BYTES * gml_count(c, VECTOR_BYTES);
    uint64_t span = gml_param_in(c, "span_bytes", 1, UINT32_MAX);
    uint32_t order =
        GML_CHOICE(c, "order", "sequential", "shuffled_blocks", "random", "stride", "skewed_stride", "random_in_page");
    uint64_t stride = gml_param_or(c, "stride_bytes", BLOCK_BYTES, BLOCK_BYTES, UINT32_MAX);
    if (order == GML_ORDER_RANDOM_IN_PAGE)
        stride = GML_MAX(GML_MIN(span, GML_PAGE_BYTES), VECTOR_BYTES << GML_ORDER_RUN_BITS);
    if (span != gml_floor_pow2(span) || stride != gml_floor_pow2(stride) || span < stride || span > size) {
        gml_skip(c, "the stride and the span must be powers of two, and the span from %s up to the size",
                 gml_format_size(stride).text);
        return;
    }
    uint32_t workgroup = gml_device_default_workgroup(c->device);
    const tour t = {order, gml_bits_for((uint32_t)(span / VECTOR_BYTES)),
                    gml_bits_for((uint32_t)(stride / VECTOR_BYTES)), gml_seed(c, 0), workgroup * GML_ORDER_LOADS};
    uint64_t tile_bytes = VECTOR_BYTES * t.tile_loads;
    uint32_t tiles = (uint32_t)gml_ceil_div(gml_param_in(c, "passes", 1, 16) * size, tile_bytes);
    const uint32_t push[] = {tiles, t.bits, t.row_bits, t.seed};

    const gml_array *one_pass =
        gml_recipe(c, &(gml_array_desc){gml_ceil_div(span, tile_bytes), .make = sum_tiles, .args = GML_BYTES(t)});
    gml_slot in = gml_input(c, gml_random(c, t.seed, span / 4, GML_RANDOM_BITS));
    gml_slot out = gml_output(c, gml_repeated(c, one_pass, tiles));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out},
                                         .groups = {tiles},
                                         .push = GML_BYTES(push),
                                         .macros = {{"ORDER", t.order}, {"WORKGROUP", workgroup}}});
    gml_work(c, &(gml_work_desc){.bytes = tiles * tile_bytes,
                                 .items = (uint64_t)tiles * t.tile_loads,
                                 .working_set_bytes = span,
                                 .ceiling = GML_CEILING_READ});
}
