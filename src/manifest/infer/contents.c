/* Whether a buffer is an input or an output, and what it holds before a run. */
#include "manifest/infer/inferring.h"

#include <stdlib.h>
#include <string.h>

#define LOOP_BOUND "16" /* short enough for any device */

static void add_default(cJSON *buffer, const char *key, bool wanted) {
    if (wanted && !gml_json(buffer, key))
        cJSON_AddTrueToObject(buffer, key);
}

static const char *smaller(gml_arena *arena, const char *a, const char *b) {
    return a && strcmp(a, b) != 0 ? gml_arena_format(arena, "min(%s, %s)", a, b) : b;
}

/* What its integers must stay below, or NULL. */
static const char *integer_limit(const gml_inferring *job, const gml_resource_use *use, const gml_element_type *types,
                                 cJSON *const *all) {
    const char *limit = use->index_limit ? gml_arena_format(job->arena, "%u", use->index_limit) : NULL;
    for (uint32_t slot = 0; slot < job->shader.binding_count; slot++) {
        if (!(use->indexes >> slot & 1) || !gml_json(all[slot], "count"))
            continue;
        const char *count = gml_amount_text(job->arena, gml_json(all[slot], "count"));
        const gml_element_type type = types[slot];
        if (type.has_gaps)
            count =
                gml_arena_format(job->arena, "ceil_div((%s) - %u + 1, %u) - 1", count, type.before, type.per_element);
        limit = smaller(job->arena, limit, count);
    }
    return limit || !use->ends_loops ? limit : LOOP_BOUND;
}

/* Of "u32x4", as bits without the sign; 0 for a float. */
static int value_bits(const char *type) {
    return type && (*type == 'u' || *type == 'i') ? (int)strtol(type + 1, NULL, 10) - (*type == 'i') : 0;
}

static cJSON *integers_below(gml_inferring *job, const char *limit, const gml_resource_use *use, const cJSON *buffer,
                             const char *type) {
    const int bits = value_bits(type);
    const bool is_whole_buffer = bits > 16 && !strchr(type, 'x');
    /* Offsets that bound a loop must ascend, and places to store must differ. */
    if (is_whole_buffer && use->ends_loops && use->indexes)
        return cJSON_CreateString("index");
    if (is_whole_buffer && use->scatters && strcmp(limit, gml_amount_text(job->arena, gml_json(buffer, "count"))) == 0)
        return cJSON_CreateString("permutation");
    if (use->ends_loops)
        limit = smaller(job->arena, limit, LOOP_BOUND);
    if (bits <= 16)
        limit = smaller(job->arena, limit, gml_arena_format(job->arena, "%d", 1 << bits));
    cJSON *init = cJSON_CreateObject();
    cJSON *range = cJSON_AddArrayToObject(init, "random");
    cJSON_AddItemToArray(range, cJSON_CreateNumber(0));
    cJSON_AddItemToArray(range, gml_amount_json(limit));
    return init;
}

static cJSON *largest_value(const char *type) {
    const int bits = value_bits(type);
    gml_value value = {.number = 65504}; /* which any float holds */
    if (bits)
        gml_value_parse(gml_label_format("%llu", ~0ULL >> (64 - bits)).text, &value);
    return gml_json_create(value);
}

/* `owner` is the buffer, or one of its fields. */
static void refine_init(gml_inferring *job, const gml_resource_use *use, const char *limit, const cJSON *buffer,
                        cJSON *owner) {
    const char *type = gml_json_text(owner, "type");
    if (!type || gml_json(owner, "init") || cJSON_IsFalse(gml_json(owner, "check")))
        return;
    if (use->takes_minimum && owner == buffer)
        cJSON_AddItemToObject(owner, "init", largest_value(type));
    else if (limit && value_bits(type) && !use->is_atomic)
        cJSON_AddItemToObject(owner, "init", integers_below(job, limit, use, buffer, type));
}

static void add_init(gml_inferring *job, uint32_t slot, const gml_element_type *types, cJSON *const *all) {
    const gml_resource_use *use = &job->uses.of[slot];
    cJSON *buffer = all[slot];
    const cJSON *fields = gml_json(buffer, "fields");
    bool is_given = fields != NULL;
    GML_EACH (field, fields)
        is_given &= gml_json(field, "init") || cJSON_IsFalse(gml_json(field, "check"));
    /* An integer by itself is a size, an offset or a counter, which random bits would make nonsense of. */
    const bool starts_at_zero = use->is_atomic || types[slot].is_opaque || use->shape.has_lone_integer;
    const char *name = gml_amount_text(job->arena, gml_json(buffer, "name"));
    if (starts_at_zero && !use->writes && !is_given && types[slot].has_gaps)
        gml_add_missing(job, GML_MISSING_INIT, name, "a file of its bytes, since its block is no plain array");
    else if (starts_at_zero && !use->writes && !fields)
        gml_add_missing(job, GML_MISSING_INIT, name, gml_amount_text(job->arena, gml_json(buffer, "type")));
    const char *limit = starts_at_zero ? NULL : integer_limit(job, use, types, all);
    for (cJSON *field = fields ? fields->child : NULL; field; field = field->next) {
        const char *own = gml_json_text(field, "type");
        if (starts_at_zero && !use->writes && !gml_json(field, "init") && !gml_json(field, "check"))
            gml_add_missing(job, GML_MISSING_INIT,
                            gml_arena_format(job->arena, "%s.%s", name, gml_json_text(field, "name")),
                            gml_arena_format(job->arena, "%s", own ? own : ""));
        refine_init(job, use, limit, buffer, field);
    }
    refine_init(job, use, limit, buffer, buffer);
    if (!gml_json(buffer, "init"))
        cJSON_AddStringToObject(buffer, "init", starts_at_zero ? "zero" : "random");
}

void gml_infer_contents(gml_inferring *job, uint32_t slot, const gml_element_type *types, cJSON *const *all) {
    const gml_resource_use *use = &job->uses.of[slot];
    cJSON *buffer = all[slot];
    bool needs_init = use->reads || use->is_atomic || !use->writes;
    GML_EACH (field, gml_json(buffer, "fields"))
        needs_init |= gml_json(field, "init") != NULL;
    if (needs_init && !gml_json(buffer, "init"))
        add_init(job, slot, types, all);
    if (!use->writes || gml_json(buffer, "scratch"))
        return;
    add_default(buffer, "output", true);
    add_default(buffer, "unordered", use->is_appended_to);
    add_default(buffer, "partial",
                !gml_json(buffer, "init") && !gml_json(buffer, "valid_up_to") &&
                    (use->is_appended_to || use->is_written_by_group || types[slot].has_gaps));
}
