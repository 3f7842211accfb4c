#include "output/json.h"
#include "output/output.h"

cJSON *gml_device_json(const gml_device *facts) {
    cJSON *device = cJSON_CreateObject();
    cJSON_AddStringToObject(device, "name", facts->name);
    cJSON_AddStringToObject(device, "type", gml_device_type_name(facts->type));
    gml_json_add_count(device, "vendor_id", facts->vendor_id);
    gml_json_add_count(device, "device_id", facts->device_id);
    cJSON_AddStringToObject(device, "api_version", facts->api_version.text);
    cJSON_AddStringToObject(device, "driver", facts->driver.text);
    gml_json_add_count(device, "subgroup_size", facts->subgroup_size);
    if (facts->lanes_were_counted && facts->has[GML_FEATURE_FIXED_SUBGROUPS])
        cJSON_AddTrueToObject(device, "subgroup_size_was_measured");
    gml_json_add(device, "compute_units", gml_positive_or_null(facts->compute_units));
    if (facts->type == GML_CPU)
        cJSON_AddStringToObject(device, "note", GML_CPU_DEVICE_NOTE);
    return device;
}
