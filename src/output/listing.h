/* What --list and --device-info print. */
#pragma once

#include "case/device.h"
#include "manifest/manifest.h"

void gml_print_experiments(const gml_manifest *manifest, const bool *chosen);
void gml_print_device(const gml_device *device, size_t index, bool is_default);
