/* The host's stable sort, for references. */
#pragma once

#include <stdint.h>

typedef struct gml_keys {
    uint32_t (*at)(const void *context, uint32_t index); /* called several times for an index, on any thread */
    const void *context;
    uint32_t count;
    uint32_t bits; /* 1 to 32 low bits decide */
} gml_keys;

/* Writes the indices of the keys in sorted order. */
void gml_order_keys(gml_keys keys, uint32_t *order);
