#include "verify/verify.h"

void gml_verdict_forget_answer(gml_verdict *verdict) {
    gml_arena old = verdict->arena;
    gml_arena *arena = &verdict->arena;
    *arena = (gml_arena){0};
    verdict->answer = (gml_answer){0};
    verdict->initial_digests = verdict->second_digests = NULL;
    verdict->digests = gml_arena_copy(arena, verdict->digests, verdict->digest_count * sizeof *verdict->digests);
    for (size_t i = 0; i < verdict->digest_count; i++)
        verdict->digests[i].name = gml_arena_format(arena, "%s", verdict->digests[i].name);
    verdict->bounds_notes = (const char **)gml_arena_copy(arena, (const void *)verdict->bounds_notes,
                                                          verdict->bounds_note_count * sizeof *verdict->bounds_notes);
    for (size_t i = 0; i < verdict->bounds_note_count; i++)
        verdict->bounds_notes[i] = gml_arena_format(arena, "%s", verdict->bounds_notes[i]);
    gml_arena_free(&old);
}
