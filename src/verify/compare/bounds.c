/* From a field's rules to its bounds.

   A sum that cancels to near zero has the rounding error of its neighbours, so a small value may borrow the scale of
   the output's typical ones. What must never lend its scale is a sentinel, a mask, or the top of a wide range. The two
   are told apart by a histogram of the reference's magnitudes: under a scale, sums that cancel thin out evenly (half as
   many below half the scale), while values that are small in their own right do not. */
#include "base/os.h"
#include "verify/compare/fields.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define BINS_AN_OCTAVE 8
#define BINS (2047 * BINS_AN_OCTAVE) /* the top bits of a finite double */
#define BIN_SHIFT 49
#define NEAR_BINS (3 * BINS_AN_OCTAVE) /* within a factor of 8 */
#define GAP_BINS (6 * BINS_AN_OCTAVE)  /* a factor of 64 with no value parts two groups */
#define RARE_SHARE 32                  /* one value in so many may cancel by design, as a row that sums to 0 does */
#define FEW_VECTORS 16                 /* below this, the components of a vector share a histogram */

typedef struct float_traits {
    double relative, of_scale; /* the default tolerance */
    double step;               /* the smallest value above 0 */
    double flushed_below;      /* a device may turn what is smaller into 0 */
    double deepest_cancellation;
} float_traits;

/* Adding one constant 16,384 times in order loses up to 3/8 * 16,384 half-ulps: 3.7e-4 in f32, and 6.8e-13 in f64. */
static float_traits traits_of(gml_type type) {
    if (type == GML_F16)
        return (float_traits){1e-2, 1e-2, 0x1p-24, 0, 0x1p28};
    return type == GML_F32 ? (float_traits){4e-4, 1e-4, 0x1p-149, FLT_MIN, 0x1p28}
                           : (float_traits){1e-12, 1e-12, DBL_MIN * DBL_EPSILON, DBL_MIN, 0x1p57};
}

gml_bound gml_bound_of(const gml_field_rules *rules, gml_type type) {
    gml_bound bound = {.nan_matches_nan = true};
    bool is_float = gml_type_kind(type) == 'f';
    if (rules->kind == GML_TOLERANCE_NUMPY) {
        bound.absolute = rules->atol;
        bound.relative = rules->rtol;
    } else if (rules->kind == GML_TOLERANCE_SCALED)
        *(is_float ? &bound.relative : &bound.absolute) = rules->tolerance;
    else if (is_float)
        bound.relative = traits_of(type).relative;
    return bound;
}

bool gml_has_floors(const gml_field_rules *rules, gml_type type) {
    return gml_type_kind(type) == 'f' && rules->kind != GML_TOLERANCE_NUMPY && gml_bound_of(rules, type).relative > 0;
}

static int bin_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits << 1 >> (BIN_SHIFT + 1));
}

static double bin_start(int bin) {
    uint64_t bits = (uint64_t)bin << BIN_SHIFT;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct histogram {
    const gml_field *field;
    uint32_t component, step; /* it counts every `step`-th scalar, from `component` on */
    gml_monitor *lock;
    uint64_t counts[BINS]; /* of finite values other than 0 */
    int first, end;        /* of the bins in use */
} histogram;

static void count_block(void *context, size_t first, size_t count) {
    histogram *all = context;
    const gml_field *field = all->field;
    uint32_t counts[BINS + BINS_AN_OCTAVE] = {0};
    gml_chunk room;
    double widened[GML_CHUNK];
    for (size_t end = first + count, length = 0; first < end; first += length) {
        length = gml_chunk_length(field, first, end);
        size_t scalars = length * field->layout->components;
        const double *values =
            gml_widen(field->layout->type, gml_field_read(field, first, length, &room), scalars, widened);
        for (size_t i = all->component; i < scalars; i += all->step)
            counts[bin_of(values[i])] += values[i] != 0;
    }
    gml_monitor_lock(all->lock);
    for (int bin = 0; bin < BINS; bin++)
        if (counts[bin]) {
            all->counts[bin] += counts[bin];
            all->first = GML_MIN(all->first, bin);
            all->end = GML_MAX(all->end, bin + 1);
        }
    gml_monitor_unlock(all->lock);
}

/* No bin adds more than a quarter to those below it, so that a value gains no weight by being repeated. */
static double add_weight(double below, uint64_t count) { return below + GML_MIN((double)count, 1 + below / 4); }

/* The highest bin that may lend its scale to the values from `first` on: the median, unless too many lie far below. */
static int highest_lender(const histogram *all, int first, double *total) {
    *total = 0;
    for (int bin = first; bin < all->end; bin++)
        *total = add_weight(*total, all->counts[bin]);
    double rare = *total < 8 ? 0 : GML_MAX(1, *total / RARE_SHARE);
    double deepest = traits_of(all->field->layout->type).deepest_cancellation;
    double weight = 0;
    double rank = 0;
    double limit = INFINITY;
    int lender = first;
    for (int bin = first; bin < all->end && bin_start(bin) <= limit && weight < *total / 2; bin++) {
        double count = (double)all->counts[bin];
        if (count == 0)
            continue;
        if (bin - lender > NEAR_BINS && count > rank + 1) /* a mask */
            break;
        lender = bin;
        weight = add_weight(weight, all->counts[bin]);
        rank += count;
        /* How far below the median the value of this rank lies among sums, in all but one output of a thousand. */
        double reach = *total / rank * exp2(10 / rank);
        if (rank <= rare)
            reach = GML_MAX(reach, deepest);
        limit = GML_MIN(limit, bin_start(bin + 1) * reach);
    }
    return lender;
}

static double count_between(const histogram *all, int first, int end) {
    uint64_t count = 0;
    for (int bin = first; bin < GML_MIN(end, all->end); bin++)
        count += all->counts[bin];
    return (double)count;
}

/* The bin of the typical magnitude among the values from `first` on, or -1. Many are near it, and fewer below. */
static int typical_bin(const histogram *all, int first) {
    double total = 0;
    for (int bin = highest_lender(all, first, &total); bin >= first; bin--) {
        int nearest = GML_MAX(first, bin - NEAR_BINS);
        double neighbours = all->counts[bin] ? count_between(all, nearest, bin + NEAR_BINS + 1) : 0;
        double below = count_between(all, first, nearest);
        double enough = below > 0 ? GML_MAX(2 * below, GML_MIN(total / 2, 8)) : 2;
        if (neighbours >= GML_MAX(enough, total / RARE_SHARE))
            return bin;
    }
    return -1;
}

/* Where the next group of values starts, or the end. */
static int after_next_gap(const histogram *all, int bin) {
    int last_used = bin;
    for (; bin < all->end && !(all->counts[bin] && bin - last_used > GAP_BINS); bin++)
        last_used = all->counts[bin] ? bin : last_used;
    return bin;
}

static void add_floor(gml_bound *bound, double from, double error) {
    if (bound->floor_count == GML_MAX_FLOORS ||
        (bound->floor_count && error <= bound->floors[bound->floor_count - 1].error))
        return;
    bound->floors[bound->floor_count].from = from;
    bound->floors[bound->floor_count++].error = error;
}

static void find_floors(const histogram *all, double of_scale, gml_bound *bound) {
    float_traits traits = traits_of(all->field->layout->type);
    double least =
        bin_start(all->end) > traits.flushed_below ? GML_MAX(traits.flushed_below, traits.step) : traits.step;
    int typical = all->first < all->end ? typical_bin(all, all->first) : -1;
    double scale = typical < 0 ? 0 : bin_start(typical);
    int sizes = 0;
    for (int bin = all->first; bin <= typical; bin++)
        sizes += all->counts[bin] > 0;
    /* Zeros beside one or two repeated values may be an identity matrix or a mask, and only a mask is large. */
    add_floor(bound, 0, GML_MAX(least, of_scale * (sizes < 3 ? GML_MIN(scale, 1) : scale)));
    for (int first = all->first; first < all->end && bound->floor_count < GML_MAX_FLOORS;) {
        if (typical >= 0)
            add_floor(bound, bin_start(first), of_scale * bin_start(typical));
        first = after_next_gap(all, GML_MAX(first, typical));
        typical = first < all->end ? typical_bin(all, first) : -1;
    }
}

void gml_add_floors(const gml_field_rules *rules, const gml_field *want, gml_bound bounds[4]) {
    const gml_field_layout *layout = want->layout;
    double of_scale = rules->kind == GML_TOLERANCE_SCALED ? rules->tolerance : traits_of(layout->type).of_scale;
    bool shared = want->count < FEW_VECTORS;
    for (uint32_t k = 0; k < layout->components; k++) {
        if (want->ignored >> k & 1)
            continue;
        histogram *all = gml_allocate(1, sizeof *all);
        all->field = want;
        all->component = shared ? 0 : k;
        all->step = shared ? 1 : layout->components;
        all->lock = gml_monitor_create();
        all->first = BINS;
        gml_for_records(want->count, count_block, all);
        find_floors(all, of_scale, &bounds[k]);
        gml_monitor_destroy(all->lock);
        free(all);
    }
}
