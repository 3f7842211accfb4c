/* What stays alive from one command line to the next: Vulkan, and a runner with its ceilings, kernels and clock.

       gml_resident *resident = gml_resident_create(seams);
       status = gml_run_command(resident, &command);      as often as you like; see cli.h
       gml_resident_destroy(resident, &error);

   Whatever does not suit a command, such as another device or one that was lost, is opened anew. A runner that has
   waited for a while lets its clock go, and raises it again for the next command. */
#pragma once

#include "base/os.h"
#include "run/runner.h"

/* Where tests break things, to show that the engine notices. The product sets none of these. */
typedef struct gml_seams {
    void (*disguise_driver)(void);
    void (*weaken_device)(gml_device *device);
    gml_faults faults;
    double (*replace_time)(gml_timed what, const gml_case *c, double ns);
} gml_seams;

typedef struct gml_resident {
    gml_seams seams;
    gml_arena arena;
    gml_vulkan *vulkan;
    gml_vulkan_desc vulkan_desc;
    gml_runner *runner;
    char *builtin_shader_dir; /* a copy for the runner, which outlives its command */
    gml_thread *compiler_setup, *idle_timer;
    gml_monitor *monitor; /* of what follows, and of the runner while the timer runs */
    bool is_wanted;
    double idle_ns; /* for which a waiting runner holds its clock */
} gml_resident;

gml_resident *gml_resident_create(gml_seams seams);
/* False, with the first, if the validation layers found an error at the end, such as a leaked object. */
bool gml_resident_destroy(gml_resident *resident, gml_error *error);

/* Optional: sets up the compiler meanwhile. */
void gml_resident_start_compiler(gml_resident *resident);
/* The resident owns what these two return. */
gml_vulkan *gml_resident_vulkan(gml_resident *resident, const gml_vulkan_desc *desc, gml_error *error);
gml_runner *gml_resident_runner(gml_resident *resident, const gml_runner_desc *desc, gml_error *error);
/* Ends the use of the runner, which must hold no case. */
void gml_resident_idle(gml_resident *resident);
