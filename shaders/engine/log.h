// The buffer to which an instrumented shader reports, as offsets in words. For both C and GLSL.
#ifndef GML_LOG_H
#define GML_LOG_H

// Set by the host. Where the grid is 0, the shader reports it.
#define GML_LOG_GRID 0
#define GML_LOG_GROUP_PERIOD 3 // one workgroup in this many logs its accesses; 0 for none
#define GML_LOG_WITH_ENDS 4    // and so do the first and the last
#define GML_LOG_MOST_VISITS 5  // of one thread to one site, after which it logs no more there
#define GML_LOG_TOTALS 6       // where each site's visits are added up; 0 for nowhere
#define GML_LOG_STRIPES 7      // words for each site's total, a power of two
#define GML_LOG_ACCESSES 8
#define GML_LOG_ACCESS_ROOM 9
#define GML_LOG_LINE_SHIFT 10 // one pair of cache lines in 2^this is logged, by every workgroup
#define GML_LOG_TOUCHES 11
#define GML_LOG_TOUCH_ROOM 12 // 0 for no such log
#define GML_LOG_FILTER 13     // a hash table of recent touches, which are not logged again
#define GML_LOG_FILTER_MASK 14
#define GML_LOG_RECENT_SHIFT 15 // the filter forgets after a time of 2^this
#define GML_LOG_STRAYS 16

// A touch's time. Workgroups run in waves of as many as the target holds, and those of a wave take turns. In its turn,
// each thread goes on until it has met a few new cache lines: what it has just loaded does not make it wait.
#define GML_LOG_WAVE 17
#define GML_LOG_WAVE_TIME 18
#define GML_LINES_A_TURN 2

// Set by the shader. The counts go on past the room.
#define GML_LOG_SEEN_GRID 20
#define GML_LOG_SEEN_LANES 23
#define GML_LOG_ACCESS_COUNT 32
#define GML_LOG_TOUCH_COUNT 64

// A region is what a descriptor binds, by its slot, or a buffer that has an address. Those follow, in the order of
// their addresses, and then the elements of arrays of descriptors.
#define GML_LOG_REGIONS 96
#define GML_SLOT_REGIONS 32
#define GML_ADDRESS_REGIONS 64
#define GML_ELEMENT_REGIONS (GML_SLOT_REGIONS + GML_ADDRESS_REGIONS)
#define GML_NO_REGION 0xffffffffU
#define GML_REGION_BYTES 0      // of a buffer, or of an image's texel
#define GML_REGION_FIRST_LINE 1 // in a numbering of all the case's cache lines
#define GML_REGION_ADDRESS 2    // two words
#define GML_REGION_EXTENT 4     // three words
#define GML_REGION_WORDS 8

// One report for each access of the shader: its first visit out of range.
#define GML_STRAY_SEEN 0
#define GML_STRAY_GROUP 1 // three words
#define GML_STRAY_THREAD 4
#define GML_STRAY_REGION 5
#define GML_STRAY_VALUES 6 // an index, the array's length and the byte offset; or a texel's coordinates
#define GML_STRAY_WORDS 9
#define GML_GRAVITY_SHIFT 28
#define GML_NO_INDEX 0xffffffffU // these three stand for a length
#define GML_PAST_DESCRIPTORS 0xfffffffeU
#define GML_TO_THE_END 0xfffffffdU

#define GML_ACCESS_WORDS 5 // site | thread << 16, workgroup, iteration, byte offset, region or barriers passed
#define GML_TOUCH_WORDS 3  // cache line, site | byte in the line << 16 | a texel's bytes << 24, time
#define GML_LINE_BYTES 128

#endif
