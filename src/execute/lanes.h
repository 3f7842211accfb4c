/* Finds the size of a device's subgroups where it cannot be pinned, as under MoltenVK. */
#pragma once

#include "gpu/gpu.h"

/* If a light and a heavy kernel both run in full subgroups of one size, the device's facts get that size and
   GML_FEATURE_FIXED_SUBGROUPS. Else they stay as they are. Call it before the device is opened for anything else. */
void gml_measure_subgroup_size(gml_vulkan *vulkan, size_t index, const char *builtin_shader_dir);
