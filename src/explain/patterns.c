/* Recognises how a request's addresses lie, and says so in words, with the usual cure. */
#include "explain/request.h"

#define LONGEST_RECORD 256 /* beyond it, a stride through plain numbers is taken for a matrix's row */
#define TOLERATED 1.26     /* of the ideal: one sector in four, as a shifted row costs */

gml_pattern gml_pattern_of(const gml_target *target, const gml_request *request) {
    int64_t steps[GML_MAX_LANES];
    uint32_t count = 0;
    uint32_t previous = request->lanes;
    uint64_t lowest = GML_IDLE_LANE;
    for (uint32_t lane = 0; lane < request->lanes; lane++) {
        const uint64_t address = request->addresses[lane];
        if (address == GML_IDLE_LANE)
            continue;
        if (previous < lane)
            steps[count++] = (int64_t)(address - request->addresses[previous]);
        previous = lane;
        lowest = GML_MIN(lowest, address);
    }
    if (!count)
        return (gml_pattern){GML_ONE_LANE};
    /* Steps of 0 are lanes that share an element. Of the others, the first is the one within a row. */
    int64_t step = 0;
    uint32_t moving = 0;
    uint32_t alike = 0;
    for (uint32_t i = 0; i < count; i++) {
        step = step ? step : steps[i];
        moving += steps[i] != 0;
        alike += steps[i] != 0 && steps[i] == step;
    }
    const uint64_t distance = (uint64_t)(step < 0 ? -step : step);
    if (!moving)
        return (gml_pattern){GML_ONE_ADDRESS};
    if (2 * alike <= moving || distance > UINT32_MAX)
        return (gml_pattern){GML_SCATTERED};
    if (distance != request->bytes)
        return (gml_pattern){GML_STRIDED, (uint32_t)distance};
    if (alike == moving)
        return (gml_pattern){GML_NEIGHBOURS, (uint32_t)(lowest % target->sector_bytes)};
    return (gml_pattern){GML_ROWS, (count + 1) / (moving - alike + 1)};
}

typedef struct words {
    const char *pattern, *advice;
} words;

static gml_label distance_label(uint32_t bytes) {
    return bytes < GML_KIB || bytes % GML_KIB ? gml_label_format("%u bytes", bytes) : gml_format_size(bytes);
}

static words of_a_stride(gml_arena *arena, uint32_t stride, bool is_record, const gml_line_cost *line) {
    const char *apart = gml_arena_format(arena, "lanes are %s apart", distance_label(stride).text);
    if (is_record || stride <= LONGEST_RECORD)
        return (words){gml_arena_format(arena, "%s: a field of an array of structures%s", apart,
                                        is_record ? "" : ", or a chunk for each thread"),
                       is_record ? "keep each field in an array of its own, without padding"
                                 : "let neighbouring lanes take neighbouring elements, with an array for each field"};
    return (words){gml_arena_format(arena, "%s: a column of a matrix", apart),
                   line->kind == GML_STORE ? "write rows: swap the indices, or go through a shared tile"
                                           : "read rows: swap the indices, or go through a shared tile"};
}

static words in_a_buffer(gml_arena *arena, gml_pattern pattern, bool is_record, const gml_line_cost *line) {
    const uint32_t bytes = line->sample.bytes;
    switch (pattern.kind) {
    case GML_NEIGHBOURS:
        if (pattern.number)
            return (words){gml_arena_format(arena, "lanes are neighbours, from %u bytes into a sector", pattern.number),
                           "start each row at a multiple of the sector"};
        return (words){"lanes are neighbours", "use all of each element, or pack the parts that are used"};
    case GML_ROWS:
        return (words){
            gml_arena_format(arena, "lanes form rows of %u, each of %u bytes", pattern.number, pattern.number * bytes),
            "make the workgroup wider along x, and start each row at a multiple of the sector"};
    case GML_STRIDED: return of_a_stride(arena, pattern.number, is_record, line);
    default:
        return (words){line->kind == GML_LOAD ? "lanes are scattered: a gather" : "lanes are scattered: a scatter",
                       "sort or bin the indices, so that neighbouring lanes meet neighbouring elements"};
    }
}

static words in_shared_memory(gml_arena *arena, const gml_target *target, gml_pattern pattern,
                              const gml_line_cost *line) {
    const uint32_t depth = line->sample.cost / GML_MAX(line->sample.ideal_cost, 1);
    const char *layout = "lanes are scattered";
    const char *advice = "change which lane takes which word, so that a request's words lie in different banks";
    if (pattern.kind == GML_NEIGHBOURS) {
        layout = "lanes are neighbours";
    } else if (pattern.kind != GML_SCATTERED) {
        layout = pattern.kind == GML_ROWS
                     ? gml_arena_format(arena, "lanes form rows of %u", pattern.number)
                     : gml_arena_format(arena, "lanes are %s apart", distance_label(pattern.number).text);
        advice = pattern.kind == GML_ROWS || pattern.number >= target->banks * GML_BANK_BYTES / 2
                     ? "pad each row by one element, or swizzle its columns"
                     : "let neighbouring lanes take neighbouring words, or make the stride odd";
    }
    return (words){depth > 1 ? gml_arena_format(arena, "%s, and %u meet in one bank", layout, depth) : layout, advice};
}

static words describe(gml_arena *arena, const gml_target *target, gml_pattern pattern, bool is_record,
                      const gml_line_cost *line) {
    if (pattern.kind == GML_ONE_LANE)
        return (words){"one lane is active", ""};
    if (pattern.kind == GML_ONE_ADDRESS)
        return (words){"all lanes have one address", ""};
    if (line->space == GML_SPACE_SHARED)
        return in_shared_memory(arena, target, pattern, line);
    if (line->space != GML_SPACE_IMAGE)
        return in_a_buffer(arena, pattern, is_record, line);
    return (words){gml_arena_format(arena, "the lanes' texels lie in %u sector%s", line->sample.cost,
                                    line->sample.cost == 1 ? "" : "s"),
                   "let a subgroup take a compact block of texels, such as 8 x 4"};
}

void gml_put_in_words(gml_arena *arena, const gml_target *target, gml_pattern pattern, bool is_record, bool matters,
                      gml_line_cost *line) {
    words found = describe(arena, target, pattern, is_record, line);
    bool is_wasteful = line->cost > TOLERATED * line->ideal_cost;
    /* Where lanes share addresses, a request may cost twice its ideal and still less than a plain row. */
    if (line->space != GML_SPACE_SHARED && line->cost * target->sector_bytes < line->lanes * line->sample.bytes)
        is_wasteful = false;
    if (line->collisions > line->lanes / 4) {
        is_wasteful = true;
        found.pattern = gml_arena_format(arena, "%s; %.0f%% of the atomics collide", found.pattern,
                                         100 * line->collisions / line->lanes);
        found.advice = "combine the values within the subgroup first, or keep several copies of each counter";
    }
    line->pattern = found.pattern;
    line->advice = is_wasteful && matters ? found.advice : "";
}
