/* Explanations for the terminal: the limit, the lines in order of their waste, and what the driver tells. */
#include "output/explanation.h"
#include "output/grid.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_GOOD_LINES 8

/* Users' names may hold anything. */
static void say(const char *indent, char *text) {
    gml_make_printable(text);
    printf("%s%s\n", indent, text);
}

static gml_label count_label(double count) {
    if (count >= 1e9)
        return gml_label_format("%.1fG", count / 1e9);
    return count >= 1e6 ? gml_label_format("%.1fM", count / 1e6) : gml_label_format("%.0f", count);
}

static gml_label size_label(double bytes) { return gml_format_size((uint64_t)bytes); }

static void print_limit(gml_arena *arena, const gml_result *result, const gml_ceilings *ceilings) {
    static const char *const ceiling_names[] = {"copy", "read", "write", "fp32"};
    const gml_explanation *explanation = result->explanation;
    const double share = gml_result_ceiling_share(result, ceilings);
    const gml_limit limit = gml_explanation_limit(explanation, result->time.median);
    gml_text text = {0};
    gml_text_append(&text, "%s: %s", gml_result_name(arena, result, false),
                    result->status == GML_OK ? gml_format_time(result->time.median).text : "failed");
    if (share > 0)
        gml_text_append(&text, ", %.0f%% of the %s ceiling", 100 * share, ceiling_names[result->work.ceiling]);
    if (limit != GML_LIMIT_UNKNOWN)
        gml_text_append(&text, ". Limited by %s (predicted: %s).", gml_limit_name(limit),
                        gml_format_time(explanation->predicted_ns).text);
    else if (explanation->predicted_ns > 0)
        gml_text_append(&text, ". The limit is unknown: what was counted would take %s.",
                        gml_format_time(explanation->predicted_ns).text);
    else if (explanation->has_traffic && result->status == GML_OK)
        gml_text_append(&text, ". The limit is unknown: that takes a run on the GPU itself.");
    say("\n  ", text.data);
    free(text.data);
}

static void print_basis(const gml_explanation *explanation) {
    printf("  Counted for %s, with subgroups of %u%s", explanation->target.name, explanation->target.lanes,
           explanation->lanes_as_run ? " as it ran, since it uses subgroup operations" : "");
    if (explanation->sampled_workgroups < explanation->workgroups)
        printf("; sampled from %llu of %llu workgroups", (unsigned long long)explanation->sampled_workgroups,
               (unsigned long long)explanation->workgroups);
    printf(".%s\n", explanation->cut ? " The log was cut: only the first iterations of its loops were seen." : "");
}

static bool is_in_one_file(const gml_explanation *explanation) {
    for (size_t i = 1; i < explanation->line_count; i++)
        if (strcmp(explanation->lines[i].position.file, explanation->lines[0].position.file) != 0)
            return false;
    return true;
}

static gml_label place_label(gml_position position) {
    return position.line ? gml_label_format("line %u", position.line)
                         : gml_label_format("instruction %u", position.instruction);
}

static void set_row(gml_grid *grid, size_t row, const gml_line_cost *line, const char *place_heading) {
    gml_arena *arena = &grid->arena;
    const bool is_shared = line->space == GML_SPACE_SHARED;
    const double cost = line->cost / line->requests;
    gml_grid_set(grid, row, place_heading,
                 strcmp(place_heading, "line") != 0 ? place_label(line->position).text
                                                    : gml_position_text(arena, line->position));
    gml_grid_set(grid, row, "access", gml_arena_format(arena, "%-6s %s", gml_access_name(line->kind), line->resource));
    gml_grid_set(grid, row, "requests", count_label(line->requests).text);
    gml_grid_set(grid, row, "lanes", gml_label_format("%.3g", line->lanes / line->requests).text);
    gml_grid_set(grid, row, "per request", gml_label_format("%.3g %s", cost, is_shared ? "passes " : "sectors").text);
    gml_grid_set(grid, row, "ideal", gml_label_format("%.3g", line->ideal_cost / line->requests).text);
    gml_grid_set(grid, row, "pattern", line->pattern);
}

static bool has_same_advice(const gml_line_cost *a, const gml_line_cost *b) {
    return strcmp(a->advice, b->advice) == 0 && strcmp(a->resource, b->resource) == 0;
}

/* Once, at the worst of the lines that it is for. */
static void print_advice(gml_arena *arena, const gml_explanation *explanation, const gml_line_cost *line) {
    size_t others = 0;
    for (const gml_line_cost *other = explanation->lines; other < explanation->lines + explanation->line_count;
         other++) {
        if (other < line && has_same_advice(line, other))
            return;
        others += other > line && has_same_advice(line, other);
    }
    say("  ", gml_arena_format(arena, "%s, the %s of %s%s: %s", gml_position_text(arena, line->position),
                               gml_access_name(line->kind), line->resource,
                               others ? gml_label_format(", and %zu more", others).text : "", line->advice));
    if (line->source)
        say("      ", gml_arena_format(arena, "%.112s", line->source));
}

/* Gives whether any has advice. */
static bool print_lines(gml_arena *arena, const gml_explanation *explanation) {
    gml_grid grid = {.rows = explanation->line_count};
    const char *place_heading = is_in_one_file(explanation) ? explanation->lines[0].position.file : "line";
    const char *const headings[] = {place_heading, "access", "requests", "lanes", "per request", "ideal", "pattern"};
    for (size_t i = 0; i < GML_COUNT(headings); i++)
        gml_grid_column_named(&grid, headings[i], i < 2 || i + 1 == GML_COUNT(headings));
    size_t good = 0;
    for (size_t i = 0; i < explanation->line_count; i++)
        if (*explanation->lines[i].advice || ++good <= MOST_GOOD_LINES)
            set_row(&grid, i, &explanation->lines[i], place_heading);
    gml_grid_print(&grid);
    if (good > MOST_GOOD_LINES)
        printf("  and %zu more that waste little or nothing\n", good - MOST_GOOD_LINES);
    for (size_t i = 0; i < explanation->line_count; i++)
        if (*explanation->lines[i].advice)
            print_advice(arena, explanation, &explanation->lines[i]);
    return good < explanation->line_count;
}

static void print_record(gml_arena *arena, const gml_record_use *record) {
    gml_text fields = {0};
    for (const gml_field_use *use = record->fields; use < record->fields + record->field_count; use++)
        if (use->unused_bytes > 0)
            gml_text_append(&fields, "%s%s %s", fields.length ? ", " : "", use->field.name,
                            size_label(use->unused_bytes).text);
    say("  ",
        gml_arena_format(arena, "%s: of %s fetched, %s are never used (%s)", record->resource,
                         size_label(record->fetched_bytes).text, size_label(record->unused_bytes).text, fields.data));
    say("      ", gml_arena_format(arena, "%s", record->advice));
    free(fields.data);
}

static void print_notes(gml_arena *arena, const gml_explanation *explanation) {
    for (size_t i = 0; i < explanation->finding_count; i++) {
        const gml_finding *finding = &explanation->findings[i];
        say("  ", gml_arena_format(arena, "%s, %s: %s", gml_position_text(arena, finding->position),
                                   gml_finding_name(finding->kind), finding->text));
    }
    for (size_t i = 0; i < explanation->omission_count; i++) {
        const gml_omission *omission = &explanation->omissions[i];
        say("  ", gml_arena_format(arena, "Not counted: %s%s%s", omission->what, omission->position.file ? ", at " : "",
                                   omission->position.file ? gml_position_text(arena, omission->position) : ""));
    }
}

static void print_resources(gml_arena *arena, const gml_dispatch_record *dispatch) {
    const gml_usage usage = gml_read_usage(dispatch->statistics);
    gml_text text = {0};
    gml_text_append(&text, "%s:", dispatch->shader);
    if (usage.of[GML_REGISTERS].meaning)
        gml_text_append(&text, " %.0f registers,", usage.of[GML_REGISTERS].value);
    if (gml_usage_spills(usage))
        gml_text_append(&text, " spills (%s: %.0f),", usage.of[GML_SPILLS].meaning, usage.of[GML_SPILLS].value);
    else if (usage.of[GML_SPILLS].meaning)
        gml_text_append(&text, " no spills,");
    if (usage.of[GML_SCRATCH_BYTES].value > 0)
        gml_text_append(&text, " %s of scratch,", gml_format_size((uint64_t)usage.of[GML_SCRATCH_BYTES].value).text);
    say("  ", gml_arena_format(arena, "%s %s shared", text.data, gml_format_size(dispatch->shared_bytes).text));
    free(text.data);
}

static void print_explanation(const gml_result *result, const gml_ceilings *ceilings) {
    const gml_explanation *explanation = result->explanation;
    gml_arena arena = {0};
    print_limit(&arena, result, ceilings);
    if (explanation->line_count) {
        print_basis(explanation);
        const bool has_advice = print_lines(&arena, explanation);
        if (!has_advice && !explanation->record_count)
            printf("  The accesses%s are good: no line wastes much traffic.\n",
                   explanation->omission_count ? " that were counted" : "");
    }
    for (size_t i = 0; i < explanation->record_count; i++)
        print_record(&arena, &explanation->records[i]);
    if (explanation->has_traffic)
        printf("  Memory: %s read and %s written, for %s that are used.\n",
               size_label(explanation->memory_read_bytes).text, size_label(explanation->memory_written_bytes).text,
               size_label(explanation->useful_bytes).text);
    if (explanation->has_traffic && result->status == GML_OK &&
        gml_explanation_overstates_traffic(explanation, result->time.median))
        printf("  Memory cannot move that much in the measured time, so the caches served more than the model says.\n");
    print_notes(&arena, explanation);
    for (size_t i = 0; i < result->dispatch_count; i++)
        if (!i || result->dispatches[i].spirv_hash != result->dispatches[i - 1].spirv_hash)
            print_resources(&arena, &result->dispatches[i]);
    gml_arena_free(&arena);
}

void gml_print_explanations(const gml_run *run, const gml_run_experiment *experiment) {
    for (size_t i = 0; i < experiment->count; i++)
        if (experiment->results[i]->explanation)
            print_explanation(experiment->results[i], &run->conditions.ceilings);
}

/* Cases of one shader mostly have the same notes, but for the numbers. */
void gml_print_bounds_notes(const gml_run_experiment *experiment) {
    gml_arena arena = {0};
    const char **printed = NULL;
    size_t count = 0;
    bool is_robust = false;
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_result *result = experiment->results[i];
        is_robust |= result->status == GML_OK && result->robust_access;
        for (size_t j = 0; result->status == GML_OK && j < result->verdict.bounds_note_count; j++) {
            const char *note = result->verdict.bounds_notes[j];
            const char *fact = strstr(note, ": the shader ");
            const char *key = gml_arena_format(&arena, "%.*s", fact ? (int)(fact - note) : INT_MAX, note);
            size_t earlier = 0;
            while (earlier < count && strcmp(printed[earlier], key) != 0)
                earlier++;
            if (earlier < count)
                continue;
            *GML_APPEND(&arena, printed, count) = key;
            say("  ", gml_arena_format(&arena, "%s: %s", gml_result_name(&arena, result, false), note));
        }
    }
    if (is_robust)
        printf("  Stray reads are allowed, so these cases were timed with robust buffer access.\n");
    gml_arena_free(&arena);
}
