/* Puts a bound case's data into its resources. */
#include "execute/execute.h"

static void record_addresses(const gml_bound *bound, gml_commands *commands, size_t index) {
    const gml_addresses *addresses = &bound->c->resources[index].addresses;
    if (addresses->count)
        gml_record_barrier(commands, GML_SCOPE_ALL);
    for (size_t half = 0; half < 2 * addresses->count; half++) {
        gml_address place = addresses->items[half / 2];
        uint64_t address = gml_buffer_address(bound->resources[place.resource_id - 1].view.buffer);
        gml_view word = {bound->resources[index].view.buffer, place.offset + 4 * (half % 2), .bytes = 4};
        gml_record_fill(commands, word, (uint32_t)(address >> (32 * (half % 2))));
    }
}

static gml_view upload_view(const gml_bound_resource *resource) {
    return (gml_view){resource->upload->buffer, .bytes = resource->view.bytes};
}

static void record_content(const gml_bound *bound, gml_commands *commands, size_t index, uint32_t poison) {
    const gml_array *data = bound->c->resources[index].data;
    const gml_bound_resource *resource = &bound->resources[index];
    const gml_utilities *utilities = &bound->context->utilities;
    if (!data)
        gml_record_fill(commands, resource->view, poison);
    else if (resource->upload)
        gml_utility_copy(utilities, commands, upload_view(resource), resource->view);
    else
        gml_utility_generate(utilities, commands, *(const gml_random_args *)data->desc.args.data, resource->view);
    record_addresses(bound, commands, index);
    if (resource->view.image) {
        gml_record_barrier(commands, GML_SCOPE_ALL);
        gml_record_image_load(commands, resource->view);
    }
}

static bool is_used_by_the_host(const gml_case *c, size_t resource) {
    for (size_t i = 0; i < c->step_count; i++)
        for (size_t j = 0; c->steps[i].kind == GML_STEP_HOST && j < GML_MAX_SLOTS; j++)
            if (c->steps[i].host.slots[j].id == resource + 1)
                return true;
    return false;
}

/* 0 for what no other case can rely on. Data that a CPU core has read counts as other data, so that the device writes
   it afresh for a case of its own: fetching it from that core's cache takes a GPU up to three times as long. */
static uint64_t content_key(const gml_case *c, size_t index) {
    const gml_resource_desc *desc = &c->resources[index];
    if (!gml_is_constant(desc) || desc->addresses.count || desc->mip) /* its region does not hold its image */
        return 0;
    return desc->data->key + (desc->placement != GML_DEVICE_LOCAL && is_used_by_the_host(c, index));
}

static bool upload(gml_bound *bound, size_t index, gml_error *error) {
    gml_context *context = bound->context;
    const gml_array *data = bound->c->resources[index].data;
    const gml_bound_resource *resource = &bound->resources[index];
    gml_array_reader reader;
    return !resource->upload || gml_memory_claim(&context->memory, resource->upload, data->key) ||
           (gml_arrays_open(&context->arrays, data, &reader, error) &&
            gml_staging_upload(&context->staging, &reader, upload_view(resource), error));
}

bool gml_load(gml_bound *bound, gml_error *error) {
    gml_context *context = bound->context;
    const gml_case *c = bound->c;
    gml_commands *commands = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = upload(bound, i, error);
    for (size_t i = 0; ok && i < c->resource_count; i++) {
        if (gml_memory_claim(&context->memory, bound->resources[i].region, content_key(c, i)) ||
            !gml_is_constant(&c->resources[i]))
            continue;
        if (!commands)
            gml_commands_begin(commands = context->commands, 0);
        record_content(bound, commands, i, 0);
    }
    ok = ok && (!commands || gml_commands_run(commands, error));
    if (!ok)
        gml_memory_forget_contents(&context->memory);
    return ok;
}

void gml_record_reset(const gml_bound *bound, gml_commands *commands, uint32_t poison) {
    bool any = false;
    for (size_t i = 0; i < bound->c->resource_count; i++) {
        const gml_resource_desc *desc = &bound->c->resources[i];
        if (desc->data ? gml_is_constant(desc) : !poison)
            continue;
        any = true;
        record_content(bound, commands, i, poison);
    }
    if (any)
        gml_record_barrier(commands, GML_SCOPE_ALL);
}

bool gml_reset(gml_bound *bound, uint32_t poison, gml_error *error) {
    if (!gml_load(bound, error))
        return false;
    gml_commands_begin(bound->context->commands, 0);
    gml_record_reset(bound, bound->context->commands, poison);
    return gml_commands_run(bound->context->commands, error);
}
