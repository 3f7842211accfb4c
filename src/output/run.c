#include "output/run.h"

#include <stdlib.h>
#include <string.h>

static double time_per_item(const gml_result *result) {
    return result->time.median / (double)GML_MAX(result->work.items, 1);
}

/* With `variant` NULL, the baseline. */
static const gml_result *find_base(const gml_run *run, const gml_planned_experiment *planned, size_t index,
                                   const char *variant) {
    const gml_planned_case *cases = run->plan->cases;
    const gml_result *fastest = NULL;
    if (run->results[index].status != GML_OK)
        return NULL;
    for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++) {
        const gml_result *result = &run->results[i];
        bool matches = variant ? gml_is_twin_in(variant, &cases[i], &cases[index])
                               : gml_is_baseline_of(planned->experiment, &cases[i], &cases[index]);
        if (matches && i == index)
            return result;
        if (matches && result->status == GML_OK && (!fastest || time_per_item(result) < time_per_item(fastest)))
            fastest = result;
    }
    return fastest;
}

static bool compare(const gml_result *base, const gml_result *result, gml_speedup *speedup) {
    if (base)
        *speedup = base == result ? (gml_speedup){1, {true, 1, 1}}
                                  : gml_speedup_over(gml_result_timing(base), gml_result_timing(result));
    return base != NULL;
}

bool gml_run_speedup(const gml_run *run, const gml_planned_experiment *planned, size_t index, gml_speedup *speedup,
                     bool *is_baseline) {
    const gml_result *base = find_base(run, planned, index, NULL);
    *is_baseline = base == &run->results[index];
    return compare(base, &run->results[index], speedup);
}

bool gml_run_speedup_over(const gml_run *run, const gml_planned_experiment *planned, size_t index, const char *variant,
                          gml_speedup *speedup) {
    return run->results[index].executor != GML_BY_CPU &&
           compare(find_base(run, planned, index, variant), &run->results[index], speedup);
}

size_t gml_run_cpu_variants(const gml_run *run, const gml_planned_experiment *planned,
                            const char *names[GML_MAX_CPU_VARIANTS]) {
    size_t count = 0;
    for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++) {
        size_t known = 0;
        while (known < count && strcmp(names[known], run->plan->cases[i].variant) != 0)
            known++;
        if (known == count && count < GML_MAX_CPU_VARIANTS && run->results[i].status == GML_OK &&
            run->results[i].executor == GML_BY_CPU)
            names[count++] = run->plan->cases[i].variant;
    }
    return count;
}

void gml_run_destroy(gml_run *run) {
    for (size_t i = 0; i < run->plan->case_count; i++)
        gml_arena_free(&run->results[i].arena);
    for (size_t i = 0; i < run->plan->experiment_count; i++)
        free(run->printed[i].text);
    free(run->results);
    free(run->printed);
}
