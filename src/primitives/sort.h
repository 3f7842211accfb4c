/* A stable radix sort of 32-bit keys, alone or each with a 32-bit value. It runs on every device. */
#pragma once

#include "case/case.h"

/* Each slot holds `count` words. The inputs stay as they are and must not overlap the outputs. */
typedef struct gml_sort_desc {
    gml_slot keys, values; /* `values` is optional */
    gml_slot sorted_keys, sorted_values;
    uint32_t count;    /* from 1 to 2^30 - 1 */
    uint32_t key_bits; /* only so many low bits decide the order, and the others travel along; default 32 */
} gml_sort_desc;

/* Appends the fastest sort that the device can run, with scratch of its own. */
void gml_append_sort(gml_case *c, const gml_sort_desc *desc);

/* A workgroup of the one-sweep sort. Zero leaves the choice to the sort, by device and count. If all of the size is
   left open, the engine chooses among candidates. */
typedef struct gml_sweep_shape {
    uint32_t workgroup, per_thread; /* a tile holds their product */
    uint32_t rounds;                /* in which the tile passes through shared memory */
    uint32_t silent_period;         /* every so many tiles, one seems to have stalled, which forces the fallback */
    uint32_t subgroup_size;
} gml_sweep_shape;

typedef struct gml_hybrid_options {
    gml_sweep_shape sweep;
    bool any_count;         /* the device is asked even if the keys are too few to gain */
    bool always_by_buckets; /* whatever the count and the keys are */
    bool is_whole_case;     /* the case's axes may shape its kernels, and it reports its stages and its plan */
} gml_hybrid_options;

/* gml_append_sort with options. Where buckets cannot gain anything, it is the one-sweep sort. */
void gml_append_hybrid_sort(gml_case *c, const gml_sort_desc *desc, const gml_hybrid_options *options);

/* One sweep a digit, from the lowest up. Without subgroup operations it is the multi-pass sort. */
void gml_append_onesweep_sort(gml_case *c, const gml_sort_desc *desc, gml_sweep_shape shape);

/* The textbook sort: for each digit, of 1 to 8 bits, count, scan and scatter. It needs no optional feature. */
void gml_append_multi_pass_sort(gml_case *c, const gml_sort_desc *desc, uint32_t digit_bits);
