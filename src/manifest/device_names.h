/* What an expression can ask of the device, as in device.subgroup_size and device.has_float16. */
#pragma once

#include "case/device.h"

/* `name` is what follows "device.". */
bool gml_device_name_find(const char *name, size_t *index, gml_error *error);
double gml_device_name_value(const gml_device *device, size_t index);
