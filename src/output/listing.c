#include "output/listing.h"

#include "output/entry.h"
#include "output/grid.h"
#include "output/json.h"
#include "output/output.h"

#include <stdio.h>

void gml_print_experiments(const gml_manifest *manifest, const bool *chosen) {
    gml_grid grid = {.rows = manifest->count};
    static const char *const headings[] = {"id", "track", "title", "enabled"};
    for (size_t i = 0; i < GML_COUNT(headings); i++)
        gml_grid_column_named(&grid, headings[i], true);
    for (size_t row = 0; row < manifest->count; row++) {
        const gml_experiment *experiment = &manifest->experiments[row];
        const char *cells[] = {experiment->id, experiment->track, experiment->title, experiment->enabled ? "" : "no"};
        for (size_t i = 0; i < GML_COUNT(headings) && chosen[row]; i++)
            gml_grid_set(&grid, row, headings[i], cells[i]);
    }
    gml_grid_print(&grid);
}

cJSON *gml_experiments_json(const gml_manifest *manifest, const bool *chosen) {
    cJSON *root = cJSON_CreateObject();
    cJSON *experiments = cJSON_AddArrayToObject(root, "experiments");
    cJSON *resolved = cJSON_AddArrayToObject(root, "resolved");
    for (size_t i = 0; i < manifest->count; i++)
        if (chosen[i]) {
            cJSON_AddItemToArray(experiments, gml_entry_json(&manifest->experiments[i]));
            cJSON_AddItemToArray(resolved, gml_resolved_with_axes_json(&manifest->experiments[i]));
        }
    return root;
}

static void print_fact(const char *name, const char *value) { printf("  %-24s%s\n", name, value); }

static void print_count(const char *name, uint32_t count) {
    print_fact(name, count ? gml_label_format("%u", count).text : "unknown");
}

static void print_size(const char *name, uint64_t bytes) { print_fact(name, gml_format_size(bytes).text); }

static gml_label triple(const uint32_t value[3]) {
    return gml_label_format("%u x %u x %u", value[0], value[1], value[2]);
}

static void print_limits(const gml_device *device) {
    gml_label range = device->min_subgroup_size
                          ? gml_label_format("%u to %u", device->min_subgroup_size, device->max_subgroup_size)
                          : (gml_label){"unknown"};
    print_fact("subgroup size", gml_label_format("%u (range: %s)", device->subgroup_size, range.text).text);
    print_size("shared memory", device->max_shared_bytes);
    print_size("uniform range", device->max_uniform_bytes);
    print_size("storage range", device->max_buffer_bytes);
    print_count("push constant bytes", device->max_push_bytes);
    print_fact("workgroup limit", gml_label_format("%u threads within %s", device->max_workgroup_threads,
                                                   triple(device->max_workgroup).text)
                                      .text);
    print_fact("grid limit", triple(device->max_grid).text);
    print_fact("timer",
               device->timestamp_bits
                   ? gml_label_format("%u bits, %g ns a tick", device->timestamp_bits, device->timestamp_period_ns).text
                   : "no timestamps; the host's clock is used");
    print_count("compute units", device->compute_units);
    print_count("subgroups a unit", device->subgroups_per_unit);
    print_count("cores", device->cores);
    print_count("registers a unit", device->registers_per_unit);
    print_count("clock (MHz)", device->clock_mhz);
}

void gml_print_device(const gml_device *device, size_t index, bool is_default) {
    printf("%sDevice %zu: %s%s\n", index ? "\n" : "", index, device->name, is_default ? " (default)" : "");
    print_fact("type", gml_device_type_name(device->type));
    if (device->type == GML_CPU)
        print_fact("", GML_CPU_DEVICE_NOTE);
    print_fact("vendor and device id", gml_label_format("0x%04x 0x%04x", device->vendor_id, device->device_id).text);
    print_fact("driver", device->driver.text);
    print_fact("Vulkan", device->api_version.text);
    for (uint32_t i = 0; i < device->heap_count; i++)
        print_fact(gml_label_format("memory heap %u", i).text,
                   gml_label_format("%s, %s", gml_format_size(device->heaps[i].bytes).text,
                                    device->heaps[i].device_local ? "device-local" : "host")
                       .text);
    print_size("memory budget", device->budget_bytes[GML_DEVICE_LOCAL]);
    print_limits(device);
    for (gml_queue queue = GML_QUEUE_SECOND; queue < GML_QUEUE_COUNT; queue++)
        print_fact(gml_label_format("%s queue", gml_queue_name(queue)).text, device->has_queue[queue] ? "yes" : "no");
    for (gml_feature feature = 0; feature < GML_FEATURE_COUNT; feature++)
        if (!device->has[feature])
            print_fact("lacks", gml_feature_words(feature));
}

cJSON *gml_listed_device_json(const gml_device *device, size_t index, bool is_default) {
    cJSON *object = gml_device_json(device);
    gml_json_add_count(object, "index", index);
    cJSON_AddBoolToObject(object, "default", is_default);
    return object;
}
