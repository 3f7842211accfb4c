/* The manifest's `passes`, as steps. A variant without any is one pass itself. */
#include "manifest/custom/custom.h"

#include <math.h>
#include <string.h>

#define MAX_STEPS 10000
#define MAX_SET 255
#define ANYWHERE UINT32_MAX

typedef struct placed {
    gml_user_buffer *buffer; /* NULL for a gap */
    uint32_t part, set, binding;
} placed;

typedef struct placement {
    placed *items;
    size_t count;
} placement;

static const placed *find_placed(const placement *all, uint32_t set, uint32_t binding) {
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].set == set && all->items[i].binding == binding)
            return &all->items[i];
    return NULL;
}

static void place(gml_user_case *user, gml_arena *arena, placement *all, gml_user_buffer *buffer, const cJSON *set,
                  const cJSON *binding) {
    for (uint32_t part = 0; part < GML_MAX(buffer ? buffer->layout.part_count : 1, 1); part++) {
        placed item = {buffer, part, (uint32_t)gml_user_whole(user, set, "set", 0, 0, MAX_SET),
                       binding ? (uint32_t)gml_user_whole(user, binding, "binding", 0, 0, 65535) + part : ANYWHERE};
        if (binding && find_placed(all, item.set, item.binding))
            gml_user_reject(user, "two buffers are at set %u, binding %u", item.set, item.binding);
        *GML_APPEND(arena, all->items, all->count) = item;
    }
}

/* Those without a binding take the free ones of their set, in order. */
static placement place_buffers(gml_user_case *user, gml_arena *arena, const cJSON *listed) {
    placement all = {0};
    GML_EACH (item, listed) {
        const char *name = cJSON_IsObject(item) ? gml_json_text(item, "buffer") : cJSON_GetStringValue(item);
        place(user, arena, &all, name ? gml_user_buffer_named(user, name) : NULL, gml_json(item, "set"),
              gml_json(item, "binding"));
    }
    for (size_t i = 0; !listed && i < user->buffer_count; i++)
        place(user, arena, &all, &user->buffers[i], gml_buffer_setting(&user->buffers[i], "set"),
              gml_buffer_setting(&user->buffers[i], "binding"));
    placement fixed = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].binding != ANYWHERE)
            *GML_APPEND(arena, fixed.items, fixed.count) = all.items[i];
    uint32_t next[MAX_SET + 1] = {0};
    for (placed *item = all.items; all.count && item < all.items + all.count; item++)
        for (; item->binding == ANYWHERE; next[item->set]++)
            if (!find_placed(&fixed, item->set, next[item->set]))
                item->binding = next[item->set];
    return all;
}

static void repeat_bytes(const gml_ingredients *in, size_t first, size_t count, void *out) {
    memcpy(out, (const char *)in->args + first, count);
}

static gml_slot uniform_block(gml_user_case *user, const gml_user_buffer *buffer, const gml_block *block) {
    gml_resource_desc desc = {.name = buffer->name};
    const cJSON *const sources[3] = {gml_json(buffer->own, "values"), gml_json(buffer->shared, "values")};
    gml_bytes bytes = gml_fill_block(user, block, sources, buffer->name, &desc.addresses);
    desc.data = gml_recipe(user->c, &(gml_array_desc){bytes.size, GML_U8, .make = repeat_bytes, .args = bytes});
    return gml_resource(user->c, &desc);
}

/* NULL, or what the shader wants that the buffer is not. */
static const char *mismatch(const gml_shader_binding *declared, const gml_user_buffer *buffer) {
    const uint32_t *extent = buffer->shape.extent;
    if (!buffer->layout.part_count)
        return declared->descriptor == GML_UNIFORM_BUFFER ? NULL : "no uniform block, so it takes no 'values'";
    if (!gml_is_image_descriptor(declared->descriptor) && extent[0])
        return "a buffer, with a 'count'";
    if (gml_is_image_descriptor(declared->descriptor) && (!extent[0] || declared->dimensions != (extent[2] ? 3U : 2U)))
        return declared->dimensions == 3 ? "an image with an 'extent' of 3 sides"
                                         : "an image with an 'extent' of 2 sides";
    if (declared->descriptor < GML_TEXEL_BUFFER)
        return NULL;
    const gml_format_facts *format = gml_format_about(buffer->shape.format);
    if (declared->format != GML_FORMAT_COUNT && (!buffer->is_texels || declared->format != buffer->shape.format))
        return gml_format_about(declared->format)->name;
    bool alike =
        buffer->is_texels && declared->texel_kind == (format->seen_as_floats ? 'f' : gml_type_kind(format->type));
    return alike ? NULL : "in a 'format' of another kind of number";
}

static void bind_resources(gml_user_case *user, const cJSON *pass, const gml_shader *shader,
                           gml_dispatch_desc *dispatch) {
    gml_arena scratch = {0};
    const placement all = place_buffers(user, &scratch, gml_user_setting(user, pass, "bindings"));
    if (shader->binding_count > GML_MAX_SLOTS)
        gml_user_reject(user, "the shader is past the limit of %d bindings", GML_MAX_SLOTS);
    for (size_t i = 0; i < shader->binding_count && !gml_user_stopped(user); i++) {
        const gml_shader_binding *declared = &shader->bindings[i];
        const placed *found = find_placed(&all, declared->set, declared->binding);
        const char *wanted = found && found->buffer ? mismatch(declared, found->buffer) : NULL;
        if (!found || !found->buffer)
            gml_user_reject(user, "the shader uses set %u, binding %u (%s), where the manifest has no buffer",
                            declared->set, declared->binding, declared->name);
        else if (wanted)
            gml_user_reject(user, "'%s' does not suit set %u, binding %u (%s), which is %s", found->buffer->name,
                            declared->set, declared->binding, declared->name, wanted);
        else
            dispatch->slots[declared->slot] = found->buffer->layout.part_count
                                                  ? found->buffer->parts[found->part]
                                                  : uniform_block(user, found->buffer, &declared->block);
    }
    gml_arena_free(&scratch);
}

static void add_constants(gml_user_case *user, gml_foreign_shader *foreign, const cJSON *owner) {
    const cJSON *constants = gml_json(owner, "constants");
    GML_EACH (constant, constants) {
        uint64_t id = gml_user_whole(user, GML_JSON_TEXT(constant->string), "a constant's id", 0, 0, UINT32_MAX);
        *GML_APPEND(&user->c->arena, foreign->constants, foreign->constant_count) =
            (gml_constant){(uint32_t)id, gml_user_number(user, constant, "constants")};
    }
}

static void choose_shader(gml_user_case *user, const cJSON *pass, gml_dispatch_desc *dispatch) {
    gml_foreign_shader *foreign = gml_arena_allocate(&user->c->arena, 1, sizeof *foreign);
    const char *target = cJSON_GetStringValue(gml_user_setting(user, pass, "target_env"));
    const cJSON *folders = gml_user_setting(user, pass, "include_dirs");
    const cJSON *defines = gml_json(pass, "defines");
    foreign->entry = cJSON_GetStringValue(gml_user_setting(user, pass, "entry"));
    foreign->vulkan_minor = target ? (uint32_t)(target[strlen("vulkan1.")] - '0') : 1;
    size_t count = 0;
    GML_EACH (folder, folders)
        foreign->include_dirs[count++] = folder->valuestring;
    add_constants(user, foreign, user->scope.entry);
    add_constants(user, foreign, user->scope.variant);
    add_constants(user, foreign, pass);
    count = 0;
    GML_EACH (define, defines) {
        if (count == GML_MAX_MACROS || !gml_is_identifier(define->string))
            gml_user_reject(user, "a pass takes at most %d defines, named in letters, digits and '_'", GML_MAX_MACROS);
        else
            dispatch->macros[count++] =
                (gml_macro){define->string, (int64_t)gml_user_whole(user, define, define->string, 0, 0, UINT32_MAX)};
    }
    dispatch->foreign = foreign;
    dispatch->subgroup_size =
        (uint32_t)gml_user_whole(user, gml_user_setting(user, pass, "subgroup_size"), "subgroup_size", 0, 1, 128);
    if (dispatch->subgroup_size != gml_floor_pow2(dispatch->subgroup_size))
        gml_user_reject(user, "subgroup_size must be a power of two");
    dispatch->shader = cJSON_GetStringValue(gml_user_setting(user, pass, "shader"));
    if (!dispatch->shader)
        gml_user_reject(user, "give a 'shader'");
}

/* All three sides are set, so that the engine never folds a user's grid. */
static void read_sides(gml_user_case *user, const cJSON *value, uint64_t sides[3]) {
    sides[0] = sides[1] = sides[2] = 1;
    for (int axis = 0; axis < (cJSON_IsArray(value) ? cJSON_GetArraySize(value) : 1); axis++) {
        double side =
            ceil(gml_user_number(user, cJSON_IsArray(value) ? cJSON_GetArrayItem(value, axis) : value, value->string));
        sides[axis] =
            gml_user_whole(user, &(cJSON){.type = cJSON_Number, .valuedouble = side}, value->string, 1, 1, 1ULL << 48);
    }
}

static void choose_grid(gml_user_case *user, const cJSON *pass, gml_dispatch_desc *dispatch) {
    const cJSON *const owners[] = {pass, user->scope.variant, user->scope.entry};
    const cJSON *given_offset = NULL;
    for (size_t i = 0; i < GML_COUNT(owners); i++) {
        given_offset = given_offset ? given_offset : gml_json(owners[i], "indirect_offset");
        const cJSON *threads = gml_json(owners[i], "threads");
        const cJSON *groups = gml_json(owners[i], "groups");
        const char *indirect = gml_json_text(owners[i], "indirect");
        if (!!threads + !!groups + !!indirect > 1)
            break;
        if (threads || groups)
            read_sides(user, threads ? threads : groups, threads ? dispatch->threads : dispatch->groups);
        if (indirect) {
            gml_slot whole = gml_user_one_buffer(user, indirect);
            uint64_t offset = gml_user_whole(user, given_offset, "indirect_offset", 0, 0, UINT32_MAX);
            if (offset % 4 || offset + 12 > whole.bytes)
                gml_user_reject(user, "'%s' holds no three words at byte %llu", indirect, (unsigned long long)offset);
            dispatch->indirect = gml_slice(whole, offset, 12);
        }
        if (threads || groups || indirect)
            return;
    }
    gml_user_reject(user, "give one of 'threads', 'groups' and 'indirect'");
}

static void add_dispatch(gml_user_case *user, const cJSON *pass) {
    gml_dispatch_desc dispatch = {0};
    choose_shader(user, pass, &dispatch);
    choose_grid(user, pass, &dispatch);
    const gml_shader *shader = gml_reflect(user->c, &dispatch);
    if (!shader)
        return;
    bind_resources(user, pass, shader, &dispatch);
    const cJSON *const sources[] = {gml_json(pass, "push"), gml_json(user->scope.variant, "push"),
                                    gml_json(user->scope.entry, "push")};
    dispatch.push = gml_fill_block(user, &shader->push, sources, "push", &dispatch.addresses);
    gml_dispatch(user->c, &dispatch);
}

static void swap_buffers(gml_user_case *user, const cJSON *pair) {
    gml_user_buffer *a = gml_user_buffer_named(user, pair->child->valuestring);
    gml_user_buffer *b = gml_user_buffer_named(user, pair->child->next->valuestring);
    if (!a || !b)
        return;
    if (a->layout.part_count != b->layout.part_count ||
        memcmp(a->shape.extent, b->shape.extent, sizeof a->shape.extent) != 0 || a->shape.format != b->shape.format)
        gml_user_reject(user, "'%s' and '%s' are too unlike to swap", a->name, b->name);
    for (uint32_t part = 0; part < a->layout.part_count && !gml_user_stopped(user); part++) {
        gml_slot slot = a->parts[part];
        a->parts[part] = b->parts[part];
        b->parts[part] = slot;
        user->c->resources[slot.id - 1].overwritten = user->c->resources[a->parts[part].id - 1].overwritten = true;
    }
}

static void add_clear(gml_user_case *user, const cJSON *pass) {
    gml_slot slot = gml_user_one_buffer(user, gml_json_text(pass, "clear"));
    uint64_t word = gml_user_whole(user, gml_json(pass, "value"), "value", 0, 0, UINT32_MAX);
    if (gml_user_stopped(user))
        return;
    user->c->resources[slot.id - 1].overwritten = true;
    gml_fill(user->c, slot, (uint32_t)word);
}

static void add_pass(gml_user_case *user, const cJSON *pass) {
    const cJSON *swap = gml_user_setting(user, pass, "swap");
    const gml_params axes = user->c->point->axes;
    uint64_t repeats = gml_user_whole(user, gml_user_setting(user, pass, "repeat"), "repeat", 1, 0, MAX_STEPS);
    gml_param *scope = gml_arena_allocate(&user->c->arena, axes.count + 1, sizeof *scope);
    memcpy(scope, axes.items, axes.count * sizeof *scope);
    user->scope.axes = (gml_params){scope, axes.count + 1};
    gml_stage(user->c, gml_json_text(pass, "name"));
    for (uint64_t index = 0; index < repeats && !gml_user_stopped(user); index++) {
        scope[axes.count] = (gml_param){"repeat_index", {.number = (double)index}};
        (gml_json(pass, "clear") ? add_clear : add_dispatch)(user, pass);
        if (swap)
            swap_buffers(user, swap);
        if (user->c->step_count > MAX_STEPS)
            gml_user_reject(user, "the passes are past the limit of %d steps", MAX_STEPS);
    }
    user->scope.axes = axes;
}

void gml_describe_passes(gml_user_case *user) {
    const cJSON *passes = gml_user_setting(user, NULL, "passes");
    size_t index = 0;
    GML_EACH (pass, passes) {
        user->place = gml_arena_format(&user->c->arena, "passes[%zu]", index++);
        add_pass(user, pass);
    }
    user->place = NULL;
    if (!passes)
        add_pass(user, NULL);
}
