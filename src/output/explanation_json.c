/* An explanation as JSON, as docs/explain.md describes it. */
#include "output/explanation.h"

#include <math.h>

static void add_count(cJSON *object, const char *key, double count) {
    cJSON_AddNumberToObject(object, key, round(count));
}

static void add_count_if(cJSON *object, const char *key, bool is_known, double count) {
    cJSON_AddItemToObject(object, key, is_known ? cJSON_CreateNumber(round(count)) : cJSON_CreateNull());
}

static void add_text(cJSON *object, const char *key, const char *text) {
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *add_element(cJSON *list) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

static cJSON *add_element_at(cJSON *list, gml_position position) {
    cJSON *object = add_element(list);
    add_text(object, "file", position.file);
    add_count(object, "line", position.line);
    add_count(object, "instruction", position.instruction);
    return object;
}

static void add_sample(cJSON *site, const gml_sample_request *request) {
    cJSON *sample = cJSON_AddObjectToObject(site, "sample");
    add_count(sample, "bytes", request->bytes);
    add_count(sample, "cost", request->cost);
    add_count(sample, "ideal_cost", request->ideal_cost);
    cJSON *addresses = cJSON_AddArrayToObject(sample, "addresses");
    for (const uint64_t *each = request->addresses; each < request->addresses + request->lanes; each++)
        cJSON_AddItemToArray(addresses,
                             *each == GML_IDLE_LANE ? cJSON_CreateNull() : cJSON_CreateNumber((double)*each));
}

static void add_site(cJSON *sites, const gml_line_cost *line) {
    cJSON *site = add_element_at(sites, line->position);
    add_text(site, "source", line->source);
    add_text(site, "resource", line->resource);
    add_text(site, "buffer", line->buffer);
    add_text(site, "space", gml_space_name(line->space));
    add_text(site, "access", gml_access_name(line->kind));
    add_count(site, "bytes", line->sample.bytes);
    add_count(site, "requests", line->requests);
    cJSON_AddNumberToObject(site, "active_lanes", round(100 * line->lanes / line->requests) / 100);
    add_count(site, "cost", line->cost);
    add_count(site, "ideal_cost", line->ideal_cost);
    add_count(site, "collisions", line->collisions);
    add_text(site, "pattern", line->pattern);
    add_text(site, "advice", line->advice);
    add_sample(site, &line->sample);
}

static void add_record(cJSON *records, const gml_record_use *use) {
    cJSON *record = add_element(records);
    add_text(record, "resource", use->resource);
    add_count(record, "stride", use->stride);
    add_count(record, "fetched_bytes", use->fetched_bytes);
    add_count(record, "unused_bytes", use->unused_bytes);
    cJSON *fields = cJSON_AddArrayToObject(record, "fields");
    for (const gml_field_use *each = use->fields; each < use->fields + use->field_count; each++) {
        cJSON *field = add_element(fields);
        add_text(field, "name", each->field.name);
        add_count(field, "offset", each->field.offset);
        add_count(field, "bytes", each->field.bytes);
        add_count(field, "used_bytes", each->used_bytes);
        add_count(field, "unused_bytes", each->unused_bytes);
    }
    add_text(record, "advice", use->advice);
}

static void add_totals(cJSON *root, const gml_explanation *explanation, double measured_ns) {
    const gml_target *target = &explanation->target;
    add_text(root, "for", target->name);
    add_count(root, "lanes", target->lanes);
    cJSON_AddBoolToObject(root, "lanes_as_run", explanation->lanes_as_run);
    add_count(root, "sector_bytes", target->sector_bytes);
    add_count(root, "banks", target->banks);
    add_count(root, "bank_bytes", GML_BANK_BYTES);
    cJSON_AddBoolToObject(root, "sampled",
                          explanation->sampled_workgroups < explanation->workgroups || explanation->cut);
    cJSON_AddBoolToObject(root, "cut", explanation->cut);
    add_count(root, "workgroups", (double)explanation->workgroups);
    add_count(root, "sampled_workgroups", (double)explanation->sampled_workgroups);
    add_count(root, "cache_bytes", (double)target->cache_bytes);
    add_count_if(root, "memory_read_bytes", explanation->has_traffic, explanation->memory_read_bytes);
    add_count_if(root, "memory_written_bytes", explanation->has_traffic, explanation->memory_written_bytes);
    add_count_if(root, "useful_bytes", explanation->has_traffic, explanation->useful_bytes);
    add_text(root, "limit", gml_limit_name(gml_explanation_limit(explanation, measured_ns)));
    add_count_if(root, "predicted_ns", explanation->predicted_ns > 0, explanation->predicted_ns);
    cJSON *limits = cJSON_AddObjectToObject(root, "limits_ns");
    for (gml_limit limit = 0; limit < GML_LIMIT_UNKNOWN; limit++)
        if (explanation->limits_ns[limit] > 0)
            add_count(limits, gml_limit_name(limit), explanation->limits_ns[limit]);
}

cJSON *gml_explanation_json(const gml_result *result) {
    const gml_explanation *explanation = result->explanation;
    cJSON *root = cJSON_CreateObject();
    add_totals(root, explanation, result->time.median);
    cJSON *list = cJSON_AddArrayToObject(root, "sites");
    for (size_t i = 0; i < explanation->line_count; i++)
        add_site(list, &explanation->lines[i]);
    list = cJSON_AddArrayToObject(root, "records");
    for (size_t i = 0; i < explanation->record_count; i++)
        add_record(list, &explanation->records[i]);
    list = cJSON_AddArrayToObject(root, "findings");
    for (size_t i = 0; i < explanation->finding_count; i++) {
        cJSON *finding = add_element_at(list, explanation->findings[i].position);
        add_text(finding, "kind", gml_finding_name(explanation->findings[i].kind));
        add_text(finding, "resource", explanation->findings[i].resource);
        add_text(finding, "text", explanation->findings[i].text);
    }
    list = cJSON_AddArrayToObject(root, "not_counted");
    for (size_t i = 0; i < explanation->omission_count; i++)
        add_text(add_element_at(list, explanation->omissions[i].position), "what", explanation->omissions[i].what);
    cJSON *sources = cJSON_AddObjectToObject(root, "sources");
    for (size_t i = 0; i < explanation->source_count; i++)
        add_text(sources, explanation->sources[i].name, explanation->sources[i].text);
    return root;
}

void gml_add_bounds_json(cJSON *object, const gml_result *result) {
    const gml_verdict *verdict = &result->verdict;
    if (verdict->bounds == GML_BOUNDS_UNCHECKED)
        return;
    cJSON_AddBoolToObject(object, "robust_access", result->robust_access);
    cJSON *bounds = cJSON_AddObjectToObject(object, "bounds");
    add_text(bounds, "checked", verdict->bounds == GML_BOUNDS_CHECKED ? "all" : "guard zones");
    cJSON *notes = cJSON_AddArrayToObject(bounds, "notes");
    for (size_t i = 0; i < verdict->bounds_note_count; i++)
        cJSON_AddItemToArray(notes, cJSON_CreateString(verdict->bounds_notes[i]));
}
