#include "verify/compare/fields.h"

#include "base/os.h"

#include <string.h>

gml_field gml_field_of(const gml_output_rules *rules, const gml_records *records, uint32_t field) {
    const gml_field_layout *layout = &records->layout->fields[field];
    return (gml_field){layout,
                       records->parts[layout->part],
                       records->second_run[layout->part],
                       records->count,
                       rules->fields[field].ignored_components,
                       rules->names[field]};
}

/* The distance between elements, if [first, first + count) are evenly spaced; else 0. */
static uint64_t even_stride(const gml_field_layout *layout, size_t first, size_t count) {
    if (layout->block == 1)
        return layout->block_stride;
    return first % layout->block + count <= layout->block ? layout->stride : 0;
}

/* A constant size lets the compiler copy without a call. */
static inline void copy_spaced(char *to, const char *from, size_t count, size_t stride, size_t bytes) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * bytes, from + i * stride, bytes);
}

static void gather(const gml_field_layout *layout, const char *part, size_t first, size_t count, char *to) {
    size_t bytes = gml_field_bytes(layout);
    for (size_t end = first + count; first < end;) {
        size_t run = layout->block == 1 ? count : GML_MIN(end - first, layout->block - first % layout->block);
        size_t stride = even_stride(layout, first, run);
        const char *from = part + gml_field_offset(layout, first);
        if (layout->packing)
            for (size_t i = 0; i < run; i++)
                gml_unpack_texel(layout->packing, *(const uint32_t *)(from + i * stride), (uint16_t *)(to + i * bytes));
        else if (stride == bytes)
            memcpy(to, from, run * bytes);
        else if (bytes == 4)
            copy_spaced(to, from, run, stride, 4);
        else if (bytes == 12)
            copy_spaced(to, from, run, stride, 12);
        else if (bytes == 16)
            copy_spaced(to, from, run, stride, 16);
        else
            copy_spaced(to, from, run, stride, bytes);
        first += run;
        to += run * bytes;
    }
}

const void *gml_field_read(const gml_field *field, size_t first, size_t count, gml_chunk *room) {
    const gml_field_layout *layout = field->layout;
    size_t bytes = gml_field_bytes(layout);
    if (!field->ignored && !layout->packing && even_stride(layout, first, count) == bytes)
        return field->part + gml_field_offset(layout, first);
    char *values = (char *)room->words;
    gather(layout, field->part, first, count, values);
    size_t scalar_bytes = gml_type_bytes(layout->type);
    for (size_t at = 0; at < bytes; at++)
        for (size_t i = 0, length = field->ignored >> (at / scalar_bytes) & 1 ? count : 0; i < length; i++)
            values[i * bytes + at] = 0;
    return values;
}

uint64_t gml_field_poison(const gml_field *field, uint32_t poison, uint64_t index, uint32_t component) {
    size_t bytes = gml_type_bytes(field->layout->type);
    uint64_t twice = (uint64_t)poison << 32 | poison;
    if (bytes < 4)
        twice >>= 8 * ((gml_field_offset(field->layout, index) + component * bytes) % 4);
    return twice & UINT64_MAX >> (64 - 8 * bytes);
}

/* A packed texel is written whole, and only its whole word is sure to differ between the poisons. */
static bool find_unwritten_texels(const gml_field *field, size_t first, size_t count, bool *unwritten) {
    bool any = false;
    for (size_t i = first; i < first + count; i++) {
        uint64_t at = gml_field_offset(field->layout, i);
        bool is_unwritten = *(const uint32_t *)(field->part + at) == GML_POISON &&
                            *(const uint32_t *)(field->second_run + at) == GML_SECOND_POISON;
        for (uint32_t k = 0; k < field->layout->components; k++)
            *unwritten++ = is_unwritten && !(field->ignored >> k & 1);
        any |= is_unwritten;
    }
    return any;
}

bool gml_field_unwritten(const gml_field *field, size_t first, size_t count, bool unwritten[GML_CHUNK]) {
    if (!field->second_run)
        return false;
    if (field->layout->packing)
        return find_unwritten_texels(field, first, count, unwritten);
    gml_field again = *field;
    again.part = field->second_run;
    gml_chunk rooms[2];
    const char *runs[] = {gml_field_read(field, first, count, &rooms[0]),
                          gml_field_read(&again, first, count, &rooms[1])};
    size_t bytes = gml_type_bytes(field->layout->type);
    uint32_t components = field->layout->components;
    if (memcmp(runs[0], runs[1], count * components * bytes) == 0)
        return false;
    gml_type bits = gml_type_of('u', bytes);
    bool any = false;
    for (size_t i = 0, at = 0; i < count; i++)
        for (uint32_t k = 0; k < components; k++, at++) {
            uint64_t was = gml_key_of(bits, runs[0] + at * bytes);
            uint64_t is = gml_key_of(bits, runs[1] + at * bytes);
            unwritten[at] = was != is && was == gml_field_poison(field, GML_POISON, first + i, k) &&
                            is == gml_field_poison(field, GML_SECOND_POISON, first + i, k);
            any |= unwritten[at];
        }
    return any;
}

gml_label gml_field_subscript(const gml_field *field, uint64_t position) {
    uint32_t components = field->layout->components;
    unsigned long long index = position / components;
    return components > 1 ? gml_label_format("[%llu].%c", index, "xyzw"[position % components])
                          : gml_label_format("[%llu]", index);
}

typedef struct unpacking {
    const gml_field_layout *layout;
    const char *part;
    char *values;
} unpacking;

static void unpack_block(void *context, size_t first, size_t count) {
    const unpacking *job = context;
    gather(job->layout, job->part, first, count, job->values + first * gml_field_bytes(job->layout));
}

void gml_records_unpack_into(const gml_records *records, uint32_t field, void *values) {
    const gml_field_layout *layout = &records->layout->fields[field];
    gml_for_records(records->count, unpack_block, &(unpacking){layout, records->parts[layout->part], values});
}

void *gml_records_unpack(const gml_records *records, uint32_t field) {
    void *values = gml_os_allocate_large(GML_MAX(records->count, 1) * gml_field_bytes(&records->layout->fields[field]));
    if (values)
        gml_records_unpack_into(records, field, values);
    return values;
}
