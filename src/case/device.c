#include "case/device.h"

#include "base/numbers.h"

#define FEATURE_ROW(name, words) {#name, words},
static const char *const features[][2] = {GML_FEATURES(FEATURE_ROW)};

const char *gml_feature_name(gml_feature feature) { return features[feature][0]; }

const char *gml_feature_words(gml_feature feature) { return features[feature][1]; }

const char *gml_device_type_name(gml_device_type type) {
    static const char *const names[] = {"discrete", "integrated", "virtual", "other", "cpu"};
    return names[type];
}

const char *gml_placement_name(gml_placement placement) {
    static const char *const names[] = {"device_local", "device_local_host_visible", "host_coherent", "host_cached"};
    return names[placement];
}

const char *gml_queue_name(gml_queue queue) {
    static const char *const names[] = {"main", "second compute", "transfer", "compute", "graphics"};
    return names[queue];
}

uint64_t gml_device_comfortable_size(const gml_device *device) {
    const uint64_t buffers = 7; /* a sort of pairs holds six, and the engine has its own */
    return gml_floor_pow2(GML_MIN(device->max_buffer_bytes, device->budget_bytes[GML_DEVICE_LOCAL] / buffers));
}

uint64_t gml_device_usable_bytes(const gml_device *device) { return device->budget_bytes[GML_DEVICE_LOCAL] / 4 * 3; }

gml_placement gml_device_host_memory(const gml_device *device) {
    return device->budget_bytes[GML_HOST_CACHED] ? GML_HOST_CACHED : GML_HOST_COHERENT;
}

/* Windows allows 2 s, and Adreno 0.5 s. */
double gml_device_safe_submission_ns(const gml_device *device) {
    const uint32_t qualcomm = 0x5143;
    if (device->type == GML_CPU)
        return 0;
    return (device->vendor_id == qualcomm ? 250 : 1000) * GML_MS;
}

uint32_t gml_device_default_workgroup(const gml_device *device) {
    return (uint32_t)gml_floor_pow2(GML_MIN(256, device->max_workgroup_threads));
}

uint32_t gml_device_sure_lanes(const gml_device *device) {
    return device->has[GML_FEATURE_FIXED_SUBGROUPS] ? device->subgroup_size : GML_MIN(4, device->subgroup_size);
}
