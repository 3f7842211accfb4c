#include "execute/arrays.h"

#include "base/numbers.h"
#include "base/os.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

typedef struct gml_stored_array {
    uint64_t key, bytes, last_use;
    void *data;
} stored_array;

void gml_arrays_forget(gml_arrays *arrays, uint64_t key) {
    for (size_t i = 0; i < arrays->count; i++)
        if (arrays->stored[i].key == key) {
            arrays->bytes -= arrays->stored[i].bytes;
            free(arrays->stored[i].data); // NOLINT(clang-analyzer-unix.Malloc): the next line drops the entry
            arrays->stored[i] = arrays->stored[--arrays->count];
            return;
        }
}

void gml_arrays_trim(gml_arrays *arrays, uint64_t max_bytes) {
    while (arrays->count && arrays->bytes >= max_bytes) {
        stored_array *oldest = &arrays->stored[0];
        for (size_t i = 1; i < arrays->count; i++)
            if (arrays->stored[i].last_use < oldest->last_use)
                oldest = &arrays->stored[i];
        gml_arrays_forget(arrays, oldest->key);
    }
    if (!arrays->count) {
        free(arrays->stored);
        arrays->stored = NULL;
    }
}

void gml_arrays_trim_unused(gml_arrays *arrays) {
    for (size_t i = arrays->count; i-- > 0;)
        if (arrays->stored[i].last_use <= arrays->trimmed_at)
            gml_arrays_forget(arrays, arrays->stored[i].key);
    arrays->trimmed_at = arrays->clock;
}

const void *gml_arrays_find(gml_arrays *arrays, uint64_t key) {
    for (size_t i = 0; i < arrays->count; i++)
        if (arrays->stored[i].key == key) {
            arrays->stored[i].last_use = ++arrays->clock;
            return arrays->stored[i].data;
        }
    return NULL;
}

void gml_arrays_store(gml_arrays *arrays, uint64_t key, void *data, uint64_t bytes) {
    arrays->stored = gml_reallocate(arrays->stored, (arrays->count + 1) * sizeof *arrays->stored);
    arrays->stored[arrays->count++] = (stored_array){key, bytes, ++arrays->clock, data};
    arrays->bytes += bytes;
}

static const void *whole_array(gml_arrays *arrays, const gml_array *array, gml_error *error) {
    gml_array_reader reader = {.array = array, .stored = gml_arrays_find(arrays, array->key)};
    if (reader.stored || !gml_arrays_gather(arrays, array->desc.args, array->desc.from, &reader.in, error))
        return reader.stored;
    uint64_t bytes = gml_array_bytes(array);
    void *data = gml_os_allocate_large(bytes);
    if (!data) {
        gml_error_set(error, true, "the host has no memory for a reference of %s", gml_format_size(bytes).text);
        return NULL;
    }
    reader.in.error = &(gml_error){""};
    if (array->desc.whole)
        array->desc.make(&reader.in, 0, array->desc.count, data);
    else
        gml_array_write(&reader, 0, array->desc.count, data);
    if (reader.in.error->text[0]) {
        *error = *reader.in.error;
        free(data);
        return NULL;
    }
    gml_arrays_store(arrays, array->key, data, bytes);
    return data;
}

bool gml_arrays_gather(gml_arrays *arrays, gml_bytes args, const gml_array *const from[GML_MAX_SOURCES],
                       gml_ingredients *in, gml_error *error) {
    *in = (gml_ingredients){.args = args.data};
    for (size_t i = 0; i < GML_MAX_SOURCES && from[i]; i++) {
        in->from[i] = whole_array(arrays, from[i], error);
        in->from_count[i] = from[i]->desc.count;
        if (!in->from[i])
            return false;
    }
    return true;
}

bool gml_arrays_open(gml_arrays *arrays, const gml_array *array, gml_array_reader *reader, gml_error *error) {
    *reader = (gml_array_reader){.array = array};
    reader->stored = array->desc.whole ? whole_array(arrays, array, error) : gml_arrays_find(arrays, array->key);
    return reader->stored ||
           (!array->desc.whole && gml_arrays_gather(arrays, array->desc.args, array->desc.from, &reader->in, error));
}

const void *gml_array_read(const gml_array_reader *reader, size_t first, size_t count, void *room) {
    if (reader->stored)
        return reader->stored + first * reader->array->element_bytes;
    reader->array->desc.make(&reader->in, first, count, room);
    return room;
}

typedef struct writing {
    const gml_array_reader *reader;
    size_t first;
    char *out;
} writing;

static void write_block(void *context, size_t first, size_t count) {
    const writing *job = context;
    size_t element_bytes = job->reader->array->element_bytes;
    char *out = job->out + first * element_bytes;
    const void *elements = gml_array_read(job->reader, job->first + first, count, out);
    if (elements != out)
        memcpy(out, elements, count * element_bytes);
}

void gml_array_write(const gml_array_reader *reader, size_t first, size_t count, void *out) {
    gml_parallel_for(count, 2 * GML_MIB / reader->array->element_bytes, write_block, &(writing){reader, first, out});
}
