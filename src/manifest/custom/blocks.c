/* Fills push constants and uniform blocks, at the offsets that the SPIR-V gives. */
#include "manifest/custom/custom.h"

#include <stdlib.h>
#include <string.h>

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

static void put_address(filling *job, const char *name) {
    const gml_member *member = job->member;
    gml_user_case *user = job->user;
    size_t scalars = 8 / gml_type_bytes(member->type); /* a pointer, a uint64_t or a uvec2 */
    gml_slot buffer = gml_user_one_buffer(user, name);
    if (scalars > 2 || job->scalar + scalars > member->count || gml_type_kind(member->type) == 'f')
        gml_user_reject(user, "'%s' cannot hold an address", member->name);
    else
        *GML_APPEND(&user->c->arena, job->addresses->items, job->addresses->count) =
            (gml_address){member->offsets[job->scalar], buffer.id};
    gml_require(user->c, GML_FEATURE_BUFFER_ADDRESS);
    advance(job, scalars);
}

static void put(filling *job, const cJSON *value) {
    const gml_member *member = job->member;
    if (cJSON_IsArray(value)) {
        GML_EACH (item, value)
            put(job, item);
    } else if (member == job->end || !member->count) {
        advance(job, 1);
    } else if (gml_json_text(value, "address_of")) {
        put_address(job, gml_json_text(value, "address_of"));
    } else {
        double number = gml_user_number(job->user, value, member->name);
        if (gml_scalar_fits(member->type, number))
            gml_scalar_write(member->type, number, job->bytes + member->offsets[job->scalar]);
        else
            gml_user_reject(job->user, "'%s' is %s, which cannot hold %.15g", member->name,
                            gml_type_name(member->type).text, number);
        advance(job, 1);
    }
}

static void fill_members(filling *job, const gml_member *first, size_t count, const cJSON *value, const char *what) {
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++)
        wanted += first[i].count;
    *job = (filling){job->user, job->bytes, job->addresses, first, first + count};
    put(job, value);
    if (job->given != wanted)
        gml_user_reject(job->user, "'%s' takes %zu value(s), not %zu", what, wanted, job->given);
}

/* "lights[1].colour", as one key or as nested objects and lists. */
static const cJSON *find_path(gml_arena *arena, const cJSON *node, const char *path) {
    if (!node || !*path || gml_json(node, path))
        return node && *path ? gml_json(node, path) : node;
    if (*path == '[') {
        char *rest = NULL;
        const cJSON *item = cJSON_GetArrayItem(node, (int)strtol(path + 1, &rest, 10));
        return find_path(arena, item, rest + (*rest != 0));
    }
    if (*path == '.')
        return find_path(arena, node, path + 1);
    size_t length = strcspn(path, ".[");
    return find_path(arena, gml_json(node, gml_arena_format(arena, "%.*s", (int)length, path)), path + length);
}

/* Else a variant's "Scale" would leave the experiment's "scale" in force, unnoticed. */
static void reject_miscased(gml_user_case *user, const gml_block *block, const cJSON *values, const char *key) {
    GML_EACH (value, values) {
        const char *alike = NULL;
        for (size_t i = 0; value->string && i < block->count && !(alike && strcmp(alike, value->string) == 0); i++)
            if (gml_same_letters(block->members[i].name, value->string))
                alike = block->members[i].name;
        if (alike && !gml_json(values, alike))
            gml_user_reject(user, "'%s' has '%s', but the shader spells it '%s'", key, value->string, alike);
    }
}

static void fill_by_name(filling *job, const gml_member *member, const cJSON *const sources[3], const char *key) {
    const cJSON *value = NULL;
    for (size_t i = 0; i < 3 && !value && member->name[0]; i++)
        value = cJSON_IsObject(sources[i]) ? find_path(&job->user->c->arena, sources[i], member->name) : NULL;
    if (value)
        fill_members(job, member, 1, value, member->name);
    else if (!member->name[0])
        gml_user_reject(job->user, "the SPIR-V has no member names, so give '%s' as a list", key);
    else
        gml_user_reject(job->user, "'%s' lacks the shader's member '%s' (%zu of %s)", key, member->name, member->count,
                        gml_type_name(member->type).text);
}

gml_bytes gml_fill_block(gml_user_case *user, const gml_block *block, const cJSON *const sources[3], const char *key,
                         gml_addresses *addresses) {
    size_t size = gml_round_up(block->bytes, 4);
    filling job = {user, gml_arena_allocate(&user->c->arena, size, 1), addresses};
    const cJSON *nearest = sources[0] ? sources[0] : sources[1];
    nearest = nearest ? nearest : sources[2];
    for (size_t i = 0; i < 3; i++)
        reject_miscased(user, block, sources[i], key);
    if (block->count && cJSON_IsArray(nearest))
        fill_members(&job, block->members, block->count, nearest, key);
    else
        for (size_t i = 0; i < block->count; i++)
            fill_by_name(&job, &block->members[i], sources, key);
    return (gml_bytes){job.bytes, size};
}
