/* Lays the same logical records out as each variant wants them. */
#include "base/parallel.h"
#include "manifest/custom/custom.h"

#include <string.h>

static uint64_t alignment(const gml_field_layout *field, gml_layout_rules by) {
    uint64_t components = field->components == 3 ? 4 : field->components;
    return gml_type_bytes(field->type) * (by == GML_SCALAR ? 1 : components);
}

static uint64_t aggregate_alignment(uint64_t of_members, gml_layout_rules by) {
    return by == GML_STD140 ? GML_MAX(of_members, 16) : of_members;
}

uint64_t gml_place_struct(gml_field_layout *fields, uint32_t count, uint64_t block, gml_layout_rules by) {
    uint64_t end = 0;
    uint64_t widest = 1;
    for (gml_field_layout *field = fields; field < fields + count; field++) {
        uint64_t aligned = block ? aggregate_alignment(alignment(field, by), by) : alignment(field, by);
        field->offset = gml_round_up(end, aligned);
        field->stride = block ? gml_round_up(gml_field_stored_bytes(field), aligned) : 0;
        field->block = GML_MAX(block, 1);
        end = field->offset + (block ? block * field->stride : gml_field_stored_bytes(field));
        widest = GML_MAX(widest, aligned);
    }
    uint64_t bytes = gml_round_up(end, aggregate_alignment(widest, by));
    for (uint32_t i = 0; i < count; i++)
        fields[i].block_stride = bytes;
    return bytes;
}

void gml_lay_out(gml_user_case *user, gml_user_buffer *buffer, uint64_t part_bytes[GML_MAX_FIELDS]) {
    gml_record_layout *layout = &buffer->layout;
    const char *name = buffer->spec->layout ? gml_user_text(user, buffer->spec->layout) : "aos";
    gml_layout_rules by = buffer->spec->rules;
    uint64_t block = 0;
    layout->part_count = 1;
    if (gml_same_letters(name, "separate")) {
        layout->part_count = layout->field_count;
        for (uint32_t i = 0; i < layout->field_count; i++) {
            layout->fields[i].part = i;
            part_bytes[i] = gml_place_struct(&layout->fields[i], 1, layout->count, by);
        }
        return;
    }
    if (gml_glob_matches("aosoa:*", name))
        block = gml_user_whole(user, gml_expression_parse(&user->c->arena, strchr(name, ':') + 1), "the block of aosoa",
                               1, 1, 1 << 20);
    else if (gml_same_letters(name, "soa"))
        block = layout->count;
    else if (!gml_same_letters(name, "aos"))
        gml_user_reject(user, "the layout '%s' is not aos, soa, aosoa:N or separate", name);
    part_bytes[0] = gml_place_struct(layout->fields, layout->field_count, block, by) *
                    gml_ceil_div(layout->count, GML_MAX(block, 1));
}

typedef struct packing_args {
    gml_record_layout layout;
    uint64_t part;
} packing_args;

typedef struct packing {
    const gml_ingredients *in;
    char *out;
} packing;

static void pack_records(void *context, size_t first, size_t count) {
    const packing *job = context;
    const packing_args *args = job->in->args;
    for (uint32_t f = 0; f < args->layout.field_count; f++) {
        const gml_field_layout *field = &args->layout.fields[f];
        size_t bytes = gml_field_bytes(field);
        for (size_t i = first; field->part == args->part && i < first + count; i++)
            memcpy(job->out + gml_field_offset(field, i), (const char *)job->in->from[f] + i * bytes, bytes);
    }
}

static void pack(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    memset(out, 0, count);
    gml_parallel_for(((const packing_args *)in->args)->layout.count, 4096, pack_records, &(packing){in, out});
}

const gml_array *gml_pack_part(gml_case *c, const gml_record_layout *layout, uint32_t part, uint64_t bytes,
                               const gml_array *const *fields) {
    if (layout->part_count == layout->field_count && gml_array_bytes(fields[part]) == bytes)
        return fields[part];
    const packing_args args = {*layout, part};
    gml_array_desc desc = {bytes, GML_U8, .make = pack, .whole = true, .args = GML_BYTES(args)};
    memcpy((void *)desc.from, fields, layout->field_count * sizeof *fields);
    return gml_recipe(c, &desc);
}
