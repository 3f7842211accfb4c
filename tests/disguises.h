/* Other machines, made by changing what the driver says about lavapipe. GML_SABOTAGE lists them:
     portability      like MoltenVK: it is listed only with portability enumeration, and needs the portability subset
     gpu_after_cpu    it is listed twice, the second time as a discrete GPU
     small_budget     VK_EXT_memory_budget leaves 15 MiB
     three_families   a graphics queue, two compute queues and a transfer queue, which are really all one
     no_common_clock  it lacks calibrated timestamps
     lunar_lake       its one memory type that is only device-local, which is listed first, serves no buffer
     cut_down_amd     it has 84 compute units, in 6 engines of 2 arrays that report 6 each
     log_devices      each device that is opened is logged, with its robustness and its queue families */
#pragma once

/* Once volk has loaded the global functions, and again with the instance's. */
void install_disguises(void);
