#include "run/last_cache.h"

#include "base/os.h"

#include <string.h>

static uint64_t key_of(const gml_device *device) {
    const uint64_t key = gml_hash(GML_HASH(GML_HASH_START, "last cache"), device->name, strlen(device->name));
    return gml_hash(key, device->driver.text, strlen(device->driver.text));
}

uint64_t gml_recall_last_cache(const gml_device *device) {
    return gml_floor_pow2(gml_shape_cache_find(&(gml_shape_cache){0}, key_of(device)));
}

uint64_t gml_measure_last_cache(gml_runner *runner) {
    const gml_ceilings *ceilings = &runner->conditions.ceilings;
    if (gml_keep_alive_is_loading(runner->context->keep_alive))
        gml_verify_ceilings(&runner->verifier);
    bool was_climbing = true; /* then memory seems slow, and the cache large */
    for (int retakes = 0; was_climbing && retakes <= GML_GUARD_RETAKES; retakes++) {
        if (!gml_runner_calibrate(runner))
            return 0;
        was_climbing = gml_runner_has_outrun(runner, ceilings->fastest_clocks_then);
    }
    if (runner->desc.guard_clock && !was_climbing && !ceilings->clock_unsteady &&
        !gml_os_another_is_present(runner->presence))
        gml_shape_cache_add(&runner->shapes,
                            (gml_cached_shape){key_of(runner->conditions.device), ceilings->last_cache_bytes});
    return ceilings->last_cache_bytes;
}
