#include "case/case.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gml_case *gml_case_create(const gml_point *point, const gml_device *device, gml_compiler compiler) {
    gml_case *c = gml_allocate(1, sizeof *c);
    c->point = point;
    c->device = device;
    c->compiler = compiler;
    return c;
}

void gml_case_destroy(gml_case *c) {
    gml_arena_free(&c->arena);
    free(c);
}

gml_executor gml_case_executor(const gml_case *c) {
    gml_executor executor = c->step_count ? GML_BY_CPU : GML_BY_SHADER;
    for (size_t i = 0; i < c->step_count && executor != GML_BY_SHADER; i++)
        if (c->steps[i].kind != GML_STEP_HOST)
            executor = c->steps[i].kind == GML_STEP_DISPATCH ? GML_BY_SHADER : GML_BY_TRANSFER;
    return executor;
}

static void stop(gml_case *c, bool unsupported, const char *format, va_list arguments) {
    if (c->problem.text[0])
        return;
    vsnprintf(c->problem.text, sizeof c->problem.text, format, arguments); // NOLINT(*-format-nonliteral)
    c->problem.unsupported = unsupported;
}

void gml_skip(gml_case *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    stop(c, true, format, arguments);
    va_end(arguments);
}

void gml_reject(gml_case *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    stop(c, false, format, arguments);
    va_end(arguments);
}

void gml_require(gml_case *c, gml_feature feature) {
    if (!c->device->has[feature])
        gml_skip(c, "the device lacks %s", gml_feature_words(feature));
}

static bool fits_a_binding(gml_case *c, uint64_t bytes) {
    if (bytes > c->device->max_buffer_bytes)
        gml_skip(c, "a buffer of %s is past the device's limit of %llu bytes a binding", gml_format_size(bytes).text,
                 (unsigned long long)c->device->max_buffer_bytes);
    return bytes <= c->device->max_buffer_bytes;
}

uint32_t gml_count(gml_case *c, uint64_t element_bytes) {
    uint64_t size = c->point->size_bytes;
    if (size < element_bytes) {
        gml_skip(c, "a size of %s holds no element of %s", gml_format_size(size).text,
                 gml_format_size(element_bytes).text);
        return 1;
    }
    return fits_a_binding(c, size) ? (uint32_t)(size / element_bytes) : 1;
}

static const gml_value *required_value(gml_case *c, const char *name) {
    const gml_value *value = gml_point_find(c->point, name);
    if (!value)
        gml_reject(c, "the workload needs '%s', as an axis or in the variant's defines", name);
    return value;
}

uint32_t gml_param_in(gml_case *c, const char *name, uint32_t min, uint32_t max) {
    const gml_value *value = required_value(c, name);
    if (!value)
        return min;
    if (!value->text && value->number >= min && value->number <= max && value->number == floor(value->number))
        return (uint32_t)value->number;
    gml_reject(c, "%s is %s, but must be a whole number from %u to %u", name, gml_value_label(*value).text, min, max);
    return min;
}

uint32_t gml_param_or(gml_case *c, const char *name, uint32_t fallback, uint32_t min, uint32_t max) {
    return gml_point_find(c->point, name) ? gml_param_in(c, name, min, max) : fallback;
}

uint32_t gml_choice(gml_case *c, const char *name, const char *const *words) {
    const gml_value *value = required_value(c, name);
    if (!value)
        return 0;
    const char *list = words[0];
    for (uint32_t i = 0; words[i]; i++) {
        if (value->text && strcmp(value->text, words[i]) == 0)
            return i;
        if (i > 0)
            list = gml_arena_format(&c->arena, "%s, %s", list, words[i]);
    }
    gml_reject(c, "%s is %s, but must be one of: %s", name, gml_value_label(*value).text, list);
    return 0;
}

uint32_t gml_seed(const gml_case *c, uint32_t stream) { return gml_mix(gml_mix(c->point->seed) + stream + 1); }

const gml_array *gml_recipe(gml_case *c, const gml_array_desc *desc) {
    const gml_array *array = gml_array_create(&c->arena, desc);
    if (array->element_bytes > GML_MAX_ELEMENT_BYTES)
        gml_reject(c, "an element of %zu bytes is past the limit of %d", array->element_bytes, GML_MAX_ELEMENT_BYTES);
    return array;
}

const gml_array *gml_random(gml_case *c, uint32_t seed, size_t count, uint32_t kind) {
    gml_random_args args = {.seed = seed, .kind = kind};
    return gml_recipe(c, &(gml_array_desc){.count = count,
                                           .type = kind == GML_RANDOM_BITS ? GML_U32 : GML_F32,
                                           .make = gml_make_random,
                                           .args = GML_BYTES(args)});
}

gml_slot gml_resource(gml_case *c, const gml_resource_desc *desc) {
    gml_resource_desc *resource = GML_APPEND(&c->arena, c->resources, c->resource_count);
    *resource = *desc;
    const gml_array *array = desc->data ? desc->data : desc->expect;
    if (array)
        resource->bytes = gml_array_bytes(array);
    if (!desc->name)
        resource->name = gml_arena_format(&c->arena, "buffer %zu", c->resource_count);
    if (resource->bytes == 0)
        gml_reject(c, "%s is empty", resource->name);
    if (desc->expect && gml_array_bytes(desc->expect) != resource->bytes)
        gml_reject(c, "%s and its expected array differ in size", resource->name);
    fits_a_binding(c, resource->bytes);
    return (gml_slot){.id = (uint32_t)c->resource_count, .bytes = gml_round_up(resource->bytes, 4)};
}

gml_slot gml_input(gml_case *c, const gml_array *data) { return gml_resource(c, &(gml_resource_desc){.data = data}); }

gml_slot gml_output(gml_case *c, const gml_array *expect) {
    return gml_resource(c, &(gml_resource_desc){.expect = expect});
}

gml_slot gml_scratch(gml_case *c, uint64_t bytes) { return gml_resource(c, &(gml_resource_desc){.bytes = bytes}); }

uint64_t gml_image_key(const gml_resource_desc *image) {
    const uint64_t traits[] = {image->bytes,       image->format, image->border, image->filtered,
                               image->blends_mips, image->layers, image->mips};
    return GML_HASH(GML_HASH(GML_HASH_START, image->extent), traits);
}

gml_slot gml_slice(gml_slot slot, uint64_t offset, uint64_t bytes) {
    return (gml_slot){.id = slot.id, .offset = slot.offset + offset, .bytes = bytes};
}

void gml_stage(gml_case *c, const char *stage) { c->stage = stage; }

static gml_bytes keep(gml_case *c, gml_bytes bytes) {
    return (gml_bytes){gml_arena_copy(&c->arena, bytes.data, bytes.size), bytes.size};
}

static gml_step *append_step(gml_case *c, gml_step_kind kind, gml_order order) {
    if (!order.stage)
        order.stage = c->stage ? c->stage : "main";
    if (order.after[0] == GML_AFTER_NOTHING)
        order.after[0] = 0;
    else if (order.after[0] == 0)
        order.after[0] = (gml_step_id)c->step_count;
    if (!c->device->has_queue[order.queue])
        gml_skip(c, "the device has no %s queue of its own", gml_queue_name(order.queue));
    gml_step *step = GML_APPEND(&c->arena, c->steps, c->step_count);
    step->kind = kind;
    step->order = order;
    return step;
}

gml_step_id gml_dispatch(gml_case *c, const gml_dispatch_desc *desc) {
    gml_dispatch_desc *dispatch = &append_step(c, GML_STEP_DISPATCH, desc->order)->dispatch;
    *dispatch = *desc;
    dispatch->push = keep(c, desc->push);
    dispatch->shader = desc->shader ? desc->shader : c->point->shader;
    if (!dispatch->shader)
        gml_reject(c, "the variant needs a 'shader'");
    return (gml_step_id)c->step_count;
}

gml_step_id gml_transfer(gml_case *c, const gml_transfer_desc *desc) {
    append_step(c, GML_STEP_TRANSFER, desc->order)->transfer = *desc;
    return (gml_step_id)c->step_count;
}

gml_step_id gml_copy(gml_case *c, gml_slot from, gml_slot to) {
    return gml_transfer(c, &(gml_transfer_desc){.from = from, .to = to});
}

gml_step_id gml_fill(gml_case *c, gml_slot to, uint32_t word) {
    return gml_transfer(c, &(gml_transfer_desc){.to = to, .word = word});
}

gml_step_id gml_host(gml_case *c, const gml_host_desc *desc) {
    gml_host_desc *host = &append_step(c, GML_STEP_HOST, desc->order)->host;
    *host = *desc;
    host->args = keep(c, desc->args);
    return (gml_step_id)c->step_count;
}

static void do_nothing(const gml_host_call *call) { (void)call; }

void gml_use_host_clock(gml_case *c) { gml_host(c, &(gml_host_desc){do_nothing}); }

void *gml_resize(gml_case *c, gml_step_id step, uint64_t threads) {
    gml_dispatch_desc *dispatch = &c->steps[step - 1].dispatch;
    dispatch->threads[0] = threads;
    return (void *)dispatch->push.data;
}

void gml_inspect(gml_case *c, const gml_inspect_desc *desc) {
    gml_inspect_desc *inspection = GML_APPEND(&c->arena, c->inspections, c->inspection_count);
    *inspection = *desc;
    inspection->args = keep(c, desc->args);
    for (size_t i = 0; i < GML_MAX_SLOTS; i++)
        if (desc->slots[i].id && desc->check != GML_CHECK_NONE)
            c->resources[desc->slots[i].id - 1].inspected = true;
}

void gml_add_user_output(gml_case *c, const gml_user_output *output) {
    *GML_APPEND(&c->arena, c->user.outputs, c->user.output_count) = *output;
    for (uint32_t i = 0; i < output->layout.part_count; i++)
        c->resources[output->parts[i].id - 1].inspected = true;
    if (output->counter.id)
        c->resources[output->counter.id - 1].inspected = true;
}

void gml_work(gml_case *c, const gml_work_desc *desc) {
    c->work = *desc;
    if (!desc->working_set_bytes)
        c->work.working_set_bytes = desc->bytes;
}

void gml_metric(gml_case *c, const char *name, double value) {
    gml_value *known = (gml_value *)gml_params_find(c->metrics, name);
    if (known)
        known->number = value;
    else
        *GML_APPEND(&c->arena, c->metrics.items, c->metrics.count) = (gml_param){name, {.number = value}};
}

const gml_shader *gml_reflect(gml_case *c, const gml_dispatch_desc *desc) {
    return c->problem.text[0] ? NULL : c->compiler.compile(c->compiler.context, c->point, desc, &c->problem);
}
