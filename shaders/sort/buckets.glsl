// The lists that find_buckets.comp makes. See plan.h for the words.
#include "plan.h"

struct Segment {
    uint first, count;
    uint bits; // its keys differ only in so many low ones
};

// A part of a large bucket, for one workgroup to count and to sweep.
struct BucketTile {
    uint first, count; // of the bucket's keys
    uint first_tile;   // the bucket's
    uint totals;       // where the bucket's counts of each low digit start. The word before says if it needs sorting
};

// A VkDispatchIndirectCommand.
struct Grid { uint x, y, z; };
