#include "measure/guard.h"

#include "base/numbers.h"

#include <math.h>

#define CANARY_TOLERANCE 1.03
/* At one memory clock, an H100's evictions fall into two groups that are 3% apart. Its clock steps are far larger. */
#define EVICTION_TOLERANCE 1.06

gml_clocks gml_clocks_slowest(gml_clocks a, gml_clocks b) {
    return (gml_clocks){fmax(a.canary_ns, b.canary_ns), fmax(a.eviction_ns, b.eviction_ns)};
}

bool gml_guard_accepts(const gml_guard *guard, gml_clocks clocks) {
    return clocks.canary_ns <= CANARY_TOLERANCE * guard->fastest.canary_ns &&
           clocks.eviction_ns <= EVICTION_TOLERANCE * guard->fastest.eviction_ns;
}

static double faster(double a, double b) { return a > 0 && b > 0 ? fmin(a, b) : fmax(a, b); }

static gml_clocks fastest(gml_clocks a, gml_clocks b) {
    return (gml_clocks){faster(a.canary_ns, b.canary_ns), faster(a.eviction_ns, b.eviction_ns)};
}

/* A single reading can be 2% short, and would then condemn every later batch. So it counts against its own batch,
   and only what both readings bear out becomes the reference. */
static bool judge(gml_guard *guard, const gml_clocks around[2]) {
    gml_clocks slowest = gml_clocks_slowest(around[0], around[1]);
    guard->fastest = fastest(guard->fastest, slowest);
    return gml_guard_accepts(&(gml_guard){fastest(guard->fastest, fastest(around[0], around[1]))}, slowest);
}

/* A retake at once would land on the same plateau. A hot device never comes back, though, and must not cost every
   later batch the long wait. */
static bool bring_clock_back(gml_guard *guard, const gml_guard_calls *calls) {
    double left = guard->throttled ? 15 * GML_MS : GML_GUARD_LOAD_NS;
    double slice = GML_MS;
    while (left > 0) {
        gml_clocks clocks = {0};
        if (!calls->load(calls->context, fmin(slice, left), &clocks))
            return false;
        guard->throttled = !gml_guard_accepts(guard, clocks);
        if (!guard->throttled)
            break;
        left -= slice;
        slice *= 2;
    }
    return true;
}

bool gml_guard_take(gml_guard *guard, const gml_guard_calls *calls, gml_clocks *clocks, bool *steady) {
    for (int retakes = 0;; retakes++) {
        gml_clocks around[2] = {{0}};
        if (!calls->take(calls->context, around))
            return false;
        *clocks = gml_clocks_slowest(around[0], around[1]);
        *steady = judge(guard, around);
        if (*steady) {
            guard->throttled = false;
            return true;
        }
        if (retakes == GML_GUARD_RETAKES)
            return true;
        if (!bring_clock_back(guard, calls))
            return false;
    }
}
