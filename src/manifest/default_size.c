#include "manifest/default_size.h"

#include "base/numbers.h"
#include "manifest/axis.h"
#include "manifest/json_file.h"

#define DEFAULT_SIZE (256 * GML_MIB)
#define DEFAULT_QUICK_SIZE 1000036 /* 250009 words, so every tile size leaves a partial tile */

/* The built-in sizes suit a last cache that is measured as this. Those from twice that up are meant to outgrow it. */
#define USUAL_CACHE (64 * GML_MIB)
#define SMALLEST_CACHE (USUAL_CACHE / 8)
#define LARGEST_CACHE (USUAL_CACHE * 4)

bool gml_experiment_size(const cJSON *entry, bool quick, uint64_t *size, gml_error *error) {
    const cJSON *source = gml_json(entry, quick ? "quick_size" : "size");
    *size = quick ? DEFAULT_QUICK_SIZE : DEFAULT_SIZE;
    return !source || gml_read_size(source, size, error) || GML_FAIL(error, "%s: %s", source->string, error->text);
}

bool gml_least_size(const cJSON *entry, uint64_t *size, gml_error *error) {
    const cJSON *source = gml_json(entry, "least_size");
    *size = 0;
    return !source || gml_read_size(source, size, error) || GML_FAIL(error, "least_size: %s", error->text);
}

/* Most of a card's own memory. Two sizes to a doubling, so that a budget which wavers gives the same one. */
static uint64_t most_of_the_memory(const gml_device *device) {
    const uint64_t usable = gml_device_usable_bytes(device);
    const uint64_t power = gml_floor_pow2(usable);
    return usable >= power / 2 * 3 ? power / 2 * 3 : power;
}

/* An integrated GPU is slow and its cache small, so smaller sizes show the same effects in far less time. */
static uint64_t scaled_to_the_cache(uint64_t size, gml_plan_limits limits) {
    const bool is_integrated = limits.device->type == GML_INTEGRATED;
    const uint64_t cache = GML_MIN(GML_MAX(limits.last_cache_bytes, is_integrated ? SMALLEST_CACHE : USUAL_CACHE),
                                   size >= 2 * USUAL_CACHE ? LARGEST_CACHE : USUAL_CACHE);
    const uint64_t scaled = gml_ceil_div(size * (cache / SMALLEST_CACHE), USUAL_CACHE / SMALLEST_CACHE);
    /* Some workloads have a buffer of twice the size, which must still fit a binding. */
    const uint64_t most = GML_MAX(size, 4 * LARGEST_CACHE);
    return GML_MIN(scaled, is_integrated ? GML_MIN(most, 8 * cache) : most);
}

uint64_t gml_default_size(const gml_experiment *experiment, bool quick, gml_plan_limits limits) {
    const gml_device *device = limits.device;
    uint64_t size = 0;
    uint64_t least = 0;
    gml_error checked_on_loading;
    gml_least_size(experiment->entry, &least, &checked_on_loading);
    gml_experiment_size(experiment->entry, quick || limits.is_cpu, &size, &checked_on_loading);
    if (device && !quick && !limits.is_cpu && !experiment->is_custom) {
        if (!cJSON_IsTrue(gml_json(experiment->entry, "fills_memory")))
            size = GML_MAX(scaled_to_the_cache(size, limits), GML_MIN(least, size));
        else if (device->type == GML_DISCRETE && device->has[GML_FEATURE_BUFFER_ADDRESS])
            return GML_MIN(size, most_of_the_memory(device));
    }
    return GML_MIN(size, limits.largest_default_size);
}

bool gml_plan_depends_on_the_cache(const gml_plan *plan, const gml_request *request, gml_plan_limits limits) {
    gml_plan_limits larger = limits;
    larger.last_cache_bytes = LARGEST_CACHE;
    for (size_t i = 0; i < plan->experiment_count && !request->size_bytes; i++) {
        const gml_experiment *experiment = plan->experiments[i].experiment;
        if (gml_default_size(experiment, request->quick, limits) !=
            gml_default_size(experiment, request->quick, larger))
            return true;
    }
    return false;
}
