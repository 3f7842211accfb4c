/* Adds up the sites of all steps by line, and orders the lines by their waste. */
#include "explain/trace.h"

#include <stdlib.h>
#include <string.h>

/* A line whose waste is a smaller share of all costs gets no advice. */
#define LEAST_SHARE 0.02

/* A line, with the site that wastes most on it. */
typedef struct gathered {
    gml_line_cost line;
    double most_waste;
    gml_pattern pattern;
    bool is_record;
} gathered;

const gml_pattern_vote *gml_typical_request(const gml_site_cost *cost) {
    const gml_pattern_vote *best = cost->votes;
    for (size_t i = 1; best && i < GML_MAX_PATTERNS; i++)
        if (cost->votes[i].weight > best->weight)
            best = &cost->votes[i];
    return best;
}

static const char *buffer_name(const gml_trace *trace, const gml_step_trace *step, uint32_t site) {
    const uint32_t id = gml_region_of(step->log, step->costs[site].region).resource_id;
    return id ? trace->c->resources[id - 1].name : NULL;
}

const char *gml_resource_name(const gml_trace *trace, const gml_step_trace *step, uint32_t site) {
    const gml_access *access = gml_access_at(step, site);
    const char *buffer = buffer_name(trace, step, site);
    if (*access->name && !(access->by_address && buffer))
        return access->name;
    return buffer ? buffer : "shared memory";
}

static const char *keep(const gml_trace *trace, const char *text) {
    return text ? gml_arena_format(trace->arena, "%s", text) : NULL;
}

static const char *source_text(gml_trace *trace, const gml_shader *shader, const char *name) {
    gml_explanation *explanation = trace->explanation;
    for (size_t i = 0; i < explanation->source_count; i++)
        if (strcmp(explanation->sources[i].name, name) == 0)
            return explanation->sources[i].text;
    const char *text = gml_shader_source_text(trace->arena, shader, name);
    if (text)
        *GML_APPEND(trace->arena, explanation->sources, explanation->source_count) = (gml_source_text){name, text};
    return text;
}

static const char *source_line(gml_trace *trace, const gml_shader *shader, gml_position position) {
    const char *text = position.line ? source_text(trace, shader, position.file) : NULL;
    for (uint32_t line = 1; text && line < position.line; line++)
        text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    if (!text)
        return NULL;
    text += strspn(text, " ");
    return gml_arena_format(trace->arena, "%.*s", (int)strcspn(text, "\n"), text);
}

static bool is_on_line(const gml_line_cost *line, const gml_access *access, const char *resource) {
    return line->kind == access->kind && line->space == access->space &&
           gml_is_same_line(line->position, access->position) && strcmp(line->resource, resource) == 0;
}

static double waste(double cost, double ideal_cost, double collisions, gml_space space) {
    return cost - ideal_cost + (space == GML_SPACE_SHARED ? 0 : collisions);
}

static double waste_of(const gml_line_cost *line) {
    return waste(line->cost, line->ideal_cost, line->collisions, line->space);
}

static void add_site(gml_trace *trace, const gml_step_trace *step, uint32_t site, gathered **lines, size_t *count) {
    const gml_access *access = gml_access_at(step, site);
    const gml_site_cost *cost = &step->costs[site];
    const char *resource = gml_resource_name(trace, step, site);
    size_t at = 0;
    while (at < *count && !is_on_line(&(*lines)[at].line, access, resource))
        at++;
    if (at == *count) {
        const gml_position position = gml_keep_position(trace, access->position);
        *GML_APPEND(&trace->scratch, *lines, *count) =
            (gathered){{position, source_line(trace, &step->log->copy->shader, position), keep(trace, resource),
                        keep(trace, buffer_name(trace, step, site)), access->space, access->kind},
                       -1};
    }
    gathered *found = &(*lines)[at];
    found->line.requests += cost->requests;
    found->line.lanes += cost->lanes;
    found->line.cost += cost->cost;
    found->line.ideal_cost += cost->ideal_cost;
    found->line.collisions += cost->collisions;
    const double own = waste(cost->cost, cost->ideal_cost, cost->collisions, access->space) + cost->requests / 100;
    if (own > found->most_waste) {
        const gml_pattern_vote *typical = gml_typical_request(cost);
        found->most_waste = own;
        found->pattern = typical->pattern;
        found->is_record = access->record.stride && access->record.stride == typical->pattern.number;
        found->line.sample = typical->sample;
    }
}

static int by_waste(const void *a, const void *b) {
    const gml_line_cost *first = a;
    const gml_line_cost *second = b;
    const double more = waste_of(second) - waste_of(first);
    if (more > 0.5 || more < -0.5)
        return more > 0 ? 1 : -1;
    int files = strcmp(first->position.file, second->position.file);
    return files ? files : (int)first->position.instruction - (int)second->position.instruction;
}

void gml_collect_lines(gml_trace *trace) {
    gml_explanation *explanation = trace->explanation;
    gathered *lines = NULL;
    size_t count = 0;
    double total = 0;
    for (const gml_step_trace *step = trace->steps; step && step < trace->steps + trace->step_count; step++)
        for (uint32_t site = 0; site < step->log->copy->site_count; site++) {
            total += step->costs[site].cost;
            if (step->costs[site].requests > 0)
                add_site(trace, step, site, &lines, &count);
            else if (step->visits[site])
                gml_add_omission(trace, gml_access_at(step, site)->position,
                                 "an access that no sampled workgroup makes", false);
        }
    for (size_t i = 0; i < count; i++) {
        gml_line_cost *line = GML_APPEND(trace->arena, explanation->lines, explanation->line_count);
        *line = lines[i].line;
        gml_put_in_words(trace->arena, &explanation->target, lines[i].pattern, lines[i].is_record,
                         waste_of(line) >= LEAST_SHARE * total, line);
    }
    if (count)
        qsort(explanation->lines, count, sizeof *explanation->lines, by_waste);
}
