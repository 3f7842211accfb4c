/* Small outputs for the comparer's tests. */
#pragma once

#include "base/arena.h"
#include "base/numbers.h"
#include "base/random.h"
#include "unit.h"
#include "verify/compare.h"

#include <stdlib.h>
#include <string.h>

#define ASSERT_SAYS(error, words)                                                                                      \
    do {                                                                                                               \
        if (!strstr((error).text, words))                                                                              \
            fail_msg("'%s' lacks '%s'", (error).text, words);                                                          \
    } while (0)

/* In [0, 1). */
static inline double uniform(uint32_t *state) { return gml_mix(++*state) * 0x1p-32; }

static inline double normal(uint32_t *state) {
    double radius = sqrt(-2 * log(1 - uniform(state)));
    return radius * cos(6.283185307179586 * uniform(state));
}

static inline gml_record_layout plain_layout(gml_type type, uint32_t components, uint64_t count) {
    return (gml_record_layout){count, 1, 1, {{0, 0, 1, gml_type_bytes(type) * components, 0, type, components}}};
}

typedef struct verdict {
    bool passes;
    double largest_error;
    gml_error error;
} verdict;

static inline verdict judge(const gml_output_rules *rules, const gml_records *got, const gml_records *want,
                            bool from_user) {
    verdict result = {0};
    result.passes = gml_records_are_sound(rules, got, want && from_user, &result.error) &&
                    (!want || gml_records_match(rules, got, want, from_user, &result.largest_error, &result.error));
    return result;
}

/* Of `count` vectors, against the user's own reference. */
static inline verdict judge_vectors(gml_output_rules rules, gml_type type, uint32_t components, const void *got,
                                    const void *want, size_t count) {
    gml_record_layout layout = plain_layout(type, components, count);
    rules.names[0] = "z";
    return judge(&rules, &(gml_records){&layout, {got}, count}, &(gml_records){&layout, {want}, count}, true);
}

/* Rounds both to the type first. */
static inline verdict judge_values(gml_field_rules rules, gml_type type, const double *got, const double *want,
                                   size_t count) {
    size_t bytes = gml_type_bytes(type);
    char *both = gml_allocate(2 * count, bytes);
    for (size_t i = 0; i < count; i++) {
        gml_scalar_write(type, got[i], both + i * bytes);
        gml_scalar_write(type, want[i], both + (count + i) * bytes);
    }
    verdict result = judge_vectors((gml_output_rules){.fields = {rules}}, type, 1, both, both + count * bytes, count);
    free(both);
    return result;
}

/* The number that a failure advises for a key. */
static inline double advised(const verdict *result, const char *key) {
    gml_label quoted = gml_label_format("\"%s\": ", key);
    const char *at = strstr(result->error.text, quoted.text);
    assert_non_null(at);
    return at ? strtod(at + strlen(quoted.text), NULL) : 0;
}
