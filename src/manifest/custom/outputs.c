/* A variant's outputs and their rules, as the comparer takes them. */
#include "manifest/custom/custom.h"

#include <string.h>

static gml_field_rules rules_of(gml_user_case *user, const gml_custom_buffer *spec, const gml_custom_field *field) {
    gml_field_rules rules = gml_user_rules(user, field);
    if (!spec->checked) /* it must still be written */
        rules.ignored_components = 0;
    return rules.kind == GML_TOLERANCE_DEFAULT && spec->is_texels ? gml_default_texel_rules(spec->format, rules)
                                                                  : rules;
}

static void expect_files(gml_user_case *user, const gml_user_buffer *buffer, gml_user_output *output) {
    uint64_t count = output->counter.id ? 0 : buffer->layout.count; /* 0: the first file tells */
    for (uint32_t i = 0; i < buffer->layout.field_count; i++) {
        const gml_template *file = buffer->spec->fields[i].expect;
        if (!file || gml_field_is_left_out(&buffer->layout.fields[i], &output->rules.fields[i]))
            continue;
        output->expect[i] = gml_file_values(user, file, &buffer->layout.fields[i], count);
        count = output->expect[i]->desc.count;
    }
}

static void describe_output(gml_user_case *user, const gml_user_buffer *buffer) {
    const gml_custom_buffer *spec = buffer->spec;
    const gml_record_layout *layout = &buffer->layout;
    gml_user_output output = {spec->name, *layout, .rules = {.unordered = spec->unordered, .partial = spec->partial},
                              .unchecked = !spec->checked};
    memcpy(output.parts, buffer->parts, sizeof output.parts);
    gml_image_shape(buffer, output.extent);
    if (spec->counter) {
        output.counter = gml_user_buffer_of(user, spec->counter)->parts[0];
        output.counter_type = spec->counter->fields[0].type;
    }
    bool ordered_integers = spec->checked && !spec->unordered && !spec->counter;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const gml_field_layout *field = &layout->fields[i];
        const gml_field_rules rules = output.rules.fields[i] = rules_of(user, spec, &spec->fields[i]);
        output.rules.names[i] = spec->fields[i].name;
        ordered_integers &=
            gml_type_kind(field->type) != 'f' && gml_field_is_exact(field, &rules) && !rules.ignored_components;
        if (buffer->parts[field->part].bytes <
            gml_field_offset(field, layout->count - 1) + gml_field_stored_bytes(field))
            gml_user_reject(user, "a swap leaves it in a buffer that is too small");
    }
    if (spec->checked)
        expect_files(user, buffer, &output);
    if (gml_user_stopped(user))
        return;
    for (uint32_t part = 0; part < layout->part_count; part++)
        user->c->resources[buffer->parts[part].id - 1].ordered_integers = ordered_integers;
    gml_add_user_output(user->c, &output);
}

static void describe_input(gml_user_case *user, const gml_user_buffer *buffer) {
    gml_case *c = user->c;
    for (uint32_t i = 0; i < buffer->layout.field_count; i++) {
        const char *name = buffer->spec->fields[i].name;
        const gml_array *values = gml_initial_values(user, buffer, i);
        if (values)
            *GML_APPEND(&c->arena, c->user.inputs, c->user.input_count) =
                (gml_user_input){gml_hash(GML_HASH_START, name, strlen(name)), values->key};
    }
}

static void describe_role(gml_user_case *user, gml_user_buffer *buffer) {
    if (buffer->spec->output)
        describe_output(user, buffer);
    if (!buffer->spec->scratch)
        describe_input(user, buffer);
}

void gml_describe_outputs(gml_user_case *user) {
    for (size_t i = 0; i < user->variant->buffer_count && !gml_user_stopped(user); i++) {
        user->buffer_name = user->buffers[i].spec->name;
        gml_for_each_mip(user, &user->buffers[i], describe_role);
    }
    user->buffer_name = NULL;
    user->c->user.may_change_nothing = user->variant->allow_unchanged;
    if (!user->c->user.output_count)
        gml_user_reject(user, "no buffer is an 'output', so nothing shows that the shader did any work");
}
