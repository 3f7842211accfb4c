/* The memory of bound cases. Cases take turns on the device, so they work in the same regions; only uploaded data has
   regions to itself. A region that no case holds is kept for later ones, within a limit.

   Where a buffer lies decides which cache slices and memory banks it meets, and so moves a time by a few percent, or by
   a third at the edge of a cache. With fixed places, each case's buffers are therefore cut, in order, from the start of
   one shared allocation: their places depend on the case alone, not on what ran before it. */
#pragma once

#include "gpu/gpu.h"

typedef struct gml_region {
    gml_buffer *buffer;
    gml_image *image;
    gml_placement placement;
    uint64_t bytes;
    bool is_cut; /* from the shared allocation, at `offset` */
    uint64_t offset;
    uint64_t purpose; /* the key of the only data or image that it serves; 0 for any buffer */
    uint64_t content; /* the key of what it holds; 0 if that is not known */
    size_t holders;
    uint64_t last_case;
} gml_region;

/* Set the first two, and zero the rest. */
typedef struct gml_memory {
    gml_gpu *gpu;
    bool fixed_places;
    gml_buffer *shared;
    uint64_t shared_bytes, shared_used;
    gml_region **regions;
    size_t region_count;
    uint64_t case_number, largest_case_bytes;
    uint64_t trimmed_at;   /* a case number */
    bool others_hold_some; /* than the case that is being bound */
    bool ran_short;        /* for that case, while they did */
} gml_memory;

/* Before the regions of a case that needs about `bytes`. */
bool gml_memory_begin_case(gml_memory *memory, uint64_t bytes, gml_error *error);
bool gml_memory_has_fixed_place(const gml_memory *memory, const gml_resource_desc *resource);
/* A buffer of at least `bytes` for the resource, with its image if it is one. */
gml_region *gml_memory_hold(gml_memory *memory, const gml_resource_desc *resource, uint64_t bytes, gml_error *error);
/* A device-local buffer for the data with this key alone. */
gml_region *gml_memory_hold_upload(gml_memory *memory, uint64_t key, uint64_t bytes, gml_error *error);
/* It accepts NULL. */
void gml_memory_let_go(gml_memory *memory, gml_region *region);

/* Notes what a region is about to hold, and tells whether it does already. 0 stands for anything. */
bool gml_memory_claim(gml_memory *memory, gml_region *region, uint64_t content);
/* After a failure, what the regions hold is not trusted. */
void gml_memory_forget_contents(gml_memory *memory);
/* Frees the regions that no case has used since the last call. */
void gml_memory_trim_unused(gml_memory *memory);
void gml_memory_destroy(gml_memory *memory);
