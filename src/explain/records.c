/* For arrays of records: the bytes that share a sector with a used one, and that the whole case never uses. */
#include "explain/trace.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_RECORD 4096
#define LONGEST_UNDECLARED 256
#define LEAST_UNUSED_SHARE 0.1

typedef struct survey {
    gml_trace *trace;
    uint32_t resource_id;
    const char *name;
    gml_record_type type;  /* without fields where only the lanes' stride tells of it */
    double *used, *unused; /* by byte of the record */
} survey;

/* As the shader declares it, or else as its costliest site strides. */
static void find_type(survey *job) {
    const gml_trace *trace = job->trace;
    double most = 0;
    for (const gml_step_trace *step = trace->steps; step < trace->steps + trace->step_count; step++)
        for (uint32_t site = 0; site < step->log->copy->site_count; site++) {
            const gml_site_cost *cost = &step->costs[site];
            const gml_access *access = gml_access_at(step, site);
            if (!(cost->cost > most) || access->space != GML_SPACE_GLOBAL ||
                gml_region_of(step->log, cost->region).resource_id != job->resource_id)
                continue;
            const gml_pattern pattern = gml_typical_request(cost)->pattern;
            gml_record_type type = access->record;
            if (!type.stride && pattern.kind == GML_STRIDED && pattern.number <= LONGEST_UNDECLARED)
                type.stride = pattern.number;
            if (!type.stride || type.stride > LONGEST_RECORD)
                continue;
            type.start += (uint32_t)gml_region_of(step->log, cost->region).offset;
            job->type = type;
            job->name = gml_resource_name(trace, step, site);
            most = cost->cost;
        }
}

static void count_bytes(const survey *job) {
    const gml_trace *trace = job->trace;
    const uint32_t sector = trace->explanation->target.sector_bytes;
    const uint64_t bytes = trace->c->resources[job->resource_id - 1].bytes;
    const uint32_t first_line = trace->run.first_lines[job->resource_id - 1];
    const double scale = (double)(1ULL << trace->line_shift);
    for (const gml_cached_line *line = trace->lines; line && line < trace->lines + trace->line_count; line++) {
        const uint64_t start = (uint64_t)(line->number - first_line) * GML_LINE_BYTES;
        for (uint32_t first = 0; start < bytes && first < GML_LINE_BYTES; first += sector) {
            uint64_t used = 0;
            for (uint32_t word = 0; word < GML_MIN(sector / 32, 2); word++)
                used |= (uint64_t)(line->read.bits[first / 32 + word] | line->written.bits[first / 32 + word])
                        << 32 * word;
            uint32_t in_record =
                (uint32_t)((start + first + job->type.stride - job->type.start % job->type.stride) % job->type.stride);
            for (uint32_t i = 0; used && i < sector; i++) {
                if (start + first + i >= job->type.start && start + first + i < bytes)
                    (used >> i & 1 ? job->used : job->unused)[in_record] += scale;
                in_record = in_record + 1 == job->type.stride ? 0 : in_record + 1;
            }
        }
    }
}

static bool is_used(const survey *job, uint32_t byte) { return job->used[byte] > job->unused[byte]; }

static const gml_record_field *field_at(const gml_record_type *type, uint32_t byte) {
    for (size_t i = 0; i < type->field_count; i++)
        if (byte - type->fields[i].offset < type->fields[i].bytes)
            return &type->fields[i];
    return NULL;
}

static bool are_one_field(const survey *job, uint32_t a, uint32_t b) {
    return job->type.field_count ? field_at(&job->type, a) == field_at(&job->type, b)
                                 : is_used(job, a) == is_used(job, b);
}

static void list_fields(const survey *job, gml_record_use *record) {
    gml_arena *arena = job->trace->arena;
    for (uint32_t first = 0, end = 0; first < record->stride; first = end) {
        gml_field_use *use = GML_APPEND(arena, record->fields, record->field_count);
        for (; end < record->stride && are_one_field(job, first, end); end++) {
            use->used_bytes += job->used[end];
            use->unused_bytes += job->unused[end];
        }
        const gml_record_field *declared = field_at(&job->type, first);
        use->field = (gml_record_field){job->type.field_count
                                            ? gml_arena_format(arena, "%s", declared ? declared->name : "padding")
                                            : gml_arena_format(arena, "bytes %u to %u", first, end - 1),
                                        first, end - first};
        record->fetched_bytes += use->used_bytes + use->unused_bytes;
        record->unused_bytes += use->unused_bytes;
    }
}

static const char *advise(const survey *job, const gml_record_use *record) {
    gml_text names = {0};
    uint32_t bytes = 0;
    bool uses_all = job->type.field_count > 0;
    for (const gml_field_use *use = record->fields; use < record->fields + record->field_count; use++) {
        uses_all &= use->used_bytes > 0 || !field_at(&job->type, use->field.offset);
        if (use->used_bytes > 0)
            gml_text_append(&names, "%s%s", names.length ? ", " : "", use->field.name);
    }
    for (uint32_t byte = 0; byte < record->stride; byte++)
        bytes += job->used[byte] > 0;
    const gml_label saved = gml_format_size((uint64_t)record->unused_bytes);
    const char *advice = "";
    if (bytes < record->stride)
        advice = uses_all ? gml_arena_format(job->trace->arena,
                                             "pack the records into the %u of %u bytes that are used, as the scalar "
                                             "layout does without padding: that saves %s",
                                             bytes, record->stride, saved.text)
                          : gml_arena_format(job->trace->arena,
                                             "keep %s (%u of %u bytes) in an array apart from the rest: that saves %s",
                                             names.data, bytes, record->stride, saved.text);
    free(names.data);
    return advice;
}

void gml_collect_records(gml_trace *trace) {
    gml_explanation *explanation = trace->explanation;
    for (uint32_t id = 1; trace->step_count && id <= trace->c->resource_count; id++) {
        survey job = {trace, id};
        find_type(&job);
        if (!job.type.stride)
            continue;
        job.used = gml_arena_allocate(&trace->scratch, job.type.stride, sizeof *job.used);
        job.unused = gml_arena_allocate(&trace->scratch, job.type.stride, sizeof *job.unused);
        count_bytes(&job);
        gml_record_use record = {gml_arena_format(trace->arena, "%s", job.name), .stride = job.type.stride};
        list_fields(&job, &record);
        if (!(record.unused_bytes > LEAST_UNUSED_SHARE * record.fetched_bytes))
            continue;
        /* If every byte is used in some record, it is whole records that are skipped, and no layout helps. */
        record.advice = advise(&job, &record);
        if (*record.advice)
            *GML_APPEND(trace->arena, explanation->records, explanation->record_count) = record;
    }
}
