#include "manifest/device_names.h"

#include "base/numbers.h"

#include <string.h>

/* X(name, its value for the device `d`) */
#define LIMITS(X)                                                                                                      \
    X(subgroup_size, d->subgroup_size)                                                                                 \
    X(min_subgroup_size, d->min_subgroup_size ? d->min_subgroup_size : d->subgroup_size)                               \
    X(max_subgroup_size, d->max_subgroup_size ? d->max_subgroup_size : d->subgroup_size)                               \
    X(max_workgroup_threads, d->max_workgroup_threads)                                                                 \
    X(max_workgroup_x, d->max_workgroup[0])                                                                            \
    X(max_workgroup_y, d->max_workgroup[1])                                                                            \
    X(max_workgroup_z, d->max_workgroup[2])                                                                            \
    X(max_grid_x, d->max_grid[0])                                                                                      \
    X(max_grid_y, d->max_grid[1])                                                                                      \
    X(max_grid_z, d->max_grid[2])                                                                                      \
    X(max_shared_bytes, d->max_shared_bytes)                                                                           \
    X(max_push_bytes, d->max_push_bytes)                                                                               \
    X(max_uniform_bytes, d->max_uniform_bytes)                                                                         \
    X(max_buffer_bytes, d->max_buffer_bytes)                                                                           \
    X(max_image_2d, d->max_image_2d)                                                                                   \
    X(max_image_3d, d->max_image_3d)

#define NAME(name, value) #name,
#define VALUE(name, value) (double)(value),

static const char *const limit_names[] = {LIMITS(NAME)};

bool gml_device_name_find(const char *name, size_t *index, gml_error *error) {
    gml_nearest nearest = {.typed = name};
    for (*index = 0; *index < GML_COUNT(limit_names); ++*index) {
        if (gml_same_letters(name, limit_names[*index]))
            return true;
        gml_nearest_offer(&nearest, limit_names[*index]);
    }
    for (gml_feature feature = 0; feature < GML_FEATURE_COUNT; feature++, ++*index)
        if (gml_same_letters(name, gml_label_format("has_%s", gml_feature_name(feature)).text))
            return true;
    return GML_FAIL(error, "the device has no limit or feature '%s'%s", name, gml_nearest_hint(&nearest).text);
}

double gml_device_name_value(const gml_device *device, size_t index) {
    const gml_device *d = device;
    const double limits[] = {LIMITS(VALUE)};
    const size_t count = GML_COUNT(limits);
    return index < count ? limits[index] : device->has[index - count];
}
