#include "measure/stopping.h"

#include <math.h>

/* A GPU's clock sags for a few milliseconds when a load sets in, which must not be most of a case's samples. */
#define FIRST_BATCH_NS (12 * GML_MS)
#define BUDGET_NS (50 * GML_MS)
/* Two runs should agree within 1%, of which one step of a GPU's clock can take three quarters. */
#define WANTED_HALF_WIDTH 0.0035
enum { FEWEST_SLOW = 3, FEWEST = 11 };

static size_t fewest_of(double sample_ns) { return sample_ns > GML_SLOW_SAMPLE_NS ? FEWEST_SLOW : FEWEST; }

bool gml_take_is_beaten(gml_sampling sampling, const gml_result *take) {
    return sampling.rival_ns > 0 && take->time.median >= sampling.rival_ns;
}

size_t gml_samples_still_wanted(gml_sampling sampling, const gml_result *take, double run_ns, double spent_ns) {
    size_t have = take->sample_count;
    if (sampling.iterations)
        return sampling.iterations - have;
    if (!have) {
        size_t filling = (size_t)fmin(FIRST_BATCH_NS / run_ns, GML_MOST_SAMPLES);
        size_t fewest = sampling.rival_ns > 0 ? FEWEST_SLOW : fewest_of(run_ns);
        return GML_MAX(filling, fewest);
    }
    if (gml_take_is_beaten(sampling, take))
        return 0;
    if (have < fewest_of(take->time.median))
        return fewest_of(take->time.median) - have;
    bool precise = take->time.ci95.known && gml_relative_half_width(take->time) <= WANTED_HALF_WIDTH;
    if (precise || spent_ns >= BUDGET_NS)
        return 0;
    size_t affordable = (size_t)ceil((BUDGET_NS - spent_ns) / run_ns);
    return GML_MIN(GML_MIN(3 * have, affordable), GML_MOST_SAMPLES - have);
}
