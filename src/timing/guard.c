#include "timing/guard.h"

#include "base/numbers.h"

#include <math.h>

#define CANARY_TOLERANCE 1.03
/* At one memory clock, an H100's evictions fall into two groups that are 3% apart. Its clock steps are far larger. */
#define EVICTION_TOLERANCE 1.06
/* A clock this far above the level at which it settled has left it, which then must not excuse later plateaus. */
#define RECOVERY 1.3

gml_clocks gml_clocks_slowest(gml_clocks a, gml_clocks b) {
    return (gml_clocks){fmax(a.canary_ns, b.canary_ns), fmax(a.eviction_ns, b.eviction_ns)};
}

static bool keeps_up_with(gml_clocks reference, gml_clocks clocks) {
    return clocks.canary_ns <= CANARY_TOLERANCE * reference.canary_ns &&
           clocks.eviction_ns <= EVICTION_TOLERANCE * reference.eviction_ns;
}

static bool accepts(const gml_guard *guard, gml_clocks clocks) {
    return keeps_up_with(gml_clocks_slowest(guard->fastest, guard->settled), clocks);
}

bool gml_guard_has_outrun(const gml_guard *guard, gml_clocks fastest_then) {
    return !keeps_up_with(guard->fastest, fastest_then);
}

static double faster(double a, double b) { return a > 0 && b > 0 ? fmin(a, b) : fmax(a, b); }

static gml_clocks fastest(gml_clocks a, gml_clocks b) {
    return (gml_clocks){faster(a.canary_ns, b.canary_ns), faster(a.eviction_ns, b.eviction_ns)};
}

/* A single reading can be 2% short, and would then condemn every later batch. So it counts against its own batch,
   and only what both readings bear out becomes the reference. */
static bool judge(gml_guard *guard, const gml_clocks around[2]) {
    gml_clocks slowest = gml_clocks_slowest(around[0], around[1]);
    if (!(slowest.canary_ns > 0)) /* without stamps the guard holds the clock, but cannot watch it */
        return true;
    guard->fastest = fastest(guard->fastest, slowest);
    if (slowest.canary_ns * RECOVERY < guard->settled.canary_ns)
        guard->settled = (gml_clocks){0};
    return accepts(guard, slowest) && keeps_up_with(fastest(around[0], around[1]), slowest);
}

static double drop_to(const gml_guard *guard, gml_clocks clocks) {
    bool core_kept_up = clocks.canary_ns <= CANARY_TOLERANCE * guard->fastest.canary_ns;
    return 1 - (core_kept_up ? guard->fastest.eviction_ns / clocks.eviction_ns
                             : guard->fastest.canary_ns / clocks.canary_ns);
}

/* A retake at once would land on the same plateau. A warm device never comes back, though: its level is the new one. */
static bool bring_clock_back(gml_guard *guard, const gml_guard_calls *calls) {
    gml_clocks clocks = {0};
    double left = GML_GUARD_LOAD_NS;
    for (int doublings = 0; left > 0; doublings++) {
        double slice = fmin(ldexp(GML_MS, doublings), left);
        if (!calls->load(calls->context, slice, &clocks))
            return false;
        if (accepts(guard, clocks))
            return true;
        left -= slice;
    }
    guard->settled = gml_clocks_slowest(guard->settled, clocks);
    guard->drop = fmax(guard->drop, drop_to(guard, clocks));
    return true;
}

void gml_guard_begin_run(gml_guard *guard, gml_clocks now) {
    if (keeps_up_with(guard->fastest, now))
        guard->settled = (gml_clocks){0};
    guard->drop = guard->settled.canary_ns > 0 ? drop_to(guard, guard->settled) : 0;
}

bool gml_guard_take(gml_guard *guard, const gml_guard_calls *calls, gml_clocks *clocks, bool *steady) {
    for (int retakes = 0;; retakes++) {
        gml_clocks around[2] = {{0}};
        if (!calls->take(calls->context, around))
            return false;
        *clocks = gml_clocks_slowest(around[0], around[1]);
        *steady = judge(guard, around);
        if (*steady || retakes == GML_GUARD_RETAKES || !calls->load)
            return true;
        if (!bring_clock_back(guard, calls))
            return false;
    }
}
