/* Moves data between the host and a buffer in chunks, so that the bus and the CPU work at once and no host copy of
   the whole is needed. */
#pragma once

#include "execute/arrays.h"
#include "gpu/gpu.h"

typedef struct gml_staging {
    gml_buffer *buffers[2];
    gml_commands *commands[2];
} gml_staging;

/* Destroy it even after a failure. */
bool gml_staging_create(gml_staging *staging, gml_gpu *gpu, gml_error *error);
void gml_staging_destroy(gml_staging *staging);
/* Fails unless the device really executes what is submitted. */
bool gml_staging_probe(gml_staging *staging, gml_commands *commands, gml_error *error);

bool gml_staging_upload(gml_staging *staging, const gml_array_reader *reader, gml_view to, gml_error *error);

/* Gets each chunk, in order, and returns whether to go on. */
typedef bool (*gml_chunk_fn)(void *context, size_t first, size_t count, const void *elements);
bool gml_staging_download(gml_staging *staging, gml_view from, size_t count, size_t element_bytes, gml_chunk_fn visit,
                          void *context, gml_error *error);
/* All of `from`, into `out`. */
bool gml_staging_fetch(gml_staging *staging, gml_view from, void *out, gml_error *error);
