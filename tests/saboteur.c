/* The product, with the faults that GML_SABOTAGE lists, from these and those of faults.h, disguises.h and slow_gpu.h:
     guaranteed_limits   the device has only the limits that Vulkan guarantees
     narrow_grid         and only 100 workgroups along x, so that small grids are folded
     no_features         and none of the optional features
     no_timestamps       and no timer
     false_subgroup_size it reports subgroups of 32, whatever they are, and cannot pin them
     drop_work           dispatches, copies and host steps never run, and neither does a fill that is all of a case
     first_run_only      they run only the first time
     flip_bit            the top bit of the last output's last element is flipped before each check
     flip_bit_late       only before the check that follows sampling
     flops_as_time       a sample of a user's case takes as many nanoseconds as the case has flops
     and those of clocks.h and compilers.h */
#include "cli/entry.h"
#include "clocks.h"
#include "compilers.h"
#include "disguises.h"
#include "faults.h"
#include "slow_gpu.h"

#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
/* The driver stays loaded, or what its globals point to would count as leaked. */
int dlclose(void *library) {
    (void)library;
    return 0;
}
#endif

static bool is_weakened; /* a worker comes here with each command, and a wrapper must not wrap itself */

static void disguise_driver(void) {
    is_weakened = false;
    install_disguises();
}

static void weaken_device(gml_device *device) {
    if (is_weakened)
        return;
    is_weakened = true;
    install_driver_faults(device);
    install_compilers(device);
    if (sabotage_wanted("slow_gpu"))
        install_slow_gpu();
    if (sabotage_wanted("false_subgroup_size")) {
        device->subgroup_size = 32;
        device->has[GML_FEATURE_FIXED_SUBGROUPS] = false;
    }
    if (sabotage_wanted("no_features")) {
        memset(device->has, 0, sizeof device->has);
        device->floats = (gml_float_support){0};
    }
    if (sabotage_wanted("no_timestamps"))
        device->timestamp_bits = 0;
    if (!sabotage_wanted("guaranteed_limits"))
        return;
    device->max_workgroup_threads = device->max_workgroup[0] = device->max_workgroup[1] = 128;
    device->max_workgroup[2] = 64;
    device->max_grid[0] = device->max_grid[1] = device->max_grid[2] = 65535;
    device->max_shared_bytes = device->max_uniform_bytes = 16 * GML_KIB;
    device->max_buffer_bytes = 128 * GML_MIB;
    device->max_push_bytes = 128;
    device->max_storage_buffers = 4;
    device->max_texel_count = 65536;
    device->max_image_2d = 4096;
    device->max_image_3d = 256;
    if (sabotage_wanted("narrow_grid"))
        device->max_grid[0] = 100;
}

static bool drops_step(const gml_case *c, const gml_step *step, bool first_run) {
    if (step->kind == GML_STEP_DISPATCH)
        slow_down_next_dispatch();
    const gml_value *loses = sabotage_wanted("lose_by_axis") ? gml_point_find(c->point, "LOSE") : NULL;
    if (loses && loses->number == 1)
        lose_the_device();
    bool only_clears = step->kind == GML_STEP_TRANSFER && !step->transfer.from.id && c->step_count > 1;
    return !only_clears &&
           (sabotage_wanted("drop_work") || shape_does_no_work(c) || (sabotage_wanted("first_run_only") && !first_run));
}

static void flip_top_bit(gml_gpu *gpu, gml_commands *commands, gml_view view, uint64_t byte) {
    gml_error error;
    gml_view staged = {gml_buffer_create(gpu, 4, GML_HOST_COHERENT, &error), .bytes = 1};
    gml_view target = {view.buffer, byte, .bytes = 1};
    if (!staged.buffer)
        abort();
    gml_record_barrier(commands, GML_SCOPE_ALL);
    gml_record_copy(commands, target, staged);
    bool ok = gml_commands_run(commands, &error);
    *(uint8_t *)gml_buffer_mapped(staged.buffer) ^= 0x80;
    gml_commands_begin(commands, 0);
    gml_record_copy(commands, staged, target);
    if (!ok || !gml_commands_run(commands, &error))
        abort();
    gml_commands_begin(commands, 0);
    gml_buffer_destroy(staged.buffer);
}

static void before_verifying(gml_gpu *gpu, gml_commands *recording, const gml_case *c, size_t output, gml_view view,
                             bool first_run) {
    for (size_t later = output + 1; later < c->resource_count; later++)
        if (gml_is_output(&c->resources[later]))
            return;
    if (sabotage_wanted("flip_bit") || (sabotage_wanted("flip_bit_late") && !first_run))
        flip_top_bit(gpu, recording, view, c->resources[output].bytes - 1);
}

static double flops_as_time(gml_timed what, const gml_case *c, double ns) {
    return what == GML_TIMED_SAMPLE && c->user.output_count ? (double)c->work.flops : ns;
}

static double time_by_shape(gml_timed what, const gml_case *c, double ns) {
    return what == GML_TIMED_CANARY || what == GML_TIMED_EVICTION ? simulated_time(what, c, ns) : shape_time(c);
}

int main(int argc, char **argv) {
    gml_seams seams = {disguise_driver, weaken_device, {drops_step, before_verifying}};
    seams.replace_time = sabotage_wanted("flops_as_time") ? flops_as_time : NULL;
    if (clock_is_simulated())
        seams.replace_time = simulated_time;
    if (sabotage_wanted("timed_shapes"))
        seams.replace_time = time_by_shape;
    return (int)gml_main(argc, argv, seams);
}
