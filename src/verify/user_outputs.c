/* Brings a user's outputs to the comparer, with their expected arrays or another case's answer. */
#include "verify/checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct checking {
    gml_bound *bound;
    gml_arrays *store;
    const gml_verify_desc *desc;
    const uint64_t *digests;
    const gml_verdict *verdict;
    gml_answer answer;
    gml_passed outcome;
    uint64_t *fetched; /* the keys that this check has put into the store */
    size_t fetched_count;
    gml_arena arena;
    gml_error *error;
} checking;

static bool read_counter(checking *job, const gml_user_output *output, uint64_t *count) {
    *count = output->layout.count;
    uint64_t bytes = 0;
    gml_view view = gml_bound_view(job->bound, output->counter);
    view.bytes = GML_MIN(view.bytes, sizeof bytes);
    if (!output->counter.id || !gml_staging_fetch(&job->bound->context->staging, view, &bytes, job->error))
        return !output->counter.id;
    double value = gml_scalar_read(output->counter_type, &bytes);
    if (value < 0 || value > (double)*count)
        return GML_FAIL(job->error, "the counter of %s is %s, but it has room for %llu", output->name,
                        gml_scalar_label(output->counter_type, &bytes).text, (unsigned long long)*count);
    *count = (uint64_t)value;
    return true;
}

static bool find_keys(checking *job, size_t index) {
    const gml_case *c = job->bound->c;
    const gml_user_output *output = &c->user.outputs[index];
    gml_output_keys *keys = &job->answer.keys[index];
    for (uint32_t part = 0; part < output->layout.part_count; part++) {
        size_t resource = output->parts[part].id - 1;
        uint64_t second = job->verdict->second_digests[resource];
        keys->parts[part] = GML_HASH(job->digests[resource], output->parts[part].bytes);
        if (!c->resources[resource].data && second != job->digests[resource])
            keys->second_run[part] = GML_HASH(keys->parts[part], second);
    }
    for (uint32_t f = 0; f < output->layout.field_count; f++)
        if (output->expect[f])
            keys->expect = GML_HASH(keys->expect + f, output->expect[f]->key);
    if (!read_counter(job, output, &keys->count))
        return false;
    const bool traits[] = {output->rules.unordered, output->rules.partial, output->unchecked};
    uint64_t key = gml_hash(job->answer.key, output->name, strlen(output->name));
    key = gml_hash(key, output->layout.fields, output->layout.field_count * sizeof *output->layout.fields);
    key = gml_hash(key, output->rules.fields, output->layout.field_count * sizeof *output->rules.fields);
    job->answer.key = GML_HASH(GML_HASH(key, traits), *keys);
    return true;
}

/* Gives the outputs' digests, or NULL. */
static const uint64_t *run_again(checking *job, uint32_t poison) {
    gml_bound *bound = job->bound;
    uint64_t *digests = gml_arena_allocate(&job->arena, bound->c->resource_count, sizeof *digests);
    bool ok = gml_reset(bound, poison, job->error) && gml_run_first(bound, job->error) &&
              gml_digest(bound, gml_is_output, digests, job->error);
    return ok ? digests : NULL;
}

/* Downloads the parts that the store lacks. Those of the second run need the case to be run again. */
static bool fetch_missing(checking *job, bool second_run) {
    gml_bound *bound = job->bound;
    bool has_run = !second_run;
    for (size_t i = 0; i < job->answer.data.output_count; i++)
        for (uint32_t part = 0; part < job->answer.data.outputs[i].layout.part_count; part++) {
            uint64_t key = (second_run ? job->answer.keys[i].second_run : job->answer.keys[i].parts)[part];
            gml_view view = gml_bound_view(bound, job->answer.data.outputs[i].parts[part]);
            if (!key || gml_arrays_find(job->store, key))
                continue;
            has_run = has_run || run_again(job, GML_SECOND_POISON);
            void *values = has_run ? gml_fetch(bound->context, view, job->error) : NULL;
            if (!values)
                return false;
            gml_arrays_store(job->store, key, values, view.bytes);
            *GML_APPEND(&job->arena, job->fetched, job->fetched_count) = key;
        }
    return true;
}

static bool matches(checking *job, const gml_user_output *output, const gml_records *got, const gml_records *want,
                    bool from_user) {
    double largest_error = 0;
    bool ok = gml_records_match(&output->rules, got, want, from_user, &largest_error, job->error);
    job->outcome.largest_error = fmax(job->outcome.largest_error, largest_error);
    return ok;
}

static bool meets_expect(checking *job, const gml_user_output *output, const gml_records *got) {
    const gml_record_layout layout = gml_plain_layout(&output->layout);
    gml_records want = {&layout};
    for (uint32_t f = 0; f < layout.field_count; f++) {
        gml_array_reader reader;
        if (!output->expect[f])
            continue;
        if (!gml_arrays_open(job->store, output->expect[f], &reader, job->error))
            return false;
        want.parts[f] = reader.stored;
        want.count = output->expect[f]->desc.count;
    }
    return matches(job, output, got, &want, true);
}

static bool agrees_with_reference(checking *job, const gml_user_output *output, const gml_records *got) {
    const gml_answer *reference = job->desc->reference;
    size_t index = gml_find_output(&reference->data, output->name);
    gml_records want;
    if (index == SIZE_MAX || !gml_outputs_are_alike(output, &reference->data.outputs[index]))
        return GML_FAIL(
            job->error,
            "buffer %s: %s has no output of this name, type and count; give an 'expect', or \"check\": false",
            output->name, job->desc->reference_name);
    if (!gml_answer_records(job->store, reference, index, &want))
        return GML_UNSUPPORTED(job->error, "the host cannot keep the outputs of %s", job->desc->reference_name);
    return matches(job, output, got, &want, false) ||
           GML_FAIL(job->error, "against %s, %s", job->desc->reference_name, job->error->text);
}

/* As with atomicMax on an output that has no init. Values that differ between the poisons may also come from a race,
   which would not give the same bits from each poison time after time. */
static bool is_free_of_poison(checking *job, const gml_user_output *output, const gml_records *got) {
    gml_records second = {got->layout, .count = got->count};
    size_t resource = SIZE_MAX;
    for (uint32_t part = 0; part < got->layout->part_count; part++) {
        second.parts[part] = got->second_run[part] ? got->second_run[part] : got->parts[part];
        resource = got->second_run[part] ? output->parts[part].id - 1 : resource;
    }
    if (resource == SIZE_MAX || output->rules.partial ||
        gml_records_match(&output->rules, got, &second, false, &(double){0}, &(gml_error){""}))
        return true;
    for (int run = 0; run < 8; run++) {
        const uint64_t *digests = run_again(job, run % 2 ? GML_SECOND_POISON : GML_POISON);
        if (!digests || digests[resource] != (run % 2 ? job->verdict->second_digests : job->digests)[resource])
            return digests != NULL;
    }
    return GML_FAIL(job->error,
                    "%s depends on what a buffer held before the run. One that the shader reads or accumulates into "
                    "needs an \"init\"",
                    output->name);
}

static bool is_right(checking *job, size_t index) {
    const gml_user_output *output = &job->bound->c->user.outputs[index];
    bool has_expect = job->answer.keys[index].expect;
    gml_output_rules rules = output->rules;
    gml_records got;
    gml_answer_records(job->store, &job->answer, index, &got);
    rules.partial |= output->unchecked;
    if (!gml_records_are_sound(&rules, &got, has_expect || output->unchecked, job->error))
        return false;
    if (has_expect)
        return meets_expect(job, output, &got);
    if (output->unchecked)
        return true;
    if (job->desc->reference)
        return agrees_with_reference(job, output, &got);
    return !job->bound->in_first_run || is_free_of_poison(job, output, &got);
}

/* Whether passing says that the case has the reference's answer: each of its outputs was compared, and in full. */
static bool is_held_to(const gml_answer *answer, const gml_answer *reference) {
    bool held = gml_checks_any_output(&answer->data);
    for (size_t j = 0; held && j < reference->data.output_count; j++) {
        const gml_user_output *wanted = &reference->data.outputs[j];
        size_t i = gml_find_output(&answer->data, wanted->name);
        if (wanted->unchecked)
            continue;
        held = i != SIZE_MAX && !answer->data.outputs[i].unchecked && !answer->keys[i].expect;
        for (uint32_t f = 0; held && f < wanted->layout.field_count; f++)
            held = !(answer->data.outputs[i].rules.fields[f].ignored_components &
                     ~wanted->rules.fields[f].ignored_components);
    }
    return held;
}

static bool judge(checking *job) {
    const gml_answer *reference = job->desc->reference;
    for (size_t i = 0; i < job->answer.data.output_count; i++)
        if (!is_right(job, i))
            return false;
    job->outcome.differs =
        reference && !is_held_to(&job->answer, reference) && !gml_answers_agree(job->store, &job->answer, reference);
    return true;
}

static bool changes_an_output(const checking *job) {
    const gml_case *c = job->bound->c;
    bool changes = c->user.may_change_nothing;
    for (size_t i = 0; i < c->user.output_count; i++)
        changes |= job->answer.keys[i].expect != 0;
    for (size_t i = 0; i < c->resource_count; i++) {
        const uint64_t *after = c->resources[i].data ? job->digests : job->verdict->second_digests;
        changes |= gml_is_output(&c->resources[i]) && after[i] != job->verdict->initial_digests[i];
    }
    return changes || GML_FAIL(job->error, "none of the outputs changed; check the bindings, the push values and the "
                                           "grid, or set 'allow_unchanged'");
}

static bool check(checking *job, gml_verifier *verifier) {
    const gml_answer *reference = job->desc->reference;
    const bool first_run = job->bound->in_first_run;
    for (size_t i = 0; i < job->answer.data.output_count; i++)
        if (!find_keys(job, i))
            return false;
    /* The reference's own bits need only what the reference itself has passed. */
    job->outcome.key = job->answer.key;
    if (reference && reference->key != job->answer.key)
        job->outcome.key = GML_HASH(job->answer.key, reference->key);
    const gml_passed *known = gml_find_passed(verifier, job->outcome.key);
    bool needs_values = !known || (first_run && (!reference || job->desc->keeps_answer || job->desc->on_output));
    if (needs_values && !(fetch_missing(job, false) && fetch_missing(job, true)))
        return false;
    for (size_t i = 0; first_run && job->desc->on_output && i < job->answer.data.output_count; i++) {
        gml_records records;
        gml_answer_records(job->store, &job->answer, i, &records);
        job->desc->on_output(job->desc->context, &job->answer.data.outputs[i], &records);
    }
    if (known)
        job->outcome = *known;
    else if (!judge(job))
        return false;
    gml_note_passed(verifier, job->outcome);
    return changes_an_output(job);
}

bool gml_check_user_outputs(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc,
                            const uint64_t *digests, gml_verdict *verdict, gml_error *error) {
    checking job = {bound, &bound->context->arrays, desc, digests, verdict, .error = error};
    job.answer = gml_answer_create(bound->in_first_run ? &verdict->arena : &job.arena, &bound->c->user);
    bool ok = check(&job, verifier);
    if (bound->in_first_run)
        verdict->answer = job.answer;
    for (size_t i = 0; desc->reference && i < job.answer.data.output_count; i++)
        if (!job.answer.data.outputs[i].unchecked && !job.answer.keys[i].expect)
            verdict->check = GML_CHECK_BASELINE;
    verdict->largest_error = fmax(verdict->largest_error, job.outcome.largest_error);
    verdict->differs |= job.outcome.differs;
    bool keeps_values = ok && bound->in_first_run && (!desc->reference || desc->keeps_answer || job.outcome.differs);
    for (size_t i = 0; !keeps_values && i < job.fetched_count; i++)
        gml_arrays_forget(job.store, job.fetched[i]);
    gml_arena_free(&job.arena);
    return ok;
}
