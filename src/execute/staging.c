#include "execute/staging.h"

#include "base/parallel.h"

#include <string.h>

#define CHUNK_BYTES (16 * GML_MIB)

bool gml_staging_create(gml_staging *staging, gml_gpu *gpu, gml_error *error) {
    const gml_device *device = gml_gpu_device(gpu);
    gml_placement placement = gml_device_host_memory(device);
    /* On the main queue, each chunk would wait for the work that keeps the clock up. */
    gml_queue queue = device->has_queue[GML_QUEUE_TRANSFER] ? GML_QUEUE_TRANSFER : GML_QUEUE_MAIN;
    *staging = (gml_staging){0};
    for (size_t i = 0; i < 2; i++) {
        staging->buffers[i] = gml_buffer_create(gpu, CHUNK_BYTES, placement, error);
        staging->commands[i] = staging->buffers[i] ? gml_commands_create(gpu, queue, error) : NULL;
        if (!staging->commands[i])
            return false;
    }
    return true;
}

void gml_staging_destroy(gml_staging *staging) {
    for (size_t i = 0; i < 2; i++) {
        gml_commands_destroy(staging->commands[i]);
        gml_buffer_destroy(staging->buffers[i]);
    }
}

bool gml_staging_probe(gml_staging *staging, gml_commands *commands, gml_error *error) {
    gml_buffer *buffer = staging->buffers[0];
    uint32_t *word = gml_buffer_mapped(buffer);
    *word = 0;
    gml_buffer_flush(buffer);
    gml_commands_begin(commands, 0);
    gml_record_fill(commands, (gml_view){buffer, .bytes = sizeof *word}, 1);
    if (!gml_commands_run(commands, error))
        return false;
    gml_buffer_invalidate(buffer);
    return *word == 1 || GML_FAIL(error, "the device takes commands and executes nothing, as a driver behind a no-op "
                                         "shim does. Shaders can only be compiled for it: see docs/other-gpus.md");
}

typedef struct chunk {
    size_t first, count;
    gml_view staged, remote;
    gml_commands *commands;
} chunk;

/* Past the end, its count is 0. */
static chunk chunk_at(gml_staging *staging, size_t index, gml_view whole, size_t count, size_t element_bytes) {
    size_t length = CHUNK_BYTES / element_bytes / 4 * 4;
    chunk part = {.first = GML_MIN(index * length, count), .commands = staging->commands[index % 2]};
    part.count = GML_MIN(length, count - part.first);
    uint64_t bytes = gml_round_up(part.count * element_bytes, 4);
    part.staged = (gml_view){staging->buffers[index % 2], .bytes = bytes};
    part.remote = (gml_view){whole.buffer, whole.offset + part.first * element_bytes, .bytes = bytes};
    return part;
}

static bool start_copy(gml_commands *commands, gml_view from, gml_view to, gml_error *error) {
    gml_commands_begin(commands, 0);
    gml_record_copy(commands, from, to);
    return gml_commands_submit(commands, error);
}

static bool finish(gml_staging *staging, gml_error *error) {
    bool first = gml_commands_wait(staging->commands[0], error);
    return gml_commands_wait(staging->commands[1], error) && first;
}

bool gml_staging_upload(gml_staging *staging, const gml_array_reader *reader, gml_view to, gml_error *error) {
    const gml_array *array = reader->array;
    bool ok = true;
    for (size_t i = 0; ok; i++) {
        chunk part = chunk_at(staging, i, to, array->desc.count, array->element_bytes);
        ok = gml_commands_wait(part.commands, error);
        if (!ok || !part.count)
            break;
        char *mapped = gml_buffer_mapped(part.staged.buffer);
        memset(mapped + part.staged.bytes - 4, 0, 4); /* the bytes that round the array up to a word */
        gml_array_write(reader, part.first, part.count, mapped);
        gml_buffer_flush(part.staged.buffer);
        ok = start_copy(part.commands, part.staged, part.remote, error);
    }
    return finish(staging, error) && ok;
}

bool gml_staging_download(gml_staging *staging, gml_view from, size_t count, size_t element_bytes, gml_chunk_fn visit,
                          void *context, gml_error *error) {
    chunk next = chunk_at(staging, 0, from, count, element_bytes);
    bool ok = !next.count || start_copy(next.commands, next.remote, next.staged, error);
    for (size_t i = 1; ok && next.count; i++) {
        chunk part = next;
        next = chunk_at(staging, i, from, count, element_bytes);
        ok = (!next.count || start_copy(next.commands, next.remote, next.staged, error)) &&
             gml_commands_wait(part.commands, error);
        gml_buffer_invalidate(part.staged.buffer);
        ok = ok && visit(context, part.first, part.count, gml_buffer_mapped(part.staged.buffer));
    }
    return finish(staging, error) && ok;
}

static bool keep_chunk(void *out, size_t first, size_t count, const void *bytes) {
    gml_parallel_copy((char *)out + first, bytes, count);
    return true;
}

bool gml_staging_fetch(gml_staging *staging, gml_view from, void *out, gml_error *error) {
    return gml_staging_download(staging, from, from.bytes, 1, keep_chunk, out, error);
}
