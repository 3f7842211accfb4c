#include "execute/logged.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(GML_MAX_SLOTS <= GML_SLOT_REGIONS, "each slot has a region in the log");

#define ALIGNMENT 256
#define MOST_KEPT_BYTES (16 * GML_MIB)
#define RECENT_LOGS 16 /* among which one to share is sought */

typedef struct addressed {
    uint64_t address;
    uint32_t resource_id;
} addressed;

static uint64_t address_of(const gml_bound *bound, uint32_t resource_id) {
    return gml_buffer_address(bound->resources[resource_id - 1].view.buffer);
}

static void note_addresses(gml_addresses addresses, bool *is_addressed) {
    for (size_t i = 0; i < addresses.count; i++)
        is_addressed[addresses.items[i].resource_id - 1] = true;
}

static int by_address(const void *a, const void *b) {
    return ((const addressed *)a)->address < ((const addressed *)b)->address ? -1 : 1;
}

/* The resources whose addresses a shader can learn, in order. */
static addressed *list_addressed(gml_logged *run, size_t *count) {
    const gml_case *c = run->bound.c;
    bool *is_addressed = gml_arena_allocate(&run->arena, c->resource_count, sizeof *is_addressed);
    addressed *list = gml_arena_allocate(&run->arena, c->resource_count, sizeof *list);
    for (size_t i = 0; i < c->resource_count; i++)
        note_addresses(c->resources[i].addresses, is_addressed);
    for (size_t i = 0; i < c->step_count; i++)
        if (c->steps[i].kind == GML_STEP_DISPATCH)
            note_addresses(c->steps[i].dispatch.addresses, is_addressed);
    for (uint32_t id = 1; id <= c->resource_count; id++)
        if (is_addressed[id - 1])
            list[(*count)++] = (addressed){address_of(&run->bound, id), id};
    qsort(list, *count, sizeof *list, by_address);
    return list;
}

/* Layers count along z. */
static uint32_t extent_of(const gml_resource_desc *resource, size_t axis) {
    return GML_MAX(axis == 2 && resource->layers ? resource->layers : resource->extent[axis], 1);
}

static void number_lines(gml_logged *run) {
    const gml_case *c = run->bound.c;
    run->first_lines = gml_arena_allocate(&run->arena, c->resource_count, sizeof *run->first_lines);
    for (size_t i = 0; i < c->resource_count; i++) {
        const gml_resource_desc *resource = &c->resources[i];
        run->first_lines[i] = (uint32_t)run->line_count;
        run->line_count += !resource->extent[0]
                               ? gml_ceil_div(resource->bytes, GML_LINE_BYTES)
                               : gml_ceil_div(resource->extent[0] * gml_format_bytes(resource->format), 32) *
                                     gml_ceil_div(extent_of(resource, 1), 4) * extent_of(resource, 2);
    }
}

static gml_log_region region_of(const gml_case *c, const gml_shader_binding *binding, gml_slot slot) {
    const bool has_texels = slot.id && gml_has_texels(binding->descriptor);
    return (gml_log_region){slot.id, has_texels ? (uint32_t)gml_format_bytes(c->resources[slot.id - 1].format) : 0,
                            slot.offset, slot.bytes};
}

static void find_regions(gml_logged *run, gml_step_log *log, const addressed *list, size_t count) {
    const gml_case *c = run->bound.c;
    const gml_dispatch_desc *dispatch = &c->steps[log->step].dispatch;
    const gml_shader *shader = &log->copy->shader;
    log->region_count = GML_ELEMENT_REGIONS + (uint32_t)shader->element_count;
    log->regions = gml_arena_allocate(&run->arena, log->region_count, sizeof *log->regions);
    log->settings[GML_LOG_STRAYS] = GML_LOG_REGIONS + log->region_count * GML_REGION_WORDS;
    log->head_words = log->settings[GML_LOG_STRAYS] + (uint32_t)log->copy->access_count * GML_STRAY_WORDS;
    for (const gml_shader_binding *each = shader->bindings; each < shader->bindings + shader->binding_count; each++) {
        if (!each->length)
            log->regions[each->slot] = region_of(c, each, dispatch->slots[each->slot]);
        for (uint32_t i = each->first_element; i < each->first_element + each->length; i++)
            log->regions[GML_ELEMENT_REGIONS + i] = region_of(c, each, dispatch->elements[i]);
    }
    for (size_t i = 0; i < count && i < GML_ADDRESS_REGIONS; i++)
        log->regions[GML_SLOT_REGIONS + i] =
            (gml_log_region){list[i].resource_id, .bytes = c->resources[list[i].resource_id - 1].bytes};
}

static bool are_alike(const gml_slot *a, const gml_slot *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i].id != b[i].id || a[i].offset != b[i].offset || a[i].bytes != b[i].bytes)
            return false;
    return true;
}

static size_t log_to_share(const gml_logged *run, const gml_instrumented *copy, size_t step) {
    const gml_dispatch_desc *own = &run->bound.c->steps[step].dispatch;
    for (size_t i = run->log_count; i > 0 && i + RECENT_LOGS > run->log_count; i--) {
        const gml_dispatch_desc *other = &run->bound.c->steps[run->logs[i - 1].step].dispatch;
        if (run->logs[i - 1].copy == copy && are_alike(own->slots, other->slots, GML_MAX_SLOTS) &&
            are_alike(own->elements, other->elements, copy->shader.element_count))
            return i;
    }
    return 0;
}

/* A driver takes seconds over the tracing copy of a long, unrolled kernel. The copies and their errors are kept. */
static void build_copies(void *context, size_t first, size_t count) {
    const gml_logged *run = context;
    const gml_case *c = run->bound.c;
    for (const gml_step *step = c->steps + first; step < c->steps + first + count; step++) {
        gml_error error = {0};
        const gml_instrumented *copy = NULL;
        if (step->kind == GML_STEP_DISPATCH)
            gml_kernels_get_copy(run->bound.context->kernels, c->point, &step->dispatch, run->kind, &copy, &error);
    }
}

void gml_logged_open(gml_logged *run, const gml_bound *bound, gml_copy_kind kind) {
    const gml_case *c = bound->c;
    *run = (gml_logged){.kind = kind, .bound = *bound};
    run->bound.label = NULL;
    run->bound.is_instrumented = true;
    run->bound.launches = gml_arena_copy(&run->arena, bound->launches, c->step_count * sizeof *bound->launches);
    run->bound.starts_submission = gml_arena_allocate(&run->arena, c->step_count, sizeof(bool));
    run->log_of = gml_arena_allocate(&run->arena, c->step_count, sizeof *run->log_of);
    run->why_not = (const char **)gml_arena_allocate(&run->arena, c->step_count, sizeof *run->why_not);
    number_lines(run);
    if (kind == GML_TRACING_COPY)
        gml_parallel_for(c->step_count, 1, build_copies, run);
    size_t count = 0;
    const addressed *list = list_addressed(run, &count);
    for (size_t i = 0; i < c->step_count; i++) {
        if (c->steps[i].kind != GML_STEP_DISPATCH)
            continue;
        gml_error error = {0};
        const gml_instrumented *copy = NULL;
        const gml_kernel *kernel =
            gml_kernels_get_copy(bound->context->kernels, c->point, &c->steps[i].dispatch, kind, &copy, &error);
        if (kernel && count > GML_ADDRESS_REGIONS && copy->shader.needs[GML_FEATURE_BUFFER_ADDRESS])
            gml_error_set(&error, true, "more than %d buffers have addresses", GML_ADDRESS_REGIONS);
        if (error.text[0]) {
            run->why_not[i] = gml_arena_format(&run->arena, "%s", error.text);
            continue;
        }
        run->bound.launches[i].kernel = kernel;
        run->log_of[i] = kind == GML_TRACING_COPY ? 0 : log_to_share(run, copy, i);
        if (run->log_of[i])
            continue;
        gml_step_log *log = GML_APPEND(&run->arena, run->logs, run->log_count);
        *log = (gml_step_log){copy, i};
        find_regions(run, log, list, count);
        run->log_of[i] = run->log_count;
    }
}

static bool make_room(gml_context *context, gml_view *view, uint64_t bytes, gml_placement placement, gml_error *error) {
    if (view->buffer && view->bytes >= bytes)
        return true;
    gml_buffer_destroy(view->buffer);
    view->bytes = gml_round_up(GML_MAX(bytes, 1), GML_MIB);
    view->buffer = gml_buffer_create(context->desc.gpu, view->bytes, placement, error);
    return view->buffer != NULL;
}

void gml_logged_close(gml_logged *run) {
    gml_view *kept[] = {&run->bound.context->log, &run->bound.context->log_heads};
    for (size_t i = 0; i < GML_COUNT(kept); i++)
        if (kept[i]->bytes > MOST_KEPT_BYTES) {
            gml_buffer_destroy(kept[i]->buffer);
            *kept[i] = (gml_view){0};
        }
    gml_arena_free(&run->arena);
}

static void write_head(const gml_logged *run, const gml_step_log *log, uint32_t *head) {
    memset(head, 0, 4ULL * (log->head_words + log->reply_words));
    memcpy(head, log->settings, sizeof log->settings);
    for (size_t i = 0; i < log->region_count; i++) {
        const gml_log_region *region = &log->regions[i];
        uint32_t *words = head + GML_LOG_REGIONS + i * GML_REGION_WORDS;
        words[GML_REGION_ADDRESS] = words[GML_REGION_ADDRESS + 1] = UINT32_MAX;
        if (!region->resource_id)
            continue;
        const gml_resource_desc *resource = &run->bound.c->resources[region->resource_id - 1];
        words[GML_REGION_BYTES] =
            region->texel_bytes ? region->texel_bytes : (uint32_t)GML_MIN(region->bytes, UINT32_MAX);
        words[GML_REGION_FIRST_LINE] =
            run->first_lines[region->resource_id - 1] + (uint32_t)(region->offset / GML_LINE_BYTES);
        for (size_t axis = 0; axis < 3; axis++)
            words[GML_REGION_EXTENT + axis] = extent_of(resource, axis);
        if (region->texel_bytes && !resource->extent[0])
            words[GML_REGION_EXTENT] = (uint32_t)(region->bytes / region->texel_bytes);
        if (i >= GML_SLOT_REGIONS && i < GML_ELEMENT_REGIONS)
            memcpy(&words[GML_REGION_ADDRESS], &(uint64_t){address_of(&run->bound, region->resource_id)}, 8);
    }
}

static uint64_t reply_bytes(const gml_step_log *log) { return 4ULL * (log->head_words + log->reply_words); }

static bool place_logs(gml_logged *run, gml_error *error) {
    gml_context *context = run->bound.context;
    uint64_t bytes = 0;
    uint64_t head_bytes = 0;
    for (size_t i = 0; i < run->log_count; i++) {
        gml_step_log *log = &run->logs[i];
        log->view =
            (gml_view){.offset = bytes, .bytes = reply_bytes(log) + 4ULL * (log->cleared_words + log->body_words)};
        bytes += gml_round_up(log->view.bytes, ALIGNMENT);
        head_bytes += reply_bytes(log);
    }
    if (!make_room(context, &context->log, bytes, GML_DEVICE_LOCAL, error) ||
        !make_room(context, &context->log_heads, head_bytes, gml_device_host_memory(context->device), error))
        return false;
    for (size_t i = 0; i < run->log_count; i++)
        run->logs[i].view.buffer = context->log.buffer;
    for (size_t i = 0; i < run->bound.c->step_count; i++)
        if (run->log_of[i]) {
            const gml_step_log *log = &run->logs[run->log_of[i] - 1];
            run->bound.launches[i].views[log->copy->log_slot] = log->view;
        }
    return true;
}

static bool move_heads(gml_logged *run, bool to_device, gml_error *error) {
    gml_context *context = run->bound.context;
    gml_view host = {context->log_heads.buffer};
    gml_commands_begin(context->commands, 0);
    for (gml_step_log *log = run->logs; log && log < run->logs + run->log_count; log++, host.offset += host.bytes) {
        uint32_t *head = (uint32_t *)gml_buffer_mapped(host.buffer) + host.offset / 4;
        const gml_view device = {log->view.buffer, log->view.offset, .bytes = host.bytes = reply_bytes(log)};
        log->reply = head;
        if (to_device)
            write_head(run, log, head);
        gml_record_copy(context->commands, to_device ? host : device, to_device ? device : host);
        if (to_device && log->cleared_words)
            gml_record_fill(context->commands,
                            (gml_view){device.buffer, device.offset + device.bytes, .bytes = 4ULL * log->cleared_words},
                            0);
    }
    if (to_device)
        gml_buffer_flush(host.buffer);
    const bool ok = gml_commands_run(context->commands, error);
    gml_buffer_invalidate(host.buffer);
    return ok;
}

bool gml_logged_run(gml_logged *run, gml_error *error) {
    return place_logs(run, error) && move_heads(run, true, error) && gml_run_first(&run->bound, error) &&
           move_heads(run, false, error);
}

bool gml_logged_fetch(gml_logged *run, const gml_step_log *log, uint32_t first_word, size_t words, void *out,
                      gml_error *error) {
    const gml_view part = {log->view.buffer, log->view.offset + 4ULL * first_word, .bytes = 4ULL * words};
    return !words || gml_staging_fetch(&run->bound.context->staging, part, out, error);
}
