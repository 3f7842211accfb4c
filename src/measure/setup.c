/* Gives a case its buffers, its data and its kernels. */
#include "measure/trial.h"

#include <string.h>

static bool is_generated(const gml_resource_desc *desc) {
    return desc->data && desc->data->desc.make == gml_make_random;
}

static const gml_array *uploaded_data(const gml_resource_desc *desc) { return is_generated(desc) ? NULL : desc->data; }

/* Mapped data is written afresh by the device, which clears it from the caches of any CPU core that read it in an
   earlier case. Fetching it from there takes a GPU up to three times as long. */
static bool needs_pristine(const gml_resource_desc *desc) {
    return uploaded_data(desc) && (!gml_is_constant(desc) || desc->placement != GML_DEVICE_LOCAL);
}

static void make_room(const gml_trial *trial) {
    gml_engine *engine = trial->engine;
    uint64_t bytes = 0;
    for (size_t i = 0; i < trial->c->resource_count; i++) {
        const gml_resource_desc *desc = &trial->c->resources[i];
        bytes += desc->bytes * (1 + needs_pristine(desc) + (desc->extent[0] > 0));
    }
    /* Neither a twin's cases nor profiled ones are timed, and a capture would hold the whole slab. */
    if (!engine->guards_bounds && !trial->sampling.label)
        gml_slab_prepare(&engine->slab, engine->desc.gpu, engine->twin ? 2 * bytes : bytes);
    gml_pool_prepare(&engine->pool, bytes, engine->slab.bytes);
}

static bool lend(gml_trial *trial, const gml_resource_desc *desc, gml_placement placement, bool from_slab,
                 const gml_array *content, gml_view *view) {
    gml_engine *engine = trial->engine;
    bool filled = false;
    *view = (gml_view){.bytes = gml_round_up(desc->bytes, 4), .format = desc->format};
    uint64_t bytes = view->bytes + gml_trial_guard_bytes(trial, view->bytes);
    view->buffer =
        from_slab ? gml_slab_cut(&engine->slab, bytes, trial->error)
                  : gml_pool_lend(&engine->pool, bytes, placement, content ? content->key : 0, &filled, trial->error);
    if (!view->buffer || !content || filled)
        return view->buffer != NULL;
    gml_array_reader reader;
    return gml_arrays_open(&engine->arrays, content, &reader, trial->error) &&
           gml_staging_upload(&engine->staging, &reader, *view, trial->error);
}

static bool bind_resource(gml_trial *trial, const gml_resource_desc *desc, gml_bound_resource *bound) {
    const gml_array *uploaded = uploaded_data(desc);
    bool in_slab = desc->placement == GML_DEVICE_LOCAL && gml_slab_has_room(&trial->engine->slab, desc->bytes);
    /* The next case overwrites the slab, so the pool keeps what is worth keeping. */
    bool has_pristine = needs_pristine(desc) || (uploaded && in_slab && desc->bytes > 256 * GML_KIB);
    if (!lend(trial, desc, desc->placement, in_slab, has_pristine ? NULL : uploaded, &bound->view) ||
        (has_pristine && !lend(trial, desc, GML_DEVICE_LOCAL, false, uploaded, &bound->pristine)))
        return false;
    if (desc->extent[0])
        bound->view.image = gml_image_create(trial->engine->desc.gpu, desc, trial->error);
    return !desc->extent[0] || bound->view.image;
}

gml_view gml_trial_view(const gml_trial *trial, gml_slot slot) {
    if (!slot.id)
        return (gml_view){0};
    gml_view view = trial->resources[slot.id - 1].view;
    view.offset = slot.offset;
    view.bytes = slot.bytes;
    return view;
}

static uint64_t address_of(const gml_trial *trial, gml_address address) {
    return gml_buffer_address(trial->resources[address.resource_id - 1].view.buffer);
}

static void record_addresses(const gml_trial *trial, gml_commands *commands, size_t index) {
    const gml_addresses *addresses = &trial->c->resources[index].addresses;
    if (addresses->count)
        gml_record_barrier(commands, GML_SCOPE_ALL);
    for (size_t half = 0; half < 2 * addresses->count; half++) {
        gml_address address = addresses->items[half / 2];
        gml_view word = {trial->resources[index].view.buffer, address.offset + 4 * (half % 2), .bytes = 4};
        gml_record_fill(commands, word, (uint32_t)(address_of(trial, address) >> (32 * (half % 2))));
    }
}

static bool bind_step(gml_trial *trial, const gml_step *step, gml_launch *launch) {
    if (step->kind == GML_STEP_TRANSFER)
        trial->scope |= GML_SCOPE_TRANSFER;
    if (step->kind != GML_STEP_DISPATCH)
        return true;
    const gml_dispatch_desc *dispatch = &step->dispatch;
    trial->scope |= GML_SCOPE_SHADER;
    for (size_t i = 0; i < GML_MAX_SLOTS; i++)
        launch->views[i] = gml_trial_view(trial, dispatch->slots[i]);
    const gml_shader *shader = gml_kernel_shader(launch->kernel);
    for (const gml_shader_binding *each = shader->bindings; each && each < shader->bindings + shader->binding_count;
         each++)
        if (each->descriptor == GML_STORAGE_BUFFER && !each->length_is_read)
            launch->views[each->slot].bytes += gml_trial_guard_bytes(trial, launch->views[each->slot].bytes);
    for (size_t i = 0; i < dispatch->addresses.count; i++) {
        uint64_t address = address_of(trial, dispatch->addresses.items[i]);
        memcpy((char *)dispatch->push.data + dispatch->addresses.items[i].offset, &address, sizeof address);
    }
    launch->indirect = gml_trial_view(trial, dispatch->indirect);
    launch->push = dispatch->push;
    return gml_launch_check(launch, trial->error);
}

/* Before any data is made, since it is the likeliest reason to skip. */
static bool find_kernel(gml_trial *trial, const gml_step *step, gml_launch *launch) {
    if (step->kind != GML_STEP_DISPATCH)
        return true;
    launch->kernel = gml_kernels_get(trial->engine->kernels, trial->c->point, &step->dispatch, trial->error);
    return launch->kernel && gml_launch_set_grid(launch, trial->engine->device, &step->dispatch, trial->error);
}

typedef enum resource_set { CONSTANT = 1, OVERWRITTEN = 2, WITHOUT_DATA = 4 } resource_set;

static bool belongs(const gml_resource_desc *desc, unsigned sets) {
    if (!desc->data)
        return sets & WITHOUT_DATA;
    return sets & (gml_is_constant(desc) ? CONSTANT : OVERWRITTEN);
}

static void record_contents(const gml_trial *trial, gml_commands *commands, unsigned sets) {
    const gml_case *c = trial->c;
    const gml_chores *chores = &trial->engine->chores;
    bool any = false;
    for (size_t i = 0; i < c->resource_count; i++) {
        const gml_resource_desc *desc = &c->resources[i];
        const gml_bound_resource *bound = &trial->resources[i];
        if (!belongs(desc, sets))
            continue;
        any = true;
        if (!desc->data)
            gml_record_fill(commands, bound->view, GML_POISON);
        else if (is_generated(desc))
            gml_chore_generate(chores, commands, *(const gml_random_args *)desc->data->desc.args.data, bound->view);
        else if (bound->pristine.buffer)
            gml_chore_copy(chores, commands, bound->pristine, bound->view);
        record_addresses(trial, commands, i);
        if (bound->view.image) {
            gml_record_barrier(commands, GML_SCOPE_ALL);
            gml_record_image_load(commands, bound->view);
        }
    }
    if (any)
        gml_record_barrier(commands, GML_SCOPE_ALL);
}

void gml_trial_record_reset(const gml_trial *trial, gml_commands *commands, bool poison) {
    record_contents(trial, commands, OVERWRITTEN | (poison ? WITHOUT_DATA : 0));
}

bool gml_trial_set_up(gml_trial *trial) {
    gml_case *c = trial->c;
    trial->resources = gml_arena_allocate(&c->arena, c->resource_count, sizeof *trial->resources);
    trial->launches = gml_arena_allocate(&c->arena, c->step_count, sizeof *trial->launches);
    trial->starts_submission = gml_arena_allocate(&c->arena, c->step_count, sizeof(bool));
    bool ok = c->step_count > 0 || GML_FAIL(trial->error, "the workload describes no step");
    for (size_t i = 0; ok && i < c->step_count; i++)
        ok = find_kernel(trial, &c->steps[i], &trial->launches[i]);
    if (ok)
        make_room(trial);
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = bind_resource(trial, &c->resources[i], &trial->resources[i]);
    for (size_t i = 0; ok && i < c->step_count; i++)
        ok = bind_step(trial, &c->steps[i], &trial->launches[i]);
    if (!ok)
        return false;
    gml_commands_begin(trial->engine->commands, 0);
    record_contents(trial, trial->engine->commands, CONSTANT);
    return gml_commands_run(trial->engine->commands, trial->error);
}

void gml_trial_tear_down(gml_trial *trial, bool succeeded) {
    gml_engine *engine = trial->engine;
    for (size_t i = 0; trial->resources && i < trial->c->resource_count; i++)
        gml_image_destroy(trial->resources[i].view.image);
    gml_slab_clear(&engine->slab);
    gml_pool_release(&engine->pool, succeeded);
    gml_arrays_trim(&engine->arrays, engine->pool.largest_case_bytes + 128 * GML_MIB);
}
