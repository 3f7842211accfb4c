/* Faults of the driver, made by wrapping the Vulkan functions that volk has loaded. GML_SABOTAGE lists them:
     stamps_36_bits      timestamps have 36 bits, and wrap inside each submission's first interval
     stamps_zero         they are all zero
     stamps_wrong_unit   they count 42 times too slowly
     stamps_deferred     they all land at the end of their command buffer
     stamps_end_encoder  all but the first do, as if the dispatches shared one Metal encoder
                         These four set in after GML_GOOD_STAMPS readings of stamps.
     non_coherent        the host and the device see each other's writes only through a flush or an invalidation
     log_places          each buffer's place in its allocation is logged
     executes_nothing    submissions end at once, with nothing done, as behind a no-op shim
     fail_allocation     the GML_NTH allocation fails
     fail_submission     the GML_NTH submission fails
     lose_device         the GML_NTH wait finds the device lost, as does all that follows
     lose_by_axis        a case whose axis LOSE is 1 loses the device, until another is opened
     hang                the GML_NTH wait times out, as do all that follow, and tearing the device down would never end
 */
#pragma once

#include "case/device.h"

/* Keeps the function in the file's `real`. */
#define WRAP(function, kept, wrapper) (real.kept = (function), (function) = (wrapper))

bool sabotage_wanted(const char *fault);
void lose_the_device(void);
void install_driver_faults(gml_device *device);
