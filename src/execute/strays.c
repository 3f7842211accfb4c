/* Puts an instrumented shader's report of an access out of range into words. */
#include "execute/logged.h"

/* An index past 2^31 is far more often a negative one. */
static long long as_signed(uint32_t word) { return word > INT32_MAX ? (long long)word - (1LL << 32) : word; }

static gml_label coordinates(const uint32_t at[3], uint32_t axes) {
    gml_label label = gml_label_format("%lld", as_signed(at[0]));
    for (uint32_t axis = 1; axis < axes; axis++)
        label = gml_label_format("%s, %lld", label.text, as_signed(at[axis]));
    return axes > 1 ? gml_label_format("(%s)", label.text) : label;
}

static gml_label invocation(const gml_shader *shader, const uint32_t *report) {
    uint32_t at[3];
    for (uint32_t axis = 0, rest = report[GML_STRAY_THREAD]; axis < 3; rest /= shader->workgroup[axis++])
        at[axis] = report[GML_STRAY_GROUP + axis] * shader->workgroup[axis] + rest % shader->workgroup[axis];
    return coordinates(at, 3);
}

static const char *in_an_image(gml_arena *arena, const gml_resource_desc *image, const uint32_t *at) {
    const uint32_t axes = GML_MAX(gml_image_dimensions(image->extent), 1);
    const uint32_t texels[3] = {(uint32_t)(image->bytes / gml_format_bytes(image->format))};
    const gml_label layer = gml_label_format(", in layer %lld of %u", as_signed(at[2]), image->layers);
    return gml_arena_format(arena, "texel %s of %s, whose size is %s%s", coordinates(at, axes).text, image->name,
                            coordinates(image->extent[0] ? image->extent : texels, axes).text,
                            image->layers ? layer.text : "");
}

static const char *side(long long place) { return place < 0 ? "before the start of" : "past the end of"; }

static const char *in_an_array(gml_arena *arena, const gml_access *access, const gml_resource_desc *buffer,
                               uint64_t bytes, const uint32_t *values) {
    long long index = as_signed(values[0]);
    const uint32_t length = values[1];
    const char *name = access->space == GML_SPACE_SHARED
                           ? gml_arena_format(arena, "the shared array%s%s", *access->name ? " " : "", access->name)
                           : gml_arena_format(arena, "an array in %s", buffer ? buffer->name : "a buffer");
    if (length == GML_PAST_DESCRIPTORS)
        return gml_arena_format(arena, "%s an array of descriptors, at index %lld", side(index), index);
    if (length < GML_TO_THE_END)
        return gml_arena_format(arena, "%s %s, at index %lld of %u", side(index), name, index, length);
    if (!buffer)
        return access->by_address ? "at an address that lies in no buffer"
                                  : gml_arena_format(arena, "%s %s, from byte %u", side(0), name, values[2]);
    long long offset = access->by_address ? as_signed(values[2]) : values[2];
    if (length == GML_TO_THE_END) /* the offset may have overflowed */
        offset = index * access->element_bytes + (values[2] - values[0] * access->element_bytes);
    else if (access->element_bytes)
        index = offset / access->element_bytes;
    const bool has_index = length == GML_TO_THE_END || (access->by_address && access->element_bytes);
    return gml_arena_format(arena, "%s %s, at byte %lld of %llu%s", side(offset), buffer->name, offset,
                            (unsigned long long)bytes, has_index ? gml_label_format(" (index %lld)", index).text : "");
}

uint32_t gml_logged_gravest(const gml_logged *run) {
    uint32_t gravest = 0;
    for (const gml_step_log *log = run->logs; log && log < run->logs + run->log_count; log++)
        if (log->copy->access_count)
            gravest = GML_MAX(gravest, log->reply[log->settings[GML_LOG_STRAYS] + GML_STRAY_SEEN]);
    return gravest;
}

const char *gml_logged_stray(gml_logged *run, const gml_step_log *log, size_t access) {
    const gml_access *about = &log->copy->accesses[access];
    const uint32_t *report = log->reply + log->settings[GML_LOG_STRAYS] + access * GML_STRAY_WORDS;
    if (!report[GML_STRAY_SEEN])
        return NULL;
    const gml_log_region region =
        gml_region_of(log, about->space == GML_SPACE_SHARED ? GML_NO_REGION : report[GML_STRAY_REGION]);
    const gml_resource_desc *resource = region.resource_id ? &run->bound.c->resources[region.resource_id - 1] : NULL;
    const uint32_t *values = report + GML_STRAY_VALUES;
    return gml_arena_format(&run->arena, "%s %s, in invocation %s", about->writes ? "writes" : "reads",
                            about->space == GML_SPACE_IMAGE && resource
                                ? in_an_image(&run->arena, resource, values)
                                : in_an_array(&run->arena, about, resource, region.bytes, values),
                            invocation(&log->copy->shader, report).text);
}
