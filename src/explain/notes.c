/* The findings and the omissions of an explanation. */
#include "explain/trace.h"

#include <string.h>

gml_position gml_keep_position(const gml_trace *trace, gml_position position) {
    position.file = position.file ? gml_arena_format(trace->arena, "%s", position.file) : NULL;
    return position;
}

bool gml_is_same_line(gml_position a, gml_position b) {
    return a.line == b.line && (a.line || a.instruction == b.instruction) &&
           strcmp(a.file ? a.file : "", b.file ? b.file : "") == 0;
}

void gml_add_finding(gml_trace *trace, gml_finding_kind kind, const gml_access *access, const char *text) {
    gml_explanation *explanation = trace->explanation;
    for (size_t i = 0; i < explanation->finding_count; i++) {
        const gml_finding *earlier = &explanation->findings[i];
        if (earlier->kind == kind && gml_is_same_line(earlier->position, access->position) &&
            strcmp(earlier->resource, access->name) == 0)
            return;
    }
    *GML_APPEND(trace->arena, explanation->findings, explanation->finding_count) =
        (gml_finding){kind, gml_keep_position(trace, access->position),
                      gml_arena_format(trace->arena, "%s", access->name), gml_arena_format(trace->arena, "%s", text)};
}

void gml_add_omission(gml_trace *trace, gml_position position, const char *what, bool hides_traffic) {
    gml_explanation *explanation = trace->explanation;
    for (size_t i = 0; i < explanation->omission_count; i++)
        if (gml_is_same_line(explanation->omissions[i].position, position) &&
            strcmp(explanation->omissions[i].what, what) == 0)
            return;
    *GML_APPEND(trace->arena, explanation->omissions, explanation->omission_count) =
        (gml_omission){gml_keep_position(trace, position), gml_arena_format(trace->arena, "%s", what), hides_traffic};
}
