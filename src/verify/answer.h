/* What a user's case computed, as plain data that outlives the case. The values themselves lie in a context's store of
   arrays, under their digests, for as long as there is room. */
#pragma once

#include "case/case.h"
#include "execute/arrays.h"
#include "verify/compare.h"

typedef struct gml_output_keys {
    uint64_t count;                                             /* of the records that count */
    uint64_t parts[GML_MAX_FIELDS], second_run[GML_MAX_FIELDS]; /* the latter 0 where it is not needed */
    uint64_t expect;                                            /* 0 without one */
} gml_output_keys;

typedef struct gml_answer {
    gml_user_data data; /* without the outputs' expected arrays */
    gml_output_keys *keys;
    uint64_t key; /* of the values, their layouts and their rules */
} gml_answer;

/* With all keys zero. */
gml_answer gml_answer_create(gml_arena *arena, const gml_user_data *data);
/* SIZE_MAX if there is no output of this name. */
size_t gml_find_output(const gml_user_data *data, const char *name);
bool gml_outputs_are_alike(const gml_user_output *a, const gml_user_output *b);
bool gml_checks_any_output(const gml_user_data *data);
/* Whether the inputs that both have hold the same data, and the outputs that both have are alike. */
bool gml_same_inputs_and_sizes(const gml_user_data *a, const gml_user_data *b);

/* False if the values are no longer stored. */
bool gml_answer_records(gml_arrays *store, const gml_answer *answer, size_t output, gml_records *records);
bool gml_answer_is_stored(gml_arrays *store, const gml_answer *answer);
/* Whether two answers are the same within tolerance. Values that are no longer stored must have the same bits. */
bool gml_answers_agree(gml_arrays *store, const gml_answer *a, const gml_answer *b);
