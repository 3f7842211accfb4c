/* Decides whether a case is right.

   Make one verifier for a context. Give each bound case to gml_verify, which runs it for the first time and fills in a
   verdict. After a timed run that started from poison, gml_verify_again shows that it did the work too.

   The device digests each output first, and bits that have passed once by the same rules do not cross the bus again.
   A user's outputs are judged against their `expect`, or against the answer in another case's verdict. */
#pragma once

#include "execute/execute.h"
#include "verify/answer.h"

typedef struct gml_passed {
    uint64_t key;
    double largest_error;
    bool differs;
} gml_passed;

/* Set the context, and zero the rest. */
typedef struct gml_verifier {
    gml_context *context;
    gml_gpu *robust_gpu; /* these two serve the guard zones, once a user's shader has needed them */
    gml_context *robust_context;
    gml_passed *passed;
    bool omits_notes; /* on stray accesses that fail nothing, since finding them takes another compilation */
} gml_verifier;

void gml_verifier_destroy(gml_verifier *verifier);

typedef struct gml_output_digest {
    const char *name;
    uint64_t digest; /* after the first run */
    bool ordered_integers;
    gml_check check; /* one of a user's outputs may have a reference where another has none */
} gml_output_digest;

typedef enum gml_bounds_check { GML_BOUNDS_UNCHECKED, GML_BOUNDS_BY_GUARD_ZONES, GML_BOUNDS_CHECKED } gml_bounds_check;

/* Zero-initialise; it owns its arena. */
typedef struct gml_verdict {
    gml_arena arena;
    gml_check check;
    double largest_error;
    gml_output_digest *digests;
    size_t digest_count;
    bool repeatable; /* a timed run gave the same bits */
    bool differs;    /* from the reference, in outputs that this does not fail */
    bool is_wrong;   /* it ran safely, and its outputs failed */
    gml_bounds_check bounds;
    const char **bounds_notes; /* accesses out of range that do not fail it, and what could not be checked */
    size_t bounds_note_count;
    gml_answer answer;
    /* By resource, before and after the bounds check's run, which starts from the second poison. */
    uint64_t *initial_digests, *second_digests;
} gml_verdict;

/* Frees what only a reference needs, which is most of a verdict. The case cannot be verified again. */
void gml_verdict_forget_answer(gml_verdict *verdict);

typedef struct gml_verify_desc {
    const gml_answer *reference; /* optional; gml_answer_is_stored must hold */
    const char *reference_name;
    bool allows_stray_reads;         /* the context must have robust buffer access */
    const char *stray_reads_setting; /* optional: how else than by the manifest's key a user allows them */
    bool keeps_answer;               /* on the host, even if it agrees with the reference */
    /* Optional: gets each of a user's outputs after the first run, right or wrong. */
    void (*on_output)(void *context, const gml_user_output *output, const gml_records *records);
    void *context;
} gml_verify_desc;

/* The loosest of the checks that a case describes, before any reference is known. */
gml_check gml_described_check(const gml_case *c);

/* The answer is stored on the host unless it agrees with a reference. */
bool gml_verify(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                gml_error *error);
bool gml_verify_again(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                      gml_error *error);
