/* Reads `passes`. A variant without any is one pass itself. */
#include "manifest/axis.h"
#include "manifest/custom/reader.h"

#include <string.h>

typedef struct reading {
    gml_reader *reader;
    const gml_owners *variant;
    gml_custom_bindings by_default;
    unsigned depth; /* of loops */
} reading;

static gml_custom_bindings read_bindings(gml_reader *reader, const cJSON *listed) {
    gml_custom_bindings bindings = {.are_listed = true};
    reader->item_count += (size_t)cJSON_GetArraySize(listed);
    GML_EACH (item, listed)
        *GML_APPEND(reader->arena, bindings.items, bindings.count) = gml_read_binding(reader, item);
    return bindings;
}

static gml_foreign_shader read_foreign(const gml_owners *owners) {
    const char *target = gml_text_setting(owners, "target_env");
    const cJSON *folders = gml_setting(owners, "include_dirs");
    gml_foreign_shader foreign = {.entry = gml_text_setting(owners, "entry"),
                                  .vulkan_minor = target ? (uint32_t)(target[strlen("vulkan1.")] - '0') : 1,
                                  .preamble = gml_text_setting(owners, "preamble")};
    size_t count = 0;
    GML_EACH (folder, folders)
        foreign.include_dirs[count++] = folder->valuestring;
    return foreign;
}

/* The nearest owner that gives a grid gives all of it. */
static void read_grid(gml_reader *reader, const gml_owners *owners, gml_custom_dispatch *dispatch) {
    const cJSON *offset = NULL;
    int ways = 0;
    for (; owners && !ways; owners = owners->outer) {
        offset = offset ? offset : gml_json(owners->object, "indirect_offset");
        dispatch->threads = gml_read_sides(reader, gml_json(owners->object, "threads"));
        dispatch->groups = gml_read_sides(reader, gml_json(owners->object, "groups"));
        dispatch->indirect = gml_read_buffer_name(reader, gml_json_text(owners->object, "indirect"));
        ways = !!dispatch->threads.sides[0] + !!dispatch->groups.sides[0] + !!dispatch->indirect;
    }
    dispatch->indirect_offset = gml_read_number(reader, offset);
    if (ways != 1)
        gml_read_mistake(reader, "give one of 'threads', 'groups' and 'indirect'");
}

/* Those of a pass and of its loops. */
static const gml_layer *read_defines(const reading *job, const gml_owners *owners) {
    if (owners == job->variant)
        return NULL;
    const cJSON *defines = gml_json(owners->object, "defines");
    gml_error error;
    GML_EACH (define, defines)
        if (!gml_macro_check(define, &error))
            gml_read_mistake(job->reader, "defines.%s: %s", define->string, error.text);
    const gml_layer layer = {gml_read_given(job->reader, defines), read_defines(job, owners->outer)};
    return defines ? gml_arena_copy(job->reader->arena, &layer, sizeof layer) : layer.outer;
}

static const gml_custom_dispatch *read_dispatch(const reading *job, const gml_owners *owners) {
    gml_reader *reader = job->reader;
    const cJSON *bindings = gml_setting(owners, "bindings");
    gml_custom_dispatch dispatch = {gml_text_setting(owners, "shader"), read_foreign(owners)};
    if (!dispatch.shader)
        gml_read_mistake(reader, "give a 'shader'");
    dispatch.workgroup = gml_read_sides(reader, gml_setting(owners, "workgroup"));
    dispatch.subgroup_size = gml_read_number(reader, gml_setting(owners, "subgroup_size"));
    dispatch.push = gml_read_layers(reader, owners, "push");
    dispatch.constants = gml_read_layers(reader, owners, "constants");
    dispatch.defines = read_defines(job, owners);
    dispatch.bindings = bindings ? read_bindings(reader, bindings) : job->by_default;
    read_grid(reader, owners, &dispatch);
    return gml_arena_copy(reader->arena, &dispatch, sizeof dispatch);
}

static void read_pair(gml_reader *reader, const cJSON *pair, gml_custom_pass *pass) {
    if (cJSON_GetArraySize(pair) != 2 || !cJSON_IsString(pair->child) || !cJSON_IsString(pair->child->next)) {
        gml_read_mistake(reader, "'swap' takes two names, or a list of such pairs");
        return;
    }
    gml_custom_swap *swap = GML_APPEND(reader->arena, pass->swaps, pass->swap_count);
    swap->a = gml_read_buffer_name(reader, pair->child->valuestring);
    swap->b = gml_read_buffer_name(reader, pair->child->next->valuestring);
}

/* A variant's `repeat` and `swap` reach its outermost passes. A loop keeps its own to itself. */
static void read_repetition(const reading *job, const gml_owners *owners, gml_custom_pass *pass) {
    const gml_owners reach = {owners->object, job->depth ? NULL : owners->outer};
    const cJSON *swap = gml_setting(&reach, "swap");
    pass->repeat = gml_read_number(job->reader, gml_setting(&reach, "repeat"));
    pass->index = gml_json_text(owners->object, "index");
    if (pass->index && !gml_is_identifier(pass->index))
        gml_read_mistake(job->reader, "index: a name takes ASCII letters, digits and '_', and no digit first");
    if (swap && !cJSON_IsArray(swap->child))
        read_pair(job->reader, swap, pass);
    else
        GML_EACH (pair, swap)
            read_pair(job->reader, pair, pass);
}

static gml_custom_pass *read_list(reading job, const gml_owners *outer, const cJSON *listed, const char *place,
                                  size_t *count);

static gml_custom_pass read_pass(reading job, const gml_owners *owners, const char *place) {
    gml_reader *reader = job.reader;
    const cJSON *inner = gml_json(owners->object, "passes");
    gml_custom_pass pass = {reader->place = place};
    for (const gml_owners *named = owners; named != job.variant && !pass.stage; named = named->outer)
        pass.stage = gml_json_text(named->object, "name");
    read_repetition(&job, owners, &pass);
    pass.clear = gml_read_buffer_name(reader, gml_json_text(owners->object, "clear"));
    pass.value = gml_read_number(reader, gml_json(owners->object, "value"));
    if (pass.clear && (inner || gml_json(owners->object, "shader")))
        gml_read_mistake(reader, "a pass that clears does nothing else; give the '%s' a pass of its own",
                         inner ? "passes" : "shader");
    else if (inner && ++job.depth > GML_MAX_LOOP_DEPTH)
        gml_read_mistake(reader, "loops nest deeper than the limit of %d", GML_MAX_LOOP_DEPTH);
    else if (inner)
        pass.passes = read_list(job, owners, inner, gml_arena_format(reader->arena, "%s.", place), &pass.pass_count);
    else if (!pass.clear)
        pass.dispatch = read_dispatch(&job, owners);
    return pass;
}

static gml_custom_pass *read_list(reading job, const gml_owners *outer, const cJSON *listed, const char *place,
                                  size_t *count) {
    gml_arena *arena = job.reader->arena;
    gml_custom_pass *passes = gml_arena_allocate(arena, (size_t)cJSON_GetArraySize(listed), sizeof *passes);
    GML_EACH (entry, listed) {
        if (++job.reader->item_count > GML_MAX_READ_ITEMS)
            break;
        passes[*count] =
            read_pass(job, &(gml_owners){entry, outer}, gml_arena_format(arena, "%spasses[%zu]", place, *count));
        ++*count;
    }
    return passes;
}

void gml_read_passes(gml_reader *reader, const gml_owners *variant, gml_custom_bindings by_default) {
    const reading job = {reader, variant, by_default};
    const cJSON *listed = gml_setting(variant, "passes");
    gml_custom_variant *read = reader->variant;
    if (listed)
        read->passes = read_list(job, variant, listed, "", &read->pass_count);
    else
        *GML_APPEND(reader->arena, read->passes, read->pass_count) = read_pass(job, &(gml_owners){NULL, variant}, NULL);
}
