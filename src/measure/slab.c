#include "measure/slab.h"

#define PAGE_BYTES (2 * GML_MIB) /* a GPU's large page */

/* Room for a copy of 1 GiB and some small buffers; larger ones average their places out. Host memory, which the other
   devices use, lies scattered however it is allocated. */
static uint64_t slab_bytes(const gml_device *device) {
    uint64_t wanted = (device->type == GML_DISCRETE ? 2 * GML_GIB : 0) + 16 * PAGE_BYTES;
    uint64_t most = GML_MIN(device->max_buffer_bytes, device->budget_bytes[GML_DEVICE_LOCAL] / 4);
    return GML_MIN(wanted, most) / PAGE_BYTES * PAGE_BYTES;
}

void gml_slab_prepare(gml_slab *slab, gml_gpu *gpu, uint64_t case_bytes) {
    const gml_device *device = gml_gpu_device(gpu);
    uint64_t bytes = slab_bytes(device);
    gml_error ignored;
    if (bytes + case_bytes > gml_device_usable_bytes(device)) {
        gml_slab_destroy(slab);
    } else if (!slab->whole && bytes) {
        slab->whole = gml_buffer_create(gpu, bytes, GML_DEVICE_LOCAL, &ignored);
        slab->bytes = slab->whole ? bytes : 0;
    }
}

bool gml_slab_has_room(const gml_slab *slab, uint64_t bytes) { return slab->used_bytes + bytes <= slab->bytes; }

gml_buffer *gml_slab_cut(gml_slab *slab, uint64_t bytes, gml_error *error) {
    gml_buffer *part = gml_buffer_create_within(slab->whole, slab->used_bytes, bytes, error);
    *GML_APPEND(&slab->arena, slab->parts, slab->part_count) = part;
    slab->used_bytes += gml_round_up(bytes, PAGE_BYTES);
    return part;
}

void gml_slab_clear(gml_slab *slab) {
    for (size_t i = 0; i < slab->part_count; i++)
        gml_buffer_destroy(slab->parts[i]);
    gml_arena_free(&slab->arena);
    *slab = (gml_slab){slab->whole, slab->bytes};
}

void gml_slab_destroy(gml_slab *slab) {
    gml_slab_clear(slab);
    gml_buffer_destroy(slab->whole);
    *slab = (gml_slab){0};
}
