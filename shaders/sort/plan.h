// What the hybrid sort decides on the device, and its kernels then follow. This file is both C and GLSL.
//
// A bucket holds the keys that agree in their two leading digits. A segment is one bucket, or a few neighbouring
// ones, that a workgroup sorts in shared memory. A large bucket is too large for that.
#ifndef GML_SORT_PLAN_H
#define GML_SORT_PLAN_H

#define GML_SORT_MAX_PASSES 8

// The indirect dispatches.
#define GML_SORT_FINISH_GRID 0
#define GML_SORT_COUNT_GRID 1
#define GML_SORT_SWEEP_GRID 2
#define GML_SORT_GRIDS 3

#ifdef VULKAN
#define GML_WORD uint
#define GML_STRUCT
#else
#define GML_WORD uint32_t
#define GML_STRUCT struct
#endif

struct gml_sort_digit {
    GML_WORD shift, mask;
    GML_WORD totals; // where its counts start: in the table, or among a large bucket's
    GML_WORD unused;
};

// Laid out alike as a uniform and as a storage buffer.
struct gml_sort_plan {
    GML_WORD by_buckets; // else every pass sweeps all keys, from the lowest digit up
    GML_WORD segments, large_buckets;
    GML_WORD tiles; // of the large buckets
    GML_WORD keys_in_segments;
    GML_WORD merged_segments; // whose bins were too crowded
    GML_WORD unused, also_unused;
    GML_STRUCT gml_sort_digit digits[GML_SORT_MAX_PASSES]; // by pass
};

#endif
