/* Gives a case its kernels and its memory. */
#include "execute/execute.h"

#include <stdlib.h>
#include <string.h>

static bool is_uploaded(const gml_resource_desc *desc) { return desc->data && !gml_is_generated(desc->data); }

static bool can_be_read_in_place(const gml_resource_desc *desc) {
    return is_uploaded(desc) && gml_is_constant(desc) && desc->placement == GML_DEVICE_LOCAL && !desc->extent[0] &&
           !desc->addresses.count;
}

static uint64_t bytes_needed(const gml_case *c) {
    uint64_t bytes = 0;
    for (const gml_resource_desc *desc = c->resources; desc && desc < c->resources + c->resource_count; desc++)
        bytes += desc->bytes * (1 + (is_uploaded(desc) && !can_be_read_in_place(desc)) + (desc->extent[0] > 0));
    return bytes;
}

static uint64_t guard_zone_bytes(const gml_context *context, uint64_t buffer_bytes) {
    return GML_MIN(context->device->max_buffer_bytes - buffer_bytes, context->desc.guard_zone_bytes);
}

gml_view gml_bound_guard_zone(const gml_bound *bound, size_t resource) {
    gml_view view = bound->resources[resource].view;
    return (gml_view){view.buffer, view.bytes, .bytes = guard_zone_bytes(bound->context, view.bytes)};
}

static bool bind_resource(gml_context *context, const gml_resource_desc *desc, gml_bound_resource *resource,
                          gml_error *error) {
    gml_memory *memory = &context->memory;
    resource->view = (gml_view){.bytes = gml_round_up(desc->bytes, 4), .format = desc->format, .mip = desc->mip};
    uint64_t bytes = resource->view.bytes + guard_zone_bytes(context, resource->view.bytes);
    bool in_place = can_be_read_in_place(desc) && !gml_memory_has_fixed_place(memory, desc);
    resource->region = in_place ? gml_memory_hold_upload(memory, desc->data->key, bytes, error)
                                : gml_memory_hold(memory, desc, bytes, error);
    if (!resource->region)
        return false;
    resource->view.buffer = resource->region->buffer;
    resource->view.image = (resource - desc->mip)->region->image;
    if (is_uploaded(desc))
        resource->upload = gml_memory_hold_upload(memory, desc->data->key, bytes, error);
    return !is_uploaded(desc) || resource->upload;
}

gml_view gml_bound_view(const gml_bound *bound, gml_slot slot) {
    if (!slot.id)
        return (gml_view){.use = slot.use};
    gml_view view = bound->resources[slot.id - 1].view;
    view.offset = slot.offset;
    view.bytes = slot.bytes;
    view.use = slot.use;
    return view;
}

static void include_guard_zones(const gml_context *context, gml_launch *launch) {
    const gml_shader *shader = gml_kernel_shader(launch->kernel);
    for (size_t i = 0; i < shader->binding_count; i++) {
        const gml_shader_binding *binding = &shader->bindings[i];
        gml_view *views = (gml_view *)gml_launch_views(launch, binding);
        bool is_guarded = binding->descriptor == GML_STORAGE_BUFFER && !binding->length_is_read;
        for (uint32_t element = 0; is_guarded && element < gml_descriptor_count(binding); element++)
            views[element].bytes += guard_zone_bytes(context, views[element].bytes);
    }
}

static bool bind_step(gml_bound *bound, const gml_step *step, gml_launch *launch, gml_error *error) {
    if (step->kind == GML_STEP_TRANSFER)
        bound->scope |= GML_SCOPE_TRANSFER;
    if (step->kind != GML_STEP_DISPATCH)
        return true;
    const gml_dispatch_desc *dispatch = &step->dispatch;
    bound->scope |= GML_SCOPE_SHADER;
    for (size_t i = 0; i < GML_MAX_SLOTS; i++)
        launch->views[i] = gml_bound_view(bound, dispatch->slots[i]);
    gml_view *elements =
        dispatch->element_count ? gml_arena_allocate(&bound->arena, dispatch->element_count, sizeof *elements) : NULL;
    for (size_t i = 0; i < dispatch->element_count; i++)
        elements[i] = gml_bound_view(bound, dispatch->elements[i]);
    launch->elements = elements;
    include_guard_zones(bound->context, launch);
    launch->indirect = gml_bound_view(bound, dispatch->indirect);
    launch->push = dispatch->push;
    if (dispatch->addresses.count) /* the case may be bound on another device too */
        launch->push.data = gml_arena_copy(&bound->arena, dispatch->push.data, dispatch->push.size);
    for (size_t i = 0; i < dispatch->addresses.count; i++) {
        gml_address place = dispatch->addresses.items[i];
        uint64_t address = gml_buffer_address(bound->resources[place.resource_id - 1].view.buffer);
        memcpy((char *)launch->push.data + place.offset, &address, sizeof address);
    }
    return gml_launch_check(launch, error);
}

static bool find_kernel(gml_bound *bound, const gml_step *step, gml_launch *launch, gml_error *error) {
    if (step->kind != GML_STEP_DISPATCH)
        return true;
    launch->kernel = gml_kernels_get(bound->context->kernels, bound->c->point, &step->dispatch, error);
    return launch->kernel && gml_launch_set_grid(launch, bound->context->device, &step->dispatch, error);
}

gml_bound *gml_bind(gml_context *context, gml_case *c, gml_error *error) {
    context->memory.ran_short = false;
    if (c->problem.text[0]) {
        *error = c->problem;
        return NULL;
    }
    gml_bound *bound = gml_allocate(1, sizeof *bound);
    *bound = (gml_bound){context, c, .in_first_run = true};
    bound->resources = gml_arena_allocate(&bound->arena, c->resource_count, sizeof *bound->resources);
    bound->launches = gml_arena_allocate(&bound->arena, c->step_count, sizeof *bound->launches);
    bound->starts_submission = gml_arena_allocate(&bound->arena, c->step_count, sizeof(bool));
    bool ok = c->step_count > 0 || GML_FAIL(error, "the workload describes no step");
    for (size_t i = 0; ok && i < c->step_count; i++) /* first, since it is the likeliest reason to skip */
        ok = find_kernel(bound, &c->steps[i], &bound->launches[i], error);
    ok = ok && gml_memory_begin_case(&context->memory, bytes_needed(c), error);
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = bind_resource(context, &c->resources[i], &bound->resources[i], error);
    for (size_t i = 0; ok && i < c->step_count; i++)
        ok = bind_step(bound, &c->steps[i], &bound->launches[i], error);
    if (ok)
        return bound;
    gml_release(bound);
    return NULL;
}

void gml_release(gml_bound *bound) {
    if (!bound)
        return;
    for (size_t i = 0; i < bound->c->resource_count; i++) {
        gml_memory_let_go(&bound->context->memory, bound->resources[i].upload);
        gml_memory_let_go(&bound->context->memory, bound->resources[i].region);
    }
    gml_arena_free(&bound->arena);
    free(bound);
}
