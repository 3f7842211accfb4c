/* From objects to indirect draws: cull, compact, bucket by mesh, write the commands. `pipeline` says how. */
#include "primitives/primitives.h"
#include "workloads/pieces/draw_list.h"
#include "workloads/pieces/indirect.h"
#include "workloads/workloads.h"

#define PER_THREAD 8
#define LIST_HEADER 256 /* bytes, with the list's length first; the rest keeps the list bindable */

typedef enum pipeline { READBACK, INDIRECT, WORST_CASE, FUSED, FUSED_APPEND } pipeline;

typedef struct frame {
    gml_draw_scene scene;
    gml_slot objects, templates, draws, instances;
} frame;

typedef struct resizing {
    uint32_t most;
    gml_step_id steps[2];
} resizing;

static void size_from_count(const gml_host_call *call) {
    const resizing *later = call->args;
    uint32_t visible = GML_MIN(*(const uint32_t *)call->slots[0], later->most);
    for (size_t i = 0; i < GML_COUNT(later->steps); i++)
        gml_resize(call->c, later->steps[i], gml_ceil_div(visible, PER_THREAD));
}

static gml_dispatch_desc pass(const frame *f, const char *shader, uint64_t threads) {
    return (gml_dispatch_desc){shader,
                               {f->objects, f->draws, f->instances},
                               .threads = {threads},
                               .push = {&f->scene, sizeof f->scene.frustum + sizeof f->scene.world.count},
                               .macros = {{"FUSED", 0},
                                          {"COUNT_ONLY", 0},
                                          {"MESHES", f->scene.meshes},
                                          {"PER_THREAD", PER_THREAD},
                                          {"LIST_HEADER_WORDS", LIST_HEADER / 4}},
                               .only_these_macros = true};
}

static gml_slot append_visible_list(gml_case *c, const frame *f) {
    uint32_t count = f->scene.world.count;
    gml_slot list = gml_scratch(c, LIST_HEADER + 4ULL * count);
    gml_dispatch_desc cull = pass(f, "draws/cull.comp", count);
    cull.slots[1] = gml_scratch(c, 4ULL * count);
    cull.slots[2] = (gml_slot){0};
    gml_stage(c, "cull");
    gml_dispatch(c, &cull);
    gml_stage(c, "compact");
    gml_append_compact(c, &(gml_compact_desc){cull.slots[1], gml_slice(list, LIST_HEADER, 4ULL * count),
                                              gml_slice(list, 0, 4), count, .below = count});
    return list;
}

/* Without `firsts`, the draws start where their templates do. */
static void append_commands(gml_case *c, const frame *f, gml_slot firsts) {
    gml_dispatch_desc write = pass(f, "draws/commands.comp", f->scene.meshes);
    write.slots[0] = f->templates;
    write.slots[2] = firsts;
    write.macros[0].value = !firsts.id;
    gml_dispatch(c, &write);
}

static void append_staged(gml_case *c, const frame *f, pipeline how) {
    uint32_t count = f->scene.world.count;
    gml_dispatch_desc scatter = pass(f, "draws/bucket.comp", how == WORST_CASE ? gml_ceil_div(count, PER_THREAD) : 0);
    scatter.slots[3] = append_visible_list(c, f);
    gml_slot length = gml_slice(scatter.slots[3], 0, 4);
    gml_step_id host = 0;
    gml_stage(c, "size the rest");
    if (how == INDIRECT)
        scatter.indirect = gml_append_dispatch_size(c, length, gml_device_default_workgroup(c->device) * PER_THREAD);
    if (how == READBACK) {
        gml_slot copy = gml_resource(c, &(gml_resource_desc){.bytes = 4, .placement = GML_HOST_COHERENT});
        gml_copy(c, length, copy);
        host = gml_host(c, &(gml_host_desc){size_from_count, {copy}});
        scatter.resized_by_host = true;
    }

    gml_slot counts = gml_scratch(c, 4ULL * f->scene.meshes);
    gml_dispatch_desc tally = scatter;
    tally.slots[1] = counts;
    tally.slots[2] = (gml_slot){0};
    tally.macros[1].value = 1;
    gml_stage(c, "count by mesh");
    gml_append_clear(c, counts);
    resizing later = {count, {gml_dispatch(c, &tally)}};

    gml_slot firsts = gml_scratch(c, counts.bytes);
    gml_stage(c, "commands");
    gml_append_scan(c, counts, firsts, f->scene.meshes);
    append_commands(c, f, firsts);

    gml_stage(c, "bucket");
    later.steps[1] = gml_dispatch(c, &scatter);
    if (host) /* only now are the ids of the steps that it resizes known */
        c->steps[host - 1].host.args = (gml_bytes){gml_arena_copy(&c->arena, &later, sizeof later), sizeof later};
}

static void append_fused(gml_case *c, const frame *f, pipeline how) {
    uint32_t count = f->scene.world.count;
    gml_dispatch_desc all = how == FUSED ? pass(f, "draws/bucket.comp", gml_ceil_div(count, PER_THREAD))
                                         : pass(f, "draws/append.comp", count);
    all.macros[0].value = 1;
    gml_stage(c, "commands");
    append_commands(c, f, (gml_slot){0});
    gml_stage(c, "cull and bucket");
    gml_dispatch(c, &all);
}

void gml_workload_draws(gml_case *c) {
    const gml_world world = gml_world_for(c);
    pipeline how = GML_CHOICE(c, "pipeline", "readback", "indirect", "worst_case", "fused", "fused_append");
    frame f = {{gml_world_view(c, world), world, gml_param_in(c, "meshes", 1, 1U << 14)}};
    const gml_array *templates = gml_draw_templates(c, &f.scene);
    f.objects = gml_input(c, gml_world_objects(c, world));
    f.templates = gml_input(c, templates);
    f.draws = gml_scratch(c, gml_array_bytes(templates));
    f.instances = gml_scratch(c, 4ULL * world.count);
    (how < FUSED ? append_staged : append_fused)(c, &f, how);
    /* `common` is the best clock that can span a readback, so that all pipelines share it. */
    enum { DEVICE, HOST, COMMON };
    uint32_t clock = GML_CHOICE(c, "clock", "device", "host", "common");
    if (clock == HOST || (clock == COMMON && !c->device->has_common_clock))
        gml_use_host_clock(c);
    else if (how == READBACK && !c->device->has_common_clock)
        gml_skip(c, "the device's clock cannot time a readback");
    gml_check_draws(c, &f.scene, f.draws, f.instances, how < FUSED);
    gml_work(c, &(gml_work_desc){.items = world.count, .ceiling = GML_CEILING_NONE});
}
