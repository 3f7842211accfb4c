/* The cases that reach a device's limits. The engine measures its ceilings with them, and workloads measure them as
   experiments. Each takes the variant's shader if there is one, and WORKGROUP and VECTORS if they are set. */
#pragma once

#include "case/case.h"

#include "../../shaders/engine/streams.h"

void gml_describe_write(gml_case *c);
void gml_describe_copy(gml_case *c);
/* Sums each tile of the buffer. */
void gml_describe_read(gml_case *c);
/* The same, `passes` times: each window of `window_bytes` is read that often before the next one. */
void gml_describe_replay(gml_case *c, uint64_t window_bytes, uint32_t passes);
void gml_describe_multiply_add(gml_case *c);

/* An array of `count` words: `words`, over and over. */
const gml_array *gml_repeated(gml_case *c, const gml_array *words, size_t count);
/* The sum of every `tile_step`th tile of `count` random words, for any kernel that proves its reads that way. */
const gml_array *gml_tile_sums(gml_case *c, uint32_t seed, uint32_t count, uint32_t tile_words, uint32_t tile_step);
