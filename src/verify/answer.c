#include "verify/answer.h"

#include <string.h>

#define FIRST_RECORDS 4096

gml_answer gml_answer_create(gml_arena *arena, const gml_user_data *data) {
    gml_answer answer = {*data, gml_arena_allocate(arena, data->output_count, sizeof *answer.keys)};
    answer.data.inputs = gml_arena_copy(arena, data->inputs, data->input_count * sizeof *data->inputs);
    answer.data.outputs = gml_arena_copy(arena, data->outputs, data->output_count * sizeof *data->outputs);
    for (size_t i = 0; i < data->output_count; i++) {
        gml_user_output *output = &answer.data.outputs[i];
        output->name = gml_arena_format(arena, "%s", output->name);
        for (uint32_t f = 0; f < output->layout.field_count; f++) {
            output->rules.names[f] = gml_arena_format(arena, "%s", output->rules.names[f]);
            output->expect[f] = NULL;
        }
    }
    return answer;
}

size_t gml_find_output(const gml_user_data *data, const char *name) {
    for (size_t i = 0; i < data->output_count; i++)
        if (strcmp(data->outputs[i].name, name) == 0)
            return i;
    return SIZE_MAX;
}

bool gml_outputs_are_alike(const gml_user_output *a, const gml_user_output *b) {
    bool alike = a->layout.field_count == b->layout.field_count &&
                 (a->layout.count == b->layout.count || a->counter.id) &&
                 memcmp(a->extent, b->extent, a->extent[0] && b->extent[0] ? sizeof a->extent : 0) == 0;
    for (uint32_t i = 0; alike && i < a->layout.field_count; i++)
        alike = a->layout.fields[i].type == b->layout.fields[i].type &&
                a->layout.fields[i].components == b->layout.fields[i].components;
    return alike;
}

bool gml_checks_any_output(const gml_user_data *data) {
    for (size_t i = 0; i < data->output_count; i++)
        if (!data->outputs[i].unchecked)
            return true;
    return false;
}

/* An output that neither checks, such as a profile beside the result, is no part of the answer if others are checked.
 */
static bool is_beside_the_answer(const gml_user_data *data, const gml_user_output *a, const gml_user_output *b) {
    return a->unchecked && (!b || b->unchecked) && gml_checks_any_output(data);
}

bool gml_same_inputs_and_sizes(const gml_user_data *a, const gml_user_data *b) {
    for (size_t i = 0; i < a->input_count; i++)
        for (size_t j = 0; j < b->input_count; j++)
            if (a->inputs[i].name_key == b->inputs[j].name_key && a->inputs[i].data_key != b->inputs[j].data_key)
                return false;
    for (size_t i = 0; i < a->output_count; i++) {
        size_t j = gml_find_output(b, a->outputs[i].name);
        if (j != SIZE_MAX && !is_beside_the_answer(a, &a->outputs[i], &b->outputs[j]) &&
            !gml_outputs_are_alike(&a->outputs[i], &b->outputs[j]))
            return false;
    }
    return true;
}

bool gml_answer_records(gml_arrays *store, const gml_answer *answer, size_t output, gml_records *records) {
    const gml_output_keys *keys = &answer->keys[output];
    const gml_user_output *described = &answer->data.outputs[output];
    *records = (gml_records){.layout = &described->layout, .count = keys->count};
    bool stored = true;
    for (uint32_t i = 0; i < described->layout.part_count; i++) {
        records->parts[i] = gml_arrays_find(store, keys->parts[i]);
        records->second_run[i] = keys->second_run[i] ? gml_arrays_find(store, keys->second_run[i]) : NULL;
        stored &= records->parts[i] && (records->second_run[i] || !keys->second_run[i]);
    }
    return stored;
}

bool gml_answer_is_stored(gml_arrays *store, const gml_answer *answer) {
    bool stored = true;
    for (size_t i = 0; i < answer->data.output_count; i++)
        stored &= gml_answer_records(store, answer, i, &(gml_records){0});
    return stored;
}

static bool outputs_agree(gml_arrays *store, const gml_answer *a, size_t i, const gml_answer *b, size_t j) {
    const gml_output_rules *rules = &b->data.outputs[j].rules;
    gml_records got;
    gml_records want;
    if (a->keys[i].expect && a->keys[i].expect == b->keys[j].expect)
        return true;
    if (!gml_answer_records(store, a, i, &got) || !gml_answer_records(store, b, j, &want) || got.count != want.count)
        return false;
    /* Each new problem is held against all earlier ones, and most differ from their first records on. */
    gml_records got_start = got;
    gml_records want_start = want;
    got_start.count = want_start.count = rules->unordered || rules->partial ? 0 : GML_MIN(got.count, FIRST_RECORDS);
    bool nan_matches = b->keys[j].expect != 0;
    return (!got_start.count ||
            gml_records_match(rules, &got_start, &want_start, nan_matches, &(double){0}, &(gml_error){0})) &&
           gml_records_match(rules, &got, &want, nan_matches, &(double){0}, &(gml_error){0});
}

bool gml_answers_agree(gml_arrays *store, const gml_answer *a, const gml_answer *b) {
    bool agree = gml_same_inputs_and_sizes(&a->data, &b->data);
    for (size_t j = 0; agree && a->key != b->key && j < b->data.output_count; j++) {
        const gml_user_output *wanted = &b->data.outputs[j];
        size_t i = gml_find_output(&a->data, wanted->name);
        agree = is_beside_the_answer(&b->data, wanted, i == SIZE_MAX ? NULL : &a->data.outputs[i]) ||
                (i != SIZE_MAX && outputs_agree(store, a, i, b, j));
    }
    return agree;
}
