#include "measure/takes.h"

#include <string.h>

#define CASE_BUDGET_NS (500 * GML_MS)
#define ROUNDS_BUDGET_NS (25000 * GML_MS)

bool gml_takes_disagree(const gml_result *result) {
    return result->take_count > 1 &&
           gml_summarise(result->take_medians_ns, result->take_count, 0).median > 1.03 * result->time.median;
}

bool gml_wants_another_take(const gml_result *result, double rounds_ns) {
    return result->status == GML_OK && result->depends_on_host && result->take_count < GML_MAX_TAKES &&
           result->elapsed_ns < CASE_BUDGET_NS && rounds_ns < ROUNDS_BUDGET_NS;
}

double gml_time_to_beat(const gml_result *kept) { return kept->clock_unsteady ? 0 : kept->time.median; }

/* A wrong result in any take fails the case. */
static bool is_better(const gml_result *fresh, const gml_result *kept) {
    if (fresh->status != GML_OK)
        return fresh->status == GML_FAILED;
    if (fresh->clock_unsteady != kept->clock_unsteady)
        return kept->clock_unsteady;
    return fresh->time.median < kept->time.median;
}

void gml_keep_better_take(gml_result *kept, gml_result *fresh) {
    gml_result earlier = *kept;
    bool replaces = is_better(fresh, kept);
    if (replaces)
        *kept = *fresh;
    kept->elapsed_ns = earlier.elapsed_ns + fresh->elapsed_ns;
    if (fresh->status == GML_OK) {
        memcpy(kept->take_medians_ns, earlier.take_medians_ns, sizeof earlier.take_medians_ns);
        kept->take_medians_ns[earlier.take_count] = fresh->time.median;
        kept->take_count = earlier.take_count + 1;
    }
    gml_arena_free(replaces ? &earlier.arena : &fresh->arena);
}
