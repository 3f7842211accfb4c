#pragma once

#include <stddef.h>

typedef void (*gml_block_fn)(void *context, size_t first, size_t count);

/* Calls `run` on blocks of [0, count), none longer than `max_block`, in any order and on several threads. */
void gml_parallel_for(size_t count, size_t max_block, gml_block_fn run, void *context);

/* memcpy, on several threads past 1 MiB. */
void gml_parallel_copy(void *to, const void *from, size_t bytes);

/* How many threads gml_parallel_for uses: 1 without OpenMP. Where there are cores to spare, it leaves one to the thread
   that keeps a GPU's clock up, since drivers spin while they wait. */
unsigned gml_parallel_threads(void);
