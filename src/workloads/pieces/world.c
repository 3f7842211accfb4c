#include "workloads/pieces/world.h"

#include <math.h>

#define HALF_SIDE 16384
#define SHUFFLE_STEP 2654435761ULL /* a prime above any count, so stepping by it visits every object once */

gml_world gml_world_for(gml_case *c) {
    return (gml_world){gml_count(c, sizeof(gml_object)), gml_seed(c, 0), GML_CHOICE(c, "order", "spatial", "shuffled")};
}

static uint32_t even_bits(uint32_t code) {
    code &= 0x55555555;
    code = (code | code >> 1) & 0x33333333;
    code = (code | code >> 2) & 0x0f0f0f0f;
    code = (code | code >> 4) & 0x00ff00ff;
    return (code | code >> 8) & 0xffff;
}

static uint32_t ridge(uint32_t at, uint32_t period) { return GML_MIN(at % period, period - at % period); }

gml_object gml_world_object(const gml_world *world, uint32_t index) {
    uint32_t id = world->shuffled ? (uint32_t)(index * SHUFFLE_STEP % world->count) : index;
    uint32_t jitter = gml_random_bits(world->seed, id);
    uint32_t looks = gml_mix(jitter + 1);
    /* Each object gets a random place in its own stretch of the curve. */
    uint32_t code = (uint32_t)((((uint64_t)id << 32) + jitter) / world->count);
    uint32_t x = even_bits(code) / 2;
    uint32_t z = even_bits(code >> 1) / 2;
    uint32_t ground = (ridge(x + z / 2, 8192) + ridge(z, 4096)) / 16;
    uint32_t rank = looks >> 16;
    uint32_t radius = 2 + (looks & 7) * (looks >> 3 & 7);
    return (gml_object){{(float)x - HALF_SIDE, (float)(ground + (looks >> 6 & 63)), (float)z - HALF_SIDE},
                        (rank * rank & 0xffff0000) | radius};
}

static void make_objects(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((gml_object *)out)[i] = gml_world_object(in->args, (uint32_t)(first + i));
}

const gml_array *gml_world_objects(gml_case *c, gml_world world) {
    return gml_recipe(c, &(gml_array_desc){world.count, .width = 4, .make = make_objects, .args = GML_BYTES(world)});
}

bool gml_frustum_sees(const gml_frustum *frustum, gml_object object) {
    bool seen = true;
    for (size_t i = 0; i < 6; i++) {
        const float *plane = frustum->planes[i];
        seen &= plane[0] * object.centre[0] + plane[1] * object.centre[1] + plane[2] * object.centre[2] + plane[3] >=
                -gml_object_radius(object);
    }
    return seen;
}

/* A camera 90 by 60 degrees wide that looks down a little, at the middle of the world from `reach` away, and sees
   as far beyond it. */
static gml_frustum camera_at(double yaw, double reach) {
    static const double normals[6][3] = {/* right, up, forward */
                                         {0, 0, 1},          {0, 0, -1},      {0.707, 0, 0.707},
                                         {-0.707, 0, 0.707}, {0, 0.866, 0.5}, {0, -0.866, 0.5}};
    const double pitch = 0.2;
    const double eye[3] = {-reach * sin(yaw), 600, -reach * cos(yaw)};
    gml_frustum frustum;
    for (size_t i = 0; i < 6; i++) {
        const double *n = normals[i];
        double ahead = n[1] * sin(pitch) + n[2] * cos(pitch);
        const double turned[3] = {n[0] * cos(yaw) + ahead * sin(yaw), n[1] * cos(pitch) - n[2] * sin(pitch),
                                  ahead * cos(yaw) - n[0] * sin(yaw)};
        double offset = i == 1 ? 2 * reach : 0;
        for (size_t axis = 0; axis < 3; axis++) {
            frustum.planes[i][axis] = (float)(round(128 * turned[axis]) / 128);
            offset -= frustum.planes[i][axis] * eye[axis];
        }
        frustum.planes[i][3] = (float)round(i == 0 ? offset - 16 : offset);
    }
    return frustum;
}

gml_frustum gml_world_view(gml_case *c, gml_world world) {
    gml_object sample[2000];
    const gml_world sparse = {GML_COUNT(sample), world.seed};
    for (uint32_t i = 0; i < sparse.count; i++)
        sample[i] = gml_world_object(&sparse, i);
    uint32_t wanted = gml_param_in(c, "visible_percent", 1, 100) * sparse.count / 100;
    double yaw = 0.3 + (world.seed & 0xff) / 256.0; /* never along an axis, which would flatter boxes */
    uint32_t reach = 0;
    for (uint32_t step = 2 * HALF_SIDE; step >= 8; step /= 2) {
        const gml_frustum trial = camera_at(yaw, reach + step);
        uint32_t seen = 0;
        for (uint32_t i = 0; i < sparse.count; i++)
            seen += gml_frustum_sees(&trial, sample[i]);
        reach += seen < wanted ? step : 0;
    }
    return camera_at(yaw, reach + 8);
}
