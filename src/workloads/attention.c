/* One decoding step of grouped-query attention over `tokens` cached tokens. `layout` says how the cache lies, in pages
   of `page_tokens` if it is paged, and `method` how the softmax is computed. */
#include "workloads/attention/data.h"
#include "workloads/pieces/shuffles.h"
#include "workloads/workloads.h"

#include <math.h>

#define MAX_TOKENS (1U << 21)
#define ASSUMED_COMPUTE_UNITS 32 /* where the driver does not tell */
#define RECORD_BYTES (4ULL * (GML_HEAD_WIDTH + 4))
#define PLAIN_TILE_TOKENS 32
#define PLAIN_GROUPS_PER_UNIT 32

enum { THREE_PASSES, ONLINE_SPLIT, TUNED };

typedef struct step {
    gml_kv_cache cache;
    gml_slot request, keys, values, result;
} step;

static gml_dispatch_desc reader(const step *s, const char *shader, gml_slot out, uint32_t workgroup) {
    return (gml_dispatch_desc){
        shader,
        {s->request, s->keys, s->values, out},
        .macros = {{"LAYOUT", s->cache.layout}, {"PAGE_TOKENS", s->cache.page_tokens}, {"WORKGROUP", workgroup}}};
}

static void append_three_passes(gml_case *c, const step *s) {
    const uint32_t tokens = s->cache.sequence.tokens, push[] = {tokens, 1};
    const uint32_t usual = gml_device_default_workgroup(c->device), widest = gml_workgroup_up_to(c->device, 1024);
    const gml_slot scores = gml_scratch(c, 4ULL * GML_QUERY_HEADS * tokens);

    gml_dispatch_desc dispatch = reader(s, "attention/scores.comp", scores, usual);
    dispatch.groups[0] = GML_KV_HEADS * gml_ceil_div(tokens, usual);
    dispatch.push = (gml_bytes)GML_BYTES(push);
    dispatch.slots[2] = (gml_slot){0};
    gml_stage(c, "scores");
    gml_dispatch(c, &dispatch);

    dispatch = (gml_dispatch_desc){
        "attention/normalise.comp", {scores}, .groups = {GML_QUERY_HEADS}, .push = GML_BYTES(tokens)};
    gml_define_row_reduce(c, &dispatch, widest);
    gml_stage(c, "softmax");
    gml_dispatch(c, &dispatch);

    dispatch = reader(s, "attention/weighted_sum.comp", s->result, widest);
    dispatch.slots[1] = scores;
    dispatch.groups[0] = GML_QUERY_HEADS;
    dispatch.push = (gml_bytes)GML_BYTES(push);
    gml_stage(c, "weighted sum");
    gml_dispatch(c, &dispatch);
}

/* Into as many splits as give each compute unit its workgroups, all running at once. */
static void append_splits(gml_case *c, const step *s, gml_dispatch_desc dispatch, uint32_t tile_tokens,
                          uint32_t groups_per_unit) {
    const uint64_t groups = (uint64_t)groups_per_unit * gml_compute_units_or(c->device, ASSUMED_COMPUTE_UNITS);
    const uint32_t tokens = s->cache.sequence.tokens;
    const uint32_t splits = (uint32_t)GML_MIN(GML_MAX(groups / GML_KV_HEADS, 1), gml_ceil_div(tokens, tile_tokens));
    const uint32_t push[] = {tokens, splits};
    const gml_slot records = gml_scratch(c, RECORD_BYTES * GML_QUERY_HEADS * splits);
    dispatch.slots[3] = records;
    dispatch.groups[0] = (uint64_t)GML_KV_HEADS * splits;
    dispatch.push = (gml_bytes)GML_BYTES(push);
    gml_dispatch(c, &dispatch);

    gml_dispatch(c, &(gml_dispatch_desc){"attention/merge.comp",
                                         {records, s->result},
                                         .groups = {GML_QUERY_HEADS * GML_HEAD_WIDTH / 32},
                                         .push = GML_BYTES(splits),
                                         .only_these_macros = true});
}

static void append_online_split(gml_case *c, const step *s, const char *shader) {
    gml_dispatch_desc dispatch = reader(s, shader, (gml_slot){0}, PLAIN_TILE_TOKENS);
    gml_define(c, &dispatch, "IN_REGISTERS", 0);
    append_splits(c, s, dispatch, PLAIN_TILE_TOKENS, PLAIN_GROUPS_PER_UNIT);
}

/* The kernel needs over 100 registers a thread. Intel's GPUs have too few, and take the last shape. */
static void append_tuned(gml_case *c, const step *s) {
    const gml_candidate shape =
        gml_fit(c, &(gml_candidates){"attention/tuned.comp",
                                     {"WORKGROUP", "GROUPS_PER_UNIT", "IN_REGISTERS"},
                                     {{{128, 3, 1}}, {{128, 8, 1}}, {{32, PLAIN_GROUPS_PER_UNIT, 0}}},
                                     .bytes = s->keys.bytes + s->values.bytes});
    const uint32_t workgroup = shape.values[0], lanes = GML_MIN(shape.subgroup_size, GML_HEAD_VECTORS);
    if (!shape.values[2] || lanes < 4 || !gml_can_shuffle(c, shape.subgroup_size, workgroup)) {
        gml_fall_back(c, "online_split");
        append_online_split(c, s, "attention/tuned.comp");
        return;
    }
    if (workgroup < 32)
        gml_reject(c, "WORKGROUP is %u, but must be at least 32", workgroup);
    gml_dispatch_desc dispatch = reader(s, "attention/tuned.comp", (gml_slot){0}, workgroup);
    gml_define_shape(c, &dispatch, &shape);
    gml_define(c, &dispatch, "LANES", lanes);
    append_splits(c, s, dispatch, workgroup / 4, shape.values[1]);
}

void gml_workload_attention(gml_case *c) {
    const gml_sequence sequence = {gml_param_in(c, "tokens", 1, MAX_TOKENS), gml_seed(c, 0)};
    const uint32_t layout = GML_CHOICE(c, "layout", "token_major", "head_major", "paged", "heads_interleaved");
    const uint32_t method = GML_CHOICE(c, "method", "three_passes", "online_split", "tuned");
    const uint64_t key_bytes = (uint64_t)sequence.tokens * GML_KV_HEADS * GML_HEAD_BYTES;
    if (key_bytes > c->point->size_bytes)
        gml_skip(c, "the keys of %u tokens need a --size of %llu bytes", sequence.tokens,
                 (unsigned long long)key_bytes);

    step s = {{sequence, layout, layout == GML_PAGED ? gml_param_or(c, "page_tokens", 16, 1, 4096) : 1}};
    s.request = gml_input(c, gml_attention_request(c, s.cache));
    s.keys = gml_input(c, gml_attention_keys(c, s.cache));
    s.values = gml_input(c, gml_attention_values(c, s.cache));
    /* A token of average weight moves a result by about 74 / tokens: 20 times this at 131072 tokens. */
    s.result = gml_resource(c, &(gml_resource_desc){"the result", .expect = gml_attention_result(c, sequence),
                                                    .tolerance = 1e-2 / sqrt(sequence.tokens)});
    if (method == THREE_PASSES)
        append_three_passes(c, &s);
    else if (method == ONLINE_SPLIT)
        append_online_split(c, &s, "attention/online_split.comp");
    else
        append_tuned(c, &s);
    gml_work(c, &(gml_work_desc){.bytes = 2 * key_bytes + 6ULL * GML_QUERY_HEADS * GML_HEAD_WIDTH,
                                 .flops = 4ULL * sequence.tokens * GML_QUERY_HEADS * GML_HEAD_WIDTH,
                                 .items = sequence.tokens,
                                 .ceiling = GML_CEILING_READ});
}
