/* Fills push constants and uniform blocks, at the offsets that the SPIR-V gives. */
#include "manifest/custom/custom.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMED_LENGTH 700 /* of the list of missing members, which a message must hold */

typedef struct filling {
    gml_user_case *user;
    char *bytes;
    gml_addresses *addresses;
    const gml_member *member, *end; /* values are written to these in turn */
    size_t scalar;
    size_t given;
} filling;

static void advance(filling *job, size_t scalars) {
    job->given += scalars;
    job->scalar += scalars;
    if (job->member < job->end && job->scalar >= job->member->count) {
        job->member++;
        job->scalar = 0;
    }
}

static void put_address(filling *job, const gml_given *address) {
    const gml_member *member = job->member;
    gml_user_case *user = job->user;
    size_t scalars = 8 / gml_type_bytes(member->type); /* a pointer, a uint64_t or a uvec2 */
    if (scalars > 2 || job->scalar + scalars > member->count || gml_type_kind(member->type) == 'f')
        gml_user_reject(user, "'%s' cannot hold an address", member->name);
    else
        *GML_APPEND(&user->c->arena, job->addresses->items, job->addresses->count) =
            (gml_address){member->offsets[job->scalar], gml_user_addressed(user, address).id};
    advance(job, scalars);
}

static void put(filling *job, const gml_given *value) {
    const gml_member *member = job->member;
    gml_error error;
    if (value->kind == GML_GIVEN_LIST) {
        for (size_t i = 0; i < value->count; i++)
            put(job, &value->items[i]);
    } else if (member == job->end || !member->count) {
        advance(job, 1);
    } else if (value->kind == GML_GIVEN_ADDRESS) {
        put_address(job, value);
    } else {
        if (!value->number)
            gml_user_reject(job->user, "%s: expected a number or an expression", member->name);
        if (!gml_value_store(gml_user_number(job->user, value->number, member->name), member->type,
                             job->bytes + member->offsets[job->scalar], &error))
            gml_user_reject(job->user, "'%s' is %s, which %s", member->name, gml_type_name(member->type).text,
                            error.text);
        advance(job, 1);
    }
}

static void fill_members(filling *job, const gml_member *first, size_t count, const gml_given *value,
                         const char *what) {
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++)
        wanted += first[i].count;
    *job = (filling){job->user, job->bytes, job->addresses, first, first + count};
    put(job, value);
    if (job->given != wanted)
        gml_user_reject(job->user, "'%s' takes %zu value(s), not %zu", what, wanted, job->given);
}

const gml_given *gml_find_member(const gml_given *object, const char *member) {
    if (!*member)
        return object;
    if (*member == '[' && object->kind == GML_GIVEN_LIST) {
        char *rest = NULL;
        size_t index = strtoul(member + 1, &rest, 10);
        return index < object->count ? gml_find_member(&object->items[index], rest + (*rest != 0)) : NULL;
    }
    member += *member == '.';
    const gml_given *found = gml_given_member(object, member);
    for (size_t i = 0; object->kind == GML_GIVEN_OBJECT && i < object->count && !found; i++) {
        size_t length = strlen(object->items[i].name);
        if (length && strncmp(object->items[i].name, member, length) == 0 && strspn(member + length, ".["))
            found = gml_find_member(&object->items[i], member + length);
    }
    return found;
}

/* Else a variant's "Scale" would leave the experiment's "scale" in force, unnoticed. */
static void reject_miscased(gml_user_case *user, const gml_block *block, const gml_given *values, const char *key) {
    for (size_t v = 0; values->kind == GML_GIVEN_OBJECT && v < values->count; v++) {
        const char *name = values->items[v].name;
        const char *alike = NULL;
        for (size_t i = 0; i < block->count && !(alike && strcmp(alike, name) == 0); i++)
            if (gml_same_letters(block->members[i].name, name))
                alike = block->members[i].name;
        if (alike && !gml_given_member(values, alike))
            gml_user_reject(user, "'%s' has '%s', but the shader spells it '%s'", key, name, alike);
    }
}

static const gml_given *value_for(const gml_member *member, const gml_layer *layer) {
    const gml_given *value = NULL;
    for (; layer && !value; layer = layer->outer)
        value = layer->values->kind == GML_GIVEN_OBJECT ? gml_find_member(layer->values, member->name) : NULL;
    return value;
}

static bool has_member(const gml_block *block, const char *name) {
    for (size_t i = 0; i < block->count; i++)
        if (strcmp(block->members[i].name, name) == 0)
            return true;
    return false;
}

/* With a name that was given, fits no member, and may be a slip for this one. */
static void name_missing(const gml_block *block, const gml_member *member, const gml_layer *layer, gml_text *missing) {
    gml_nearest slip = {.typed = member->name};
    for (; layer; layer = layer->outer)
        for (size_t i = 0; layer->values->kind == GML_GIVEN_OBJECT && i < layer->values->count; i++)
            if (!has_member(block, layer->values->items[i].name))
                gml_nearest_offer(&slip, layer->values->items[i].name);
    gml_text_append(missing, "%s'%s' (%zu of %s%s)", missing->length ? ", " : "", member->name, member->count,
                    gml_type_name(member->type).text,
                    slip.name ? gml_label_format("; misspelt as '%s'?", slip.name).text : "");
}

/* Tells all that are missing at once. */
static bool has_every_member(gml_user_case *user, const gml_block *block, const gml_layer *values, const char *key) {
    gml_text missing = {0};
    size_t named = 0;
    size_t count = 0;
    for (size_t i = 0; i < block->count; i++) {
        if (!block->members[i].name[0])
            gml_user_reject(user, "the SPIR-V has no member names, so give '%s' as a list", key);
        else if (!value_for(&block->members[i], values) && ++count && missing.length < MAX_NAMED_LENGTH && ++named)
            name_missing(block, &block->members[i], values, &missing);
    }
    if (count > named)
        gml_text_append(&missing, " and %zu more", count - named);
    if (count)
        gml_user_reject(user, "'%s' lacks the shader's member%s %s", key, count > 1 ? "s" : "", missing.data);
    free(missing.data);
    return !gml_user_stopped(user);
}

gml_bytes gml_fill_block(gml_user_case *user, const gml_block *block, const gml_layer *values, const char *key,
                         gml_addresses *addresses) {
    size_t size = gml_round_up(block->bytes, 4);
    filling job = {user, gml_arena_allocate(&user->c->arena, size, 1), addresses};
    for (const gml_layer *layer = values; layer; layer = layer->outer)
        reject_miscased(user, block, layer->values, key);
    if (block->count && values && values->values->kind == GML_GIVEN_LIST)
        fill_members(&job, block->members, block->count, values->values, key);
    else if (has_every_member(user, block, values, key))
        for (const gml_member *member = block->members; member && member < block->members + block->count; member++)
            fill_members(&job, member, 1, value_for(member, values), member->name);
    return (gml_bytes){job.bytes, size};
}
