// The functions that src/shader/instrument.c links into a copy of a shader, and calls around its accesses. Without
// TRACE they only report those that are out of range. Parameters are const, which passes them by value.
// With QUICK they report only how grave the gravest was, which a driver compiles in a third of the time.
//
// None has a loop: lavapipe ends a thread's loops after 65535 iterations in all, and the shader may need them. They are
// inlined at every access, where each use of the buffer adds much to the time that a driver takes to compile.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#include "log.h"
#include "random.h"

layout(local_size_x = 1) in;
layout(binding = 0) buffer Log { uint words[]; };

uvec3 group;
uint thread, group_number, lane_number;
uint most_visits, accesses, access_room, totals, stripes;
uint line_shift, touches, touch_room, recent, recent_mask, recent_shift;
uint wave, start_time, lines_met;
uvec2 last_lines;
uvec2 stray;
uvec3 stray_values;

// One of each `period` neighbours, at a random place, so that no stride of the shader's falls in step with it.
bool is_sampled(const uint number, const uint period) { return number % period == gml_mix(number / period) % period; }

// `lane` counts a workgroup's threads subgroup by subgroup.
void gml_start(const uvec3 own_group, const uint own_thread, const uint lane, const uint lanes) {
    group = own_group;
    thread = own_thread;
    stray = uvec2(0);
    stray_values = uvec3(0);
#if TRACE
    uvec3 grid = uvec3(words[GML_LOG_GRID], words[GML_LOG_GRID + 1], words[GML_LOG_GRID + 2]);
    group_number = (group.z * grid.y + group.y) * grid.x + group.x;
    lane_number = lane;
    line_shift = words[GML_LOG_LINE_SHIFT];
    touches = words[GML_LOG_TOUCHES];
    touch_room = words[GML_LOG_TOUCH_ROOM];
    recent = words[GML_LOG_FILTER];
    recent_mask = words[GML_LOG_FILTER_MASK];
    recent_shift = words[GML_LOG_RECENT_SHIFT];
    wave = max(words[GML_LOG_WAVE], 1);
    start_time = group_number / wave * words[GML_LOG_WAVE_TIME] + group_number % wave;
    lines_met = 0;
    last_lines = uvec2(GML_NO_REGION);
    accesses = words[GML_LOG_ACCESSES];
    access_room = words[GML_LOG_ACCESS_ROOM];
    stripes = words[GML_LOG_STRIPES];
    totals = words[GML_LOG_TOTALS];
    if (totals != 0) totals += (thread + 32 * group_number) & (stripes - 1);
    uint period = words[GML_LOG_GROUP_PERIOD];
    bool is_end = group_number == 0 || group_number == grid.x * grid.y * grid.z - 1;
    most_visits = 0;
    if (period != 0 && (is_sampled(group_number, period) || (is_end && words[GML_LOG_WITH_ENDS] != 0)))
        most_visits = words[GML_LOG_MOST_VISITS];
    // gl_NumWorkGroups would be that of a slice.
    if (grid.x == 0 && thread == 0) {
        if (words[GML_LOG_SEEN_GRID] <= group.x) atomicMax(words[GML_LOG_SEEN_GRID], group.x + 1);
        if (words[GML_LOG_SEEN_GRID + 1] <= group.y) atomicMax(words[GML_LOG_SEEN_GRID + 1], group.y + 1);
        if (words[GML_LOG_SEEN_GRID + 2] <= group.z) atomicMax(words[GML_LOG_SEEN_GRID + 2], group.z + 1);
        if (group == uvec3(0)) words[GML_LOG_SEEN_LANES] = lanes;
    }
#endif
}

uint about(const uint region, const uint what) { return words[GML_LOG_REGIONS + region * GML_REGION_WORDS + what]; }

uint gml_bytes(const uint region) { return about(region, GML_REGION_BYTES); }

// Keeps the thread's first stray access of the gravest kind, which is in the upper bits of `access`.
void gml_stray(const uint access, const uint region, const uint a, const uint b, const uint c) {
#if QUICK
    stray.x = max(stray.x, access >> GML_GRAVITY_SHIFT);
#else
    bool is_graver = access >> GML_GRAVITY_SHIFT > stray.x >> GML_GRAVITY_SHIFT;
    stray = is_graver ? uvec2(access, region) : stray;
    stray_values = is_graver ? uvec3(a, b, c) : stray_values;
#endif
}

void gml_finish() {
    if (stray.x == 0) return;
#if QUICK
    atomicMax(words[words[GML_LOG_STRAYS] + GML_STRAY_SEEN], stray.x);
#else
    uint at = words[GML_LOG_STRAYS] + (stray.x & ((1 << GML_GRAVITY_SHIFT) - 1)) * GML_STRAY_WORDS;
    if (words[at + GML_STRAY_SEEN] != 0 || atomicExchange(words[at + GML_STRAY_SEEN], 1) != 0) return;
    words[at + GML_STRAY_GROUP] = group.x;
    words[at + GML_STRAY_GROUP + 1] = group.y;
    words[at + GML_STRAY_GROUP + 2] = group.z;
    words[at + GML_STRAY_THREAD] = thread;
    words[at + GML_STRAY_REGION] = stray.y;
    words[at + GML_STRAY_VALUES] = stray_values.x;
    words[at + GML_STRAY_VALUES + 1] = stray_values.y;
    words[at + GML_STRAY_VALUES + 2] = stray_values.z;
#endif
}

uvec2 start_of(const uint region) { return uvec2(about(region, GML_REGION_ADDRESS), about(region, GML_REGION_ADDRESS + 1)); }

uint step_towards(const uvec2 address, const uint region, const uint step) {
    uvec2 start = start_of(region + step);
    return start.y < address.y || (start.y == address.y && start.x <= address.x) ? region + step : region;
}

uint region_below(const uvec2 address) {
    uint region = step_towards(address, step_towards(address, GML_SLOT_REGIONS, 32), 16);
    region = step_towards(address, step_towards(address, region, 8), 4);
    return step_towards(address, step_towards(address, region, 2), 1);
}

// Whether `bytes` at the address lie in the region; the region, if it is near; and the offset.
uvec3 place_in(const uint region, const uvec2 address, const uint bytes) {
    uvec2 start = start_of(region);
    uint size = gml_bytes(region), offset = address.x - start.x;
    uint high = address.y - start.y - uint(address.x < start.x);
    bool is_near = high == uint(int(offset) >> 31);
    bool fits = high == 0 && offset <= size && bytes <= size - offset;
    return uvec3(fits, fits || is_near ? region : GML_NO_REGION, offset);
}

// An access must stay in the buffer that its pointer points into, if that points into any.
uvec3 gml_locate(const uvec2 pointer, const uvec2 address, const uint bytes) {
    uint region = region_below(pointer);
    if (place_in(region, pointer, 1).x == 0) region = region_below(address);
    return place_in(region, address, bytes);
}

// Whether the texel exists, and its offset. Images are taken to lie in lines of 32 bytes by 4 rows, and in sectors of
// 16 bytes by 2 rows.
uvec2 gml_texel(const uint access, const uint region, const uvec3 at) {
    uvec3 extent = uvec3(about(region, GML_REGION_EXTENT), about(region, GML_REGION_EXTENT + 1),
                         about(region, GML_REGION_EXTENT + 2));
    bool exists = all(lessThan(at, extent));
    if (!exists) gml_stray(access, region, at.x, at.y, at.z);
    uint x = at.x * gml_bytes(region), lines_across = (extent.x * gml_bytes(region) + 31) / 32;
    if (extent.y * extent.z == 1) return uvec2(exists, x);
    uint line = (at.z * ((extent.y + 3) / 4) + at.y / 4) * lines_across + x / 32;
    return uvec2(exists, line * GML_LINE_BYTES + (at.y & 2) * 32 + (x & 16) * 2 + (at.y & 1) * 16 + (x & 15));
}

// The texel that a sampler would take as the nearest.
uvec3 gml_nearest(const uint region, const vec3 at, const uint has_layers) {
    vec3 extent = vec3(about(region, GML_REGION_EXTENT), about(region, GML_REGION_EXTENT + 1),
                       about(region, GML_REGION_EXTENT + 2));
    return uvec3(clamp(vec3(at.xy * extent.xy, has_layers != 0 ? at.z + 0.5 : at.z * extent.z), vec3(0), extent - 1));
}

void gml_log(const uint site, const uint visit, const uint iteration, const uint offset, const uint more) {
    if (visit >= most_visits) return;
    uint index = atomicAdd(words[GML_LOG_ACCESS_COUNT], 1);
    if (index >= access_room) return;
    uint at = accesses + index * GML_ACCESS_WORDS;
    words[at] = site | lane_number << 16;
    words[at + 1] = group_number;
    words[at + 2] = iteration;
    words[at + 3] = offset;
    words[at + 4] = more;
}

uint gml_first_line(const uint region) { return about(region, GML_REGION_FIRST_LINE); }

void gml_touch(const uint site, const uint first_line, const uint offset, const uint texel_bytes) {
    uint line = first_line + offset / GML_LINE_BYTES;
    bool is_new = all(notEqual(last_lines, uvec2(line)));
    lines_met += uint(is_new);
    last_lines = is_new ? uvec2(line, last_lines.x) : last_lines;
    uint pair = line / 2;
    if (touch_room == 0 || ((pair ^ gml_mix(pair >> line_shift)) & ((1u << line_shift) - 1)) != 0) return;
    uint time = start_time + (lines_met - 1) / GML_LINES_A_TURN * wave;
    uint touch = site | offset % GML_LINE_BYTES << 16 | texel_bytes << 24;
    uint count = atomicLoad(words[GML_LOG_TOUCH_COUNT], gl_ScopeDevice, 0, 0);
    uint period = time >> recent_shift;
    uint key = gml_mix(line + gml_mix(touch + gml_mix(period))), mark = gml_mix(gml_mix(gml_mix(line) + touch) + period) | 1;
    if (count > touch_room || atomicExchange(words[recent + (key & recent_mask)], mark) == mark) return;
    uint index = atomicAdd(words[GML_LOG_TOUCH_COUNT], 1);
    if (index >= touch_room) return;
    words[touches + index * GML_TOUCH_WORDS] = line;
    words[touches + index * GML_TOUCH_WORDS + 1] = touch;
    words[touches + index * GML_TOUCH_WORDS + 2] = time;
}

// A total is spread over several words, so that the threads do not all wait for one.
void gml_total(const uint site, const uint visits) {
    if (visits != 0 && totals != 0) atomicAdd(words[totals + site * stripes], visits);
}

uint gml_enter(const uint iteration, const uint call) { return gml_mix(iteration + call); }

// Never run. The compiler drops a function that nothing calls.
void main() {
    gml_start(uvec3(0), 0, 0, 0);
    gml_locate(uvec2(0), uvec2(0), 0);
    gml_texel(0, 0, gml_nearest(0, vec3(0), 0));
    gml_finish();
#if TRACE
    gml_log(0, 0, 0, 0, 0);
    gml_touch(0, gml_first_line(0), 0, 0);
    gml_total(0, gml_enter(0, 0));
#endif
}
