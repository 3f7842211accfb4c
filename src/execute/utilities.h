/* The engine's own kernels, which run outside the timestamps. */
#pragma once

#include "execute/kernels.h"

typedef enum gml_utility {
    GML_UTILITY_GENERATE, /* one for each GML_RANDOM_* kind */
    GML_UTILITY_COPY = GML_UTILITY_GENERATE + GML_RANDOM_SIGNS + 1,
    GML_UTILITY_EVICT,
    GML_UTILITY_DIGEST,
    GML_UTILITY_CANARY,
    GML_UTILITY_COUNT
} gml_utility;

typedef struct gml_utilities {
    gml_gpu *gpu;
    const gml_kernel *kernels[GML_UTILITY_COUNT];
    gml_view sink;
    gml_view digests, digests_on_host; /* empty until gml_utilities_prepare_digests */
    gml_view eviction, eviction_sums;  /* empty until gml_utilities_prepare_eviction */
} gml_utilities;

/* Destroy it even after a failure. */
bool gml_utilities_create(gml_utilities *utilities, gml_gpu *gpu, gml_kernels *kernels, const char *shader_dir,
                          gml_error *error);
void gml_utilities_destroy(gml_utilities *utilities);
bool gml_utilities_prepare_eviction(gml_utilities *utilities, gml_commands *commands, uint64_t bytes, gml_error *error);
bool gml_utilities_prepare_digests(gml_utilities *utilities, size_t count, gml_error *error);

typedef enum gml_spin { GML_SPIN_CANARY, GML_SPIN_IDLE, GML_SPIN_LOAD } gml_spin;
gml_launch gml_utility_spin(const gml_utilities *utilities, gml_spin spin);

void gml_utility_generate(const gml_utilities *utilities, gml_commands *commands, gml_random_args random, gml_view to);
void gml_utility_copy(const gml_utilities *utilities, gml_commands *commands, gml_view from, gml_view to);
/* Reads, so that no dirty line is left for the timed work to write back. */
void gml_utility_evict(const gml_utilities *utilities, gml_commands *commands);
/* Adds to the 64 bits at `index` of `digests`. */
void gml_utility_digest(const gml_utilities *utilities, gml_commands *commands, gml_view of, uint32_t index);
