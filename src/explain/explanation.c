#include "explain/explanation.h"

#include <string.h>

/* Of the counts that the gate compares. Sampling moves them by less. */
#define GATE_MARGIN 0.02
#define TRAFFIC_MARGIN 0.05

static const gml_target targets[] = {
    {"nvidia", 0x10de, 32, 32, 32, 64, 40 * GML_MIB},
    {"amd", 0x1002, 64, 64, 32, 64, 64 * GML_MIB},
    {"amd32", 0, 32, 64, 32, 64, 64 * GML_MIB},
    {"intel", 0x8086, 16, 64, 16, 64, 16 * GML_MIB},
};

const gml_target *gml_target_named(const char *name, gml_error *error) {
    gml_label names = {0};
    for (size_t i = 0; i < GML_COUNT(targets); i++) {
        if (gml_same_letters(name, targets[i].name))
            return &targets[i];
        names = gml_label_format("%s%s%s", names.text, i ? ", " : "", targets[i].name);
    }
    gml_error_set(error, false, "'%s' is none of %s", name, names.text);
    return NULL;
}

gml_target gml_target_of(const gml_device *device, uint64_t last_cache_bytes) {
    if (device->type == GML_CPU)
        return targets[0];
    gml_target target = {"this device", device->vendor_id, 32, 64, 32, 64, 4 * GML_MIB};
    for (size_t i = 0; i < GML_COUNT(targets); i++)
        if (device->vendor_id && targets[i].vendor_id == device->vendor_id)
            target = targets[i];
    if (device->subgroup_size)
        target.lanes = GML_MIN(device->subgroup_size, GML_MAX_LANES);
    target.resident_threads = device->compute_units * device->subgroups_per_unit * device->subgroup_size;
    /* That is the first power of two that the cache does not help, so the cache holds from a half to all of it. */
    if (last_cache_bytes)
        target.cache_bytes = last_cache_bytes / 8 * 5;
    return target;
}

void gml_explanation_discard_counts(gml_arena *arena, gml_explanation *explanation, const char *fault) {
    *explanation = (gml_explanation){explanation->target, .findings = explanation->findings,
                                     .finding_count = explanation->finding_count};
    *GML_APPEND(arena, explanation->omissions, explanation->omission_count) = (gml_omission){
        .what = gml_arena_format(arena, "the whole case, whose tracing copy gave a %s", fault), .hides_traffic = true};
}

bool gml_explanation_overstates_traffic(const gml_explanation *explanation, double measured_ns) {
    /* The slack is for a run's last writes, which may still be in the cache when it ends. */
    return measured_ns > 0 && explanation->limits_ns[GML_LIMIT_MEMORY] > 1.25 * measured_ns;
}

gml_limit gml_explanation_limit(const gml_explanation *explanation, double measured_ns) {
    gml_limit largest = 0;
    for (gml_limit limit = 0; limit < GML_LIMIT_UNKNOWN; limit++)
        if (explanation->limits_ns[limit] > explanation->limits_ns[largest])
            largest = limit;
    const double ns = explanation->limits_ns[largest];
    return ns > 0 && ns >= measured_ns / 2 && ns <= 2 * measured_ns ? largest : GML_LIMIT_UNKNOWN;
}

static double sectors(const gml_line_cost *line) { return line->space == GML_SPACE_SHARED ? 0 : line->cost; }

static double conflicts(const gml_line_cost *line) {
    return line->space == GML_SPACE_SHARED ? line->cost - line->ideal_cost : 0;
}

static double collisions(const gml_line_cost *line) { return line->space == GML_SPACE_SHARED ? 0 : line->collisions; }

typedef double (*count_fn)(const gml_line_cost *line);

/* Of all lines, or of those like one. */
static double total(const gml_explanation *explanation, count_fn count, const gml_line_cost *like) {
    double sum = 0;
    for (size_t i = 0; i < explanation->line_count; i++) {
        const gml_line_cost *line = &explanation->lines[i];
        if (!like || (line->kind == like->kind && strcmp(line->resource, like->resource) == 0))
            sum += count(line);
    }
    return sum;
}

/* Lines move as a file is edited, so it is the costliest one on the resource that grew most. */
static const gml_line_cost *line_to_blame(const gml_explanation *now, const gml_explanation *before, count_fn count) {
    const gml_line_cost *blamed = NULL;
    double most = 0;
    for (const gml_line_cost *line = now->lines; line < now->lines + now->line_count; line++) {
        double growth = total(now, count, line) - total(before, count, line);
        if (!blamed || growth > most || (growth == most && count(line) > count(blamed))) {
            blamed = line;
            most = growth;
        }
    }
    return blamed;
}

static double requests(const gml_line_cost *line) { return line->requests; }

static bool has_not_grown(const gml_explanation *now, const gml_explanation *before, count_fn count, const char *what,
                          gml_error *error) {
    const double is = total(now, count, NULL);
    const double was = total(before, count, NULL);
    if (is <= was + GATE_MARGIN * GML_MAX(was, count == sectors ? 0 : total(before, requests, NULL)))
        return true;
    const gml_line_cost *line = line_to_blame(now, before, count);
    gml_arena scratch = {0};
    gml_error_set(error, false, "%s rose from %.0f to %.0f; see %s, the %s of %s: %s", what, was, is,
                  gml_position_text(&scratch, line->position), gml_access_name(line->kind), line->resource,
                  line->pattern);
    gml_arena_free(&scratch);
    return false;
}

bool gml_explanation_is_no_worse(const gml_explanation *now, const gml_explanation *before, gml_error *error) {
    if (before->has_run && !now->has_run)
        return GML_FAIL(error, "its traffic can no longer be counted");
    if (!before->has_run)
        return true;
    if (!has_not_grown(now, before, sectors, "its traffic in sectors", error) ||
        !has_not_grown(now, before, conflicts, "its bank conflicts", error) ||
        !has_not_grown(now, before, collisions, "its atomics' collisions", error))
        return false;
    const double is = now->memory_read_bytes + now->memory_written_bytes;
    const double was = before->memory_read_bytes + before->memory_written_bytes;
    return !now->has_traffic || !before->has_traffic || is <= was * (1 + TRAFFIC_MARGIN) ||
           GML_FAIL(error, "its traffic to memory rose from %s to %s", gml_format_size((uint64_t)was).text,
                    gml_format_size((uint64_t)is).text);
}

const char *gml_limit_name(gml_limit limit) {
    static const char *const names[] = {"memory",      "random reads",  "partial writes", "cache",
                                        "first cache", "shared memory", "atomics",        "arithmetic",
                                        "launch",      "latency",       "barriers",       "unknown"};
    return names[limit];
}

const char *gml_space_name(gml_space space) {
    static const char *const names[] = {"global", "shared", "uniform", "image"};
    return names[space];
}

const char *gml_access_name(gml_access_kind kind) {
    static const char *const names[] = {"load", "store", "atomic"};
    return names[kind];
}

const char *gml_finding_name(gml_finding_kind kind) {
    static const char *const names[] = {"race", "unwritten", "out of range"};
    return names[kind];
}
