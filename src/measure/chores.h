/* The engine's own work on the device, outside the timestamps. */
#pragma once

#include "measure/kernels.h"

typedef enum gml_chore {
    GML_CHORE_GENERATE, /* one for each GML_RANDOM_* kind */
    GML_CHORE_COPY = GML_CHORE_GENERATE + GML_RANDOM_SIGNS + 1,
    GML_CHORE_EVICT,
    GML_CHORE_DIGEST,
    GML_CHORE_CANARY,
    GML_CHORE_COUNT
} gml_chore;

typedef struct gml_chores {
    gml_gpu *gpu;
    const gml_kernel *kernels[GML_CHORE_COUNT];
    gml_view sink;
    gml_view eviction, eviction_sums; /* empty until gml_chores_prepare_eviction */
} gml_chores;

/* Destroy it even after a failure. */
bool gml_chores_create(gml_chores *chores, gml_gpu *gpu, gml_kernels *kernels, const char *shader_dir,
                       gml_error *error);
void gml_chores_destroy(gml_chores *chores);
bool gml_chores_prepare_eviction(gml_chores *chores, gml_commands *commands, uint64_t bytes, gml_error *error);

typedef enum gml_spin { GML_SPIN_CANARY, GML_SPIN_IDLE, GML_SPIN_LOAD } gml_spin;
gml_launch gml_chore_spin(const gml_chores *chores, gml_spin spin);

void gml_chore_generate(const gml_chores *chores, gml_commands *commands, gml_random_args random, gml_view to);
void gml_chore_copy(const gml_chores *chores, gml_commands *commands, gml_view from, gml_view to);
/* Reads, so that no dirty line is left for the timed work to write back. */
void gml_chore_evict(const gml_chores *chores, gml_commands *commands);
/* Adds to the 64 bits at `index` in `digests`. */
void gml_chore_digest(const gml_chores *chores, gml_commands *commands, gml_view of, gml_view digests, uint32_t index);
