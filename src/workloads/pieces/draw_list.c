#include "workloads/pieces/draw_list.h"

#include "base/os.h"
#include "base/parallel.h"
#include "workloads/pieces/shares.h"

#include <stdlib.h>
#include <string.h>

#define HIDDEN 0x8000 /* beside an object's mesh */
#define SHARES 32
#define ROW_GAP 16 /* tallies, so that no two threads count in one cache line */

/* An indexed draw, as a renderer reads it from an indirect buffer. */
typedef struct draw {
    uint32_t index_count, instance_count, first_index, vertex_offset, first_instance;
} draw;

static void judge_objects(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_draw_scene *scene = in->args;
    for (size_t i = 0; i < count; i++) {
        gml_object object = gml_world_object(&scene->world, (uint32_t)(first + i));
        uint32_t mesh = (object.shape >> 16) * scene->meshes >> 16;
        ((uint16_t *)out)[i] = (uint16_t)(gml_frustum_sees(&scene->frustum, object) ? mesh : mesh | HIDDEN);
    }
}

static const gml_array *verdicts(gml_case *c, const gml_draw_scene *scene) {
    return gml_recipe(c,
                      &(gml_array_desc){scene->world.count, GML_U16, .make = judge_objects, .args = GML_BYTES(*scene)});
}

typedef struct tally {
    uint32_t objects, visible;
} tally;

typedef struct counting {
    const gml_ingredients *in;
    size_t pitch;
    tally *tallies; /* a row of meshes for each share of the objects */
} counting;

static void count_shares(void *context, size_t first, size_t count) {
    const counting *job = context;
    const uint16_t *objects = job->in->from[0];
    for (size_t share = first; share < first + count; share++) {
        tally *row = memset(job->tallies + share * job->pitch, 0, job->pitch * sizeof *row);
        size_t end = gml_share_start(share + 1, SHARES, job->in->from_count[0]);
        for (size_t i = gml_share_start(share, SHARES, job->in->from_count[0]); i < end; i++) {
            row[objects[i] & ~HIDDEN].objects++;
            row[objects[i] & ~HIDDEN].visible += !(objects[i] & HIDDEN);
        }
    }
}

static void make_tallies(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    gml_parallel_for(SHARES, 1, count_shares, &(counting){in, count / SHARES, out});
}

/* The arguments say whether to count the visible instances, or to leave the draws empty. */
static void make_draws(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    bool filled = *(const uint32_t *)in->args;
    draw *draws = memset(out, 0, count * sizeof(draw));
    for (size_t share = 0; share < SHARES; share++) {
        const tally *row = (const tally *)in->from[0] + share * (count + ROW_GAP);
        for (size_t mesh = 0; mesh < count; mesh++) {
            draws[mesh].first_instance += row[mesh].objects;
            draws[mesh].instance_count += filled ? row[mesh].visible : 0;
        }
    }
    draw next = {0};
    for (uint32_t mesh = 0; mesh < count; mesh++) {
        uint32_t room = draws[mesh].first_instance;
        next.index_count = 3 * (12 + gml_mix(mesh) % 2000);
        next.instance_count = draws[mesh].instance_count;
        draws[mesh] = next;
        next.first_index += next.index_count;
        next.vertex_offset += next.index_count / 6 + 2;
        next.first_instance += room;
    }
}

static const gml_array *draws_of(gml_case *c, const gml_draw_scene *scene, uint32_t filled) {
    const gml_array *tallies =
        gml_recipe(c, &(gml_array_desc){(size_t)SHARES * (scene->meshes + ROW_GAP), .width = 2, .make = make_tallies,
                                        .whole = true, .from = {verdicts(c, scene)}});
    return gml_recipe(c, &(gml_array_desc){scene->meshes, .width = sizeof(draw) / 4, .make = make_draws, .whole = true,
                                           .args = GML_BYTES(filled), .from = {tallies}});
}

const gml_array *gml_draw_templates(gml_case *c, const gml_draw_scene *scene) { return draws_of(c, scene, false); }

typedef struct judging {
    const draw *draws;
    const uint32_t *instances;
    const uint16_t *objects;
    size_t object_count, meshes;
    uint8_t *drawn; /* for each object, so only its own mesh's thread touches it */
} judging;

/* With the right count, distinct visible objects of the mesh must be all of them. */
static bool instances_are_right(const void *context, size_t mesh) {
    const judging *job = context;
    const draw *d = &job->draws[mesh];
    size_t end = mesh + 1 < job->meshes ? d[1].first_instance : job->object_count;
    bool right = true;
    for (size_t i = d->first_instance; i < end && right; i++) {
        uint32_t object = job->instances[i];
        if (i - d->first_instance >= d->instance_count)
            right = object == GML_POISON;
        else
            right = object < job->object_count && job->objects[object] == mesh && job->drawn[object]++ == 0;
    }
    return right;
}

static bool draws_are_right(const gml_inspection *inspection) {
    bool packed = *(const uint32_t *)inspection->in.args;
    judging job = {inspection->slots[0], inspection->slots[1], inspection->in.from[0], inspection->in.from_count[0],
                   inspection->in.from_count[1]};
    uint32_t total = 0;
    for (size_t mesh = 0; mesh < job.meshes; mesh++) {
        draw want = ((const draw *)inspection->in.from[1])[mesh];
        const draw *got = &job.draws[mesh];
        want.first_instance = packed ? total : want.first_instance;
        total += want.instance_count;
        if (memcmp(&want, got, sizeof want) != 0)
            return GML_FAIL(inspection->error,
                            "draw %zu has %u indices and %u instances from %u, expected %u and %u from %u", mesh,
                            got->index_count, got->instance_count, got->first_instance, want.index_count,
                            want.instance_count, want.first_instance);
    }
    job.drawn = gml_os_allocate_large(job.object_count);
    if (!job.drawn)
        return GML_UNSUPPORTED(inspection->error, "the host has no memory to check the instances");
    memset(job.drawn, 0, job.object_count);
    size_t mesh = gml_first_failure(job.meshes, instances_are_right, &job);
    free(job.drawn);
    return mesh == job.meshes ||
           GML_FAIL(inspection->error, "the instances of draw %zu are not its mesh's visible objects", mesh);
}

void gml_check_draws(gml_case *c, const gml_draw_scene *scene, gml_slot draws, gml_slot instances, bool packed) {
    const uint32_t args = packed;
    gml_inspect(c, &(gml_inspect_desc){draws_are_right,
                                       GML_CHECK_EXACT,
                                       {draws, instances},
                                       GML_BYTES(args),
                                       {verdicts(c, scene), draws_of(c, scene, true)}});
}
