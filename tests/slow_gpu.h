/* A slow GPU under a watchdog, with GML_SABOTAGE=slow_gpu. Its timestamps charge GML_GROUP_MS for each workgroup of a
   measured case, and at least that much real time passes. Each submission that holds such work is logged as
   "submission: GROUPS groups", and one of over 2 s loses the device.
   It is also strict: a submission whose first stamp follows no barrier, or that ends without a barrier to the host,
   loses the device too. */
#pragma once

void install_slow_gpu(void);
/* The dispatch that is recorded next belongs to a measured case. */
void slow_down_next_dispatch(void);
