/* Ties each output to its reference, and saves it if asked. */
#include "base/file.h"
#include "manifest/custom/custom.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double tolerance_of(gml_user_case *user, const gml_user_buffer *buffer, uint32_t field) {
    gml_type type = buffer->layout.fields[field].type;
    const gml_field_rules rules = gml_user_rules(user, &buffer->spec->fields[field]);
    if (rules.kind == GML_TOLERANCE_SCALED)
        return rules.tolerance;
    if (gml_type_kind(type) != 'f') /* devices may round a normalised channel either way */
        return buffer->spec->is_texels && gml_format_about(buffer->shape.format)->seen_as_floats;
    static const double by_bytes[] = {[2] = 1e-2, [4] = 1e-5, [8] = 1e-12};
    return by_bytes[gml_type_bytes(type)];
}

static const gml_user_buffer *counter_of(gml_user_case *user, const gml_user_buffer *buffer) {
    return buffer->spec->counter ? gml_user_buffer_of(user, buffer->spec->counter) : NULL;
}

static gml_check expect_files(gml_user_case *user, const gml_user_buffer *buffer, gml_judgement *judgement,
                              gml_inspect_desc *desc) {
    gml_check check = GML_CHECK_EXACT;
    judgement->want = gml_plain_layout(&buffer->layout);
    for (uint32_t i = 0; i < buffer->layout.field_count; i++) {
        const gml_template *file = buffer->spec->fields[i].expect;
        if (!file) {
            gml_user_reject(user, "give each field an 'expect' of its own, or none");
            break;
        }
        desc->from[i] = gml_file_values(user, file, &buffer->layout.fields[i],
                                        i == 0 && judgement->has_counter ? 0 : judgement->want.count);
        judgement->want.count = desc->from[i]->desc.count;
        if (judgement->tolerance[i] > 0)
            check = GML_CHECK_TOLERANCE;
    }
    return check;
}

static bool same_fields(const gml_record_layout *a, const gml_record_layout *b) {
    bool same = a->field_count == b->field_count;
    for (uint32_t i = 0; same && i < a->field_count; i++)
        same = a->fields[i].type == b->fields[i].type && a->fields[i].components == b->fields[i].components;
    return same;
}

static gml_check expect_baseline(gml_user_case *user, gml_user_case *baseline, const gml_user_buffer *buffer,
                                 gml_judgement *judgement, gml_inspect_desc *desc) {
    const gml_user_buffer *twin = NULL;
    for (size_t i = 0; i < baseline->variant->buffer_count; i++)
        if (strcmp(baseline->buffers[i].spec->name, buffer->spec->name) == 0 && baseline->buffers[i].spec->output)
            twin = &baseline->buffers[i];
    bool same_variant = baseline->variant == user->variant;
    if (twin && same_variant && twin->layout.count != buffer->layout.count)
        return GML_CHECK_WRITTEN; /* the baseline's axis changes the problem */
    if (!twin || !same_fields(&twin->layout, &buffer->layout) ||
        (!judgement->has_counter && twin->layout.count != buffer->layout.count)) {
        gml_user_reject(
            user, "the baseline has no output of this name, type and count; give an 'expect', or \"check\": false");
        return GML_CHECK_WRITTEN;
    }
    judgement->want = twin->layout;
    for (uint32_t part = 0; part < twin->layout.part_count; part++)
        desc->from[part] = gml_reference_output(user->c, twin->parts[part]);
    const gml_user_buffer *counter = counter_of(baseline, twin);
    judgement->reference_has_counter = counter != NULL;
    if (counter) {
        judgement->reference_counter_type = counter->layout.fields[0].type;
        desc->from[twin->layout.part_count] = gml_reference_output(user->c, counter->parts[0]);
    }
    return GML_CHECK_BASELINE;
}

typedef struct saving {
    gml_judgement judgement;
    uint32_t extent[3];
    char folder[2048];
} saving;

static const char *as_file_name(gml_arena *arena, const char *text) {
    char *name = gml_arena_format(arena, "%s", text);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(at == name ? "_" : "_-.=,", *at))
            *at = '_';
    /* A hash keeps names apart that differed only in what was replaced. */
    return strcmp(name, text) == 0
               ? name
               : gml_arena_format(arena, "%s-%08x", name, (uint32_t)gml_hash(GML_HASH_START, text, strlen(text)));
}

static bool save_field(const gml_inspection *inspection, uint32_t index, uint64_t count) {
    const saving *job = inspection->in.args;
    const gml_field_layout *field = &job->judgement.got.fields[index];
    gml_arena *arena = &inspection->c->arena;
    uint64_t shape[4] = {count};
    size_t rank = !job->extent[0];
    for (size_t axis = 3; axis-- > 0;)
        if (job->extent[axis])
            shape[rank++] = job->extent[axis];
    if (field->components > 1)
        shape[rank++] = field->components;
    const char *path =
        gml_arena_format(arena, "%s/%s.npy", job->folder, as_file_name(arena, job->judgement.names[index]));
    void *values = gml_unpack_field(field, inspection->slots[field->part], count);
    bool ok = values ? gml_save_npy(path, field->type, shape, rank, values, inspection->error)
                     : GML_FAIL(inspection->error, "the host has no memory to save an output");
    free(values);
    return ok;
}

static bool save_output(const gml_inspection *inspection) {
    const saving *job = inspection->in.args;
    uint64_t count = 0;
    bool ok = gml_valid_count(inspection, &count) &&
              (gml_make_folders(job->folder) ||
               GML_FAIL(inspection->error, "cannot make the folder for --save-outputs: %s", strerror(errno)));
    for (uint32_t i = 0; ok && i < job->judgement.got.field_count; i++)
        ok = save_field(inspection, i, count);
    return ok;
}

/* To DIR/<experiment>/<variant>,<axis>=<value>,.../<output>.npy */
static void save(gml_user_case *user, const gml_user_buffer *buffer, const gml_judgement *judgement,
                 gml_inspect_desc desc) {
    gml_arena *arena = &user->c->arena;
    const gml_point *point = user->c->point;
    const char *name = user->variant->name;
    for (size_t i = 0; i < point->axes.count; i++)
        if (strcmp(point->axes.items[i].name, "cache") != 0)
            name = gml_arena_format(arena, "%s,%s=%s", name, point->axes.items[i].name,
                                    gml_value_label(point->axes.items[i].value).text);
    saving job = {.judgement = *judgement};
    memcpy(job.extent, buffer->shape.extent, sizeof job.extent);
    int length = snprintf(job.folder, sizeof job.folder, "%s/%s/%s", point->save_dir,
                          as_file_name(arena, user->variant->experiment), as_file_name(arena, name));
    if (length >= (int)sizeof job.folder)
        gml_user_reject(user, "the path for --save-outputs is too long");
    desc.run = save_output;
    desc.check = GML_CHECK_NONE;
    desc.args = (gml_bytes)GML_BYTES(job);
    gml_inspect(user->c, &desc);
}

static void check_output(gml_user_case *user, gml_user_case *baseline, const gml_user_buffer *buffer) {
    const gml_record_layout *layout = &buffer->layout;
    const gml_user_buffer *counter = counter_of(user, buffer);
    gml_judgement judgement = {*layout, .unordered = buffer->spec->unordered, .has_counter = counter != NULL};
    gml_inspect_desc desc = {gml_judge_output, GML_CHECK_WRITTEN, .args = GML_BYTES(judgement)};
    bool checked = buffer->spec->checked;
    bool ordered_integers = checked && !judgement.unordered && !counter;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        judgement.tolerance[i] = tolerance_of(user, buffer, i);
        snprintf(judgement.names[i], sizeof judgement.names[i], "%s", buffer->spec->fields[i].name);
        ordered_integers &= gml_type_kind(layout->fields[i].type) != 'f' && judgement.tolerance[i] == 0;
        if (buffer->parts[layout->fields[i].part].bytes <
            gml_field_offset(&layout->fields[i], layout->count - 1) + gml_field_bytes(&layout->fields[i]))
            gml_user_reject(user, "a swap leaves it in a buffer that is too small");
    }
    for (uint32_t part = 0; part < layout->part_count; part++) {
        desc.slots[part] = buffer->parts[part];
        user->c->resources[buffer->parts[part].id - 1].ordered_integers = ordered_integers;
    }
    if (counter) {
        judgement.counter_type = counter->layout.fields[0].type;
        desc.slots[layout->part_count] = counter->parts[0];
    }
    if (user->scope.save_dir) /* first, so that a wrong output can be looked at */
        save(user, buffer, &judgement, desc);
    if (checked && buffer->spec->fields[0].expect)
        desc.check = expect_files(user, buffer, &judgement, &desc);
    else if (checked && baseline)
        desc.check = expect_baseline(user, baseline, buffer, &judgement, &desc);
    gml_inspect(user->c, &desc);
}

void gml_describe_checks(gml_user_case *user, gml_user_case *baseline) {
    size_t outputs = 0;
    for (size_t i = 0; i < user->variant->buffer_count && !gml_user_stopped(user); i++) {
        const gml_user_buffer *buffer = &user->buffers[i];
        user->buffer_name = buffer->spec->name;
        outputs += buffer->spec->output;
        if (buffer->spec->output)
            check_output(user, baseline, buffer);
    }
    user->buffer_name = NULL;
    if (!outputs)
        gml_user_reject(user, "no buffer is an 'output', so nothing shows that the shader did any work");
}
