/* Private to this folder: the parts of a verification. Digests are listed by resource. */
#pragma once

#include "verify/verify.h"

/* digests.c */
/* 0 for the resources that are not `wanted`. */
bool gml_digest(gml_bound *bound, bool (*wanted)(const gml_resource_desc *), uint64_t *digests, gml_error *error);
/* NULL unless the check with this key has passed lately. */
const gml_passed *gml_find_passed(const gml_verifier *verifier, uint64_t key);
void gml_note_passed(gml_verifier *verifier, gml_passed passed);
/* Release with free(). */
void *gml_fetch(gml_context *context, gml_view view, gml_error *error);

/* bounds.c: fills in the verdict's initial and second digests. */
bool gml_check_bounds(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                      gml_error *error);

/* expected.c: the expected arrays and the inspections that a workload describes. */
bool gml_check_expected(gml_verifier *verifier, gml_bound *bound, const uint64_t *digests, gml_verdict *verdict,
                        gml_error *error);

/* user_outputs.c: it may run the case once more. */
bool gml_check_user_outputs(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc,
                            const uint64_t *digests, gml_verdict *verdict, gml_error *error);
