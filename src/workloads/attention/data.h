/* One decoding step's queries and KV cache, and the result that they give in any layout. */
#pragma once

#include "../../../shaders/attention/sizes.h"
#include "case/case.h"

#define GML_HEAD_BYTES (2 * GML_HEAD_WIDTH)

typedef struct gml_sequence {
    uint32_t tokens, seed;
} gml_sequence;

typedef struct gml_kv_cache {
    gml_sequence sequence;
    uint32_t layout, page_tokens; /* 1 unless the layout is GML_PAGED */
} gml_kv_cache;

/* The queries, and then the page table. */
const gml_array *gml_attention_request(gml_case *c, gml_kv_cache cache);
const gml_array *gml_attention_keys(gml_case *c, gml_kv_cache cache);
const gml_array *gml_attention_values(gml_case *c, gml_kv_cache cache);
const gml_array *gml_attention_result(gml_case *c, gml_sequence sequence);
