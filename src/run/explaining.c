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

bool gml_trace_work(gml_held_case held, gml_error *error) {
    gml_case *c = held.bound->c;
    const gml_result *reference = held.result->reference;
    if (!c->work.is_traced)
        return true;
    /* Configurations of one variant do the same job, so one trace serves a whole search. */
    if (reference && reference->work.is_traced && reference->planned.point.custom == c->point->custom &&
        gml_at_same_point(&reference->planned, &held.result->planned))
        c->work.bytes = reference->work.bytes;
    else if (!gml_count_useful_bytes(held.bound, &c->work.bytes, error) && !error->unsupported)
        return false;
    uint64_t stored = 0;
    for (size_t i = 0; i < c->resource_count; i++)
        stored += c->resources[i].bytes;
    c->work.working_set_bytes = GML_MIN(stored, c->work.bytes);
    if (c->work.ceiling == GML_CEILING_NONE && c->work.bytes)
        c->work.ceiling = GML_CEILING_COPY;
    return true;
}
