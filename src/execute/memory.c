#include "execute/memory.h"

#include <stdlib.h>

#define PAGE_BYTES (2 * GML_MIB) /* a GPU's large page */

/* Room for a copy of 1 GiB and some small buffers; larger ones average their places out. Host memory, which the other
   devices use, lies scattered however it is allocated. */
static uint64_t shared_allocation_bytes(const gml_device *device) {
    uint64_t wanted = (device->type == GML_DISCRETE ? 2 * GML_GIB : 0) + 16 * PAGE_BYTES;
    uint64_t most = GML_MIN(device->max_buffer_bytes, device->budget_bytes[GML_DEVICE_LOCAL] / 4);
    return GML_MIN(wanted, most) / PAGE_BYTES * PAGE_BYTES;
}

static void drop(gml_memory *memory, size_t index) {
    gml_region *region = memory->regions[index];
    if (!gml_gpu_is_hung(memory->gpu)) { /* or the device may still be using it */
        gml_image_destroy(region->image);
        gml_buffer_destroy(region->buffer);
    }
    free(region);
    memory->regions[index] = memory->regions[--memory->region_count];
}

static uint64_t own_bytes(const gml_region *region) {
    return region->is_cut ? 0 : region->bytes * (region->image ? 2 : 1);
}

/* Frees idle regions, the oldest first, until all take at most `max_bytes`. Gives what they take then. */
static uint64_t shrink(gml_memory *memory, uint64_t max_bytes) {
    for (;;) {
        uint64_t total = 0;
        size_t oldest = SIZE_MAX;
        for (size_t i = 0; i < memory->region_count; i++) {
            const gml_region *each = memory->regions[i];
            total += own_bytes(each);
            if (!each->holders && (oldest == SIZE_MAX || each->last_case < memory->regions[oldest]->last_case))
                oldest = i;
        }
        if (total <= max_bytes || oldest == SIZE_MAX)
            return total;
        drop(memory, oldest);
    }
}

static uint64_t usable_bytes(const gml_memory *memory) {
    return gml_device_usable_bytes(gml_gpu_device(memory->gpu)) - memory->shared_bytes;
}

static bool runs_short(gml_memory *memory, gml_error *error) {
    memory->ran_short = memory->others_hold_some;
    if (memory->ran_short)
        gml_error_set(error, true, "other cases hold the memory");
    return memory->ran_short;
}

bool gml_memory_begin_case(gml_memory *memory, uint64_t bytes, gml_error *error) {
    const gml_device *device = gml_gpu_device(memory->gpu);
    uint64_t shared_bytes = memory->fixed_places ? shared_allocation_bytes(device) : 0;
    memory->case_number++;
    memory->shared_used = 0;
    memory->others_hold_some = false;
    for (size_t i = 0; i < memory->region_count; i++)
        memory->others_hold_some |= memory->regions[i]->holders > 0;
    memory->largest_case_bytes = GML_MAX(memory->largest_case_bytes, bytes);
    if (shared_bytes + bytes > gml_device_usable_bytes(device)) { /* the shared allocation gives way */
        if (memory->shared && runs_short(memory, error))
            return false;
        gml_buffer_destroy(memory->shared);
        memory->shared = NULL;
    } else if (shared_bytes && !memory->shared) {
        memory->shared = gml_buffer_create(memory->gpu, shared_bytes, GML_DEVICE_LOCAL, &(gml_error){0});
    }
    memory->shared_bytes = memory->shared ? shared_bytes : 0;
    shrink(memory, usable_bytes(memory));
    return true;
}

bool gml_memory_has_fixed_place(const gml_memory *memory, const gml_resource_desc *resource) {
    return resource->placement == GML_DEVICE_LOCAL && !resource->extent[0] &&
           memory->shared_used + resource->bytes <= memory->shared_bytes;
}

static gml_region *hold(gml_memory *memory, gml_region *region) {
    region->holders++;
    region->last_case = memory->case_number;
    return region;
}

static gml_region *add(gml_memory *memory, gml_region region) {
    memory->regions = gml_reallocate((void *)memory->regions, (memory->region_count + 1) * sizeof *memory->regions);
    gml_region *added = memory->regions[memory->region_count++] = gml_allocate(1, sizeof region);
    *added = region;
    return hold(memory, added);
}

static gml_region *find(const gml_memory *memory, gml_region wanted, bool may_repeat) {
    gml_region *best = NULL;
    for (size_t i = 0; i < memory->region_count; i++) {
        gml_region *each = memory->regions[i];
        bool suits = !each->is_cut && each->placement == wanted.placement && each->purpose == wanted.purpose &&
                     each->bytes >= wanted.bytes && each->bytes <= 4 * wanted.bytes + 16 * GML_MIB;
        if (suits && (may_repeat || each->last_case != memory->case_number) && (!best || each->bytes < best->bytes))
            best = each;
    }
    return best;
}

/* Past the budget, some systems page device memory silently, and the times would be the bus's. */
static bool is_within_budget(const gml_memory *memory, gml_region wanted, gml_error *error) {
    uint64_t budget = gml_gpu_device(memory->gpu)->budget_bytes[wanted.placement];
    for (size_t i = 0; i < memory->region_count; i++)
        if (memory->regions[i]->last_case == memory->case_number && memory->regions[i]->placement == wanted.placement)
            wanted.bytes += own_bytes(memory->regions[i]);
    return !budget || wanted.bytes <= budget ||
           GML_UNSUPPORTED(error, "the buffers are past the budget of %s for %s memory", gml_format_size(budget).text,
                           gml_placement_name(wanted.placement));
}

static bool create(gml_gpu *gpu, gml_region *region, const gml_resource_desc *image, gml_error *error) {
    region->buffer = gml_buffer_create(gpu, region->bytes, region->placement, error);
    if (!region->buffer || !image)
        return region->buffer != NULL;
    region->image = gml_image_create(gpu, image, error);
    if (!region->image)
        gml_buffer_destroy(region->buffer);
    return region->image != NULL;
}

static gml_region *allocate(gml_memory *memory, gml_region region, const gml_resource_desc *image, gml_error *error) {
    const gml_device *device = gml_gpu_device(memory->gpu);
    if (!is_within_budget(memory, region, error))
        return NULL;
    /* Eight sizes to a doubling, so that similar requests share a buffer. */
    uint64_t rounded = gml_round_up(region.bytes, GML_MAX(gml_floor_pow2(region.bytes) / 8, 64 * GML_KIB));
    region.bytes = rounded <= device->max_buffer_bytes ? rounded : region.bytes;
    bool spares_the_host = device->type == GML_DISCRETE && region.placement == GML_DEVICE_LOCAL;
    uint64_t kept =
        GML_MIN(memory->largest_case_bytes * (spares_the_host ? 3 : 1) + 128 * GML_MIB, usable_bytes(memory));
    uint64_t total = shrink(memory, kept > region.bytes ? kept - region.bytes : 0) + region.bytes * (image ? 2 : 1);
    uint64_t most = spares_the_host ? usable_bytes(memory) : GML_MIN(4 * kept, usable_bytes(memory));
    if (total > most && runs_short(memory, error))
        return NULL;
    if (create(memory->gpu, &region, image, error))
        return add(memory, region);
    shrink(memory, 0);
    if (create(memory->gpu, &region, image, error))
        return add(memory, region);
    runs_short(memory, &(gml_error){0});
    return NULL;
}

gml_region *gml_memory_hold(gml_memory *memory, const gml_resource_desc *resource, uint64_t bytes, gml_error *error) {
    gml_region region = {.placement = resource->placement, .bytes = bytes};
    if (gml_memory_has_fixed_place(memory, resource)) {
        region.is_cut = true;
        region.offset = memory->shared_used;
        region.buffer = gml_buffer_create_within(memory->shared, region.offset, bytes, error);
        memory->shared_used += gml_round_up(bytes, PAGE_BYTES);
        return region.buffer ? add(memory, region) : NULL;
    }
    const gml_resource_desc *image = resource->extent[0] && !resource->mip ? resource : NULL;
    region.purpose = image ? gml_image_key(image) : 0;
    gml_region *found = find(memory, region, false);
    return found ? hold(memory, found) : allocate(memory, region, image, error);
}

gml_region *gml_memory_hold_upload(gml_memory *memory, uint64_t key, uint64_t bytes, gml_error *error) {
    const gml_region region = {.placement = GML_DEVICE_LOCAL, .bytes = bytes, .purpose = key};
    gml_region *found = find(memory, region, true);
    return found ? hold(memory, found) : allocate(memory, region, NULL, error);
}

void gml_memory_let_go(gml_memory *memory, gml_region *region) {
    if (!region || --region->holders || !region->is_cut)
        return;
    size_t index = memory->region_count - 1;
    while (memory->regions[index] != region)
        index--;
    drop(memory, index);
}

bool gml_memory_claim(gml_memory *memory, gml_region *region, uint64_t content) {
    bool holds_it = region->content == content;
    for (size_t i = 0; region->is_cut && i < memory->region_count; i++) {
        gml_region *other = memory->regions[i];
        if (!other->is_cut || other->offset >= region->offset + region->bytes ||
            region->offset >= other->offset + other->bytes)
            continue;
        holds_it |= other->offset == region->offset && other->content == content;
        other->content = 0;
    }
    region->content = content;
    return content && holds_it;
}

void gml_memory_forget_contents(gml_memory *memory) {
    for (size_t i = 0; i < memory->region_count; i++)
        if (memory->regions[i]->holders)
            memory->regions[i]->content = 0;
}

void gml_memory_trim_unused(gml_memory *memory) {
    for (size_t i = memory->region_count; i-- > 0;)
        if (!memory->regions[i]->holders && memory->regions[i]->last_case <= memory->trimmed_at)
            drop(memory, i);
    memory->trimmed_at = memory->case_number;
}

void gml_memory_destroy(gml_memory *memory) {
    while (memory->region_count)
        drop(memory, 0);
    gml_buffer_destroy(memory->shared);
    free((void *)memory->regions);
}
