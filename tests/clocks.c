#include "clocks.h"

#include "faults.h"

#include <math.h>
#include <stdlib.h>

bool clock_is_simulated(void) {
    return sabotage_wanted("false_plateau") || sabotage_wanted("erratic_clock") || sabotage_wanted("clock_drop") ||
           sabotage_wanted("clock_drift");
}

static double setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

static double slowdown_at(unsigned reading) {
    double since_drop = reading - setting("GML_DROP_READINGS");
    if (sabotage_wanted("erratic_clock"))
        return 1 + reading % 2;
    if (sabotage_wanted("clock_drop") && since_drop > 0)
        return 1 / (1 - setting("GML_DROP_PERCENT") / 100);
    if (sabotage_wanted("clock_drift") && since_drop > 0)
        return pow(1.0005, since_drop);
    return reading <= setting("GML_PLATEAU_READINGS") ? 2 : 1;
}

double simulated_time(gml_timed what, const gml_case *c, double measured_ns) {
    (void)measured_ns;
    static unsigned readings;
    readings += what == GML_TIMED_CANARY;
    const gml_value *given = c ? gml_point_find(c->point, "SIMULATED_MS") : NULL;
    double sample_ms = given ? given->number : 1;
    return slowdown_at(GML_MAX(readings, 1)) * (what == GML_TIMED_SAMPLE ? sample_ms : 0.05) * GML_MS;
}
