#include "run/explaining.h"

#include "base/os.h"

static bool find_rates(gml_runner *runner, const gml_target *target, gml_error *error) {
    if (runner->has_rates)
        return true;
    const double start_ns = gml_os_now_ns();
    runner->has_rates = gml_measure_unit_rates(&runner->timer, &runner->verifier, &runner->conditions.ceilings, target,
                                               &runner->rates, error);
    if (runner->desc.verbose)
        gml_log("  %-14s %s", "rates", gml_format_time(gml_os_now_ns() - start_ns).text);
    return runner->has_rates;
}

bool gml_explain_case(gml_runner *runner, gml_held_case held, gml_error *error) {
    const gml_device *device = runner->conditions.device;
    const gml_target *asked = runner->desc.explain_for;
    gml_explain_desc desc = {gml_target_of(device, runner->conditions.ceilings.last_cache_bytes)};
    const bool is_own = device->type != GML_CPU && (!asked || asked->vendor_id == device->vendor_id);
    if (asked && !is_own)
        desc.target = *asked;
    if (is_own && held.result->status == GML_OK) {
        if (!find_rates(runner, &desc.target, error) && !error->unsupported)
            return false;
        desc.rates = runner->has_rates ? &runner->rates : NULL;
    }
    held.result->explanation = gml_explain(&held.result->arena, held.bound, &desc, error);
    return held.result->explanation != NULL;
}
