#pragma once

#include <stddef.h>

typedef void (*gml_block_fn)(void *context, size_t first, size_t count);

/* Calls `run` on blocks of [0, count), none longer than `max_block`, in any order and on several threads. */
void gml_parallel_for(size_t count, size_t max_block, gml_block_fn run, void *context);

/* memcpy, on several threads past 1 MiB. */
void gml_parallel_copy(void *to, const void *from, size_t bytes);

/* How many threads gml_parallel_for uses: 1 without OpenMP. */
unsigned gml_parallel_threads(void);

/* Leaves a core to a thread that must not wait, where there are cores to spare. */
void gml_parallel_spare_one_core(void);
