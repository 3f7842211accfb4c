/* The best values as #define lines, which C and the shader languages all take. */
#include "case/macros.h"
#include "output/best.h"
#include "output/labels.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct header {
    gml_arena arena;
    gml_text text;
    const char *prefix; /* of the experiment's names */
} header;

/* The full stop keeps a backslash in the user's text from continuing the line. */
static void add_comment(header *out, char *text) {
    gml_make_printable(text);
    gml_text_append(&out->text, "// %s.\n", text);
}

static const char *as_macro_name(char *text) {
    for (char *at = text; *at; at++)
        *at = (char)((unsigned char)*at < 128 && isalnum((unsigned char)*at) ? toupper((unsigned char)*at) : '_');
    return text;
}

/* They are spelt as the shader got them. */
static void add_defines(header *out, const gml_result *result, const char *suffix) {
    gml_dispatch_desc dispatch = {"", .defines = gml_params_copy(&out->arena, gml_chosen_values(result)),
                                  .only_these_macros = true};
    for (size_t i = 0; i < dispatch.defines.count; i++)
        dispatch.defines.items[i].name =
            gml_arena_format(&out->arena, "%s%s%s", out->prefix, dispatch.defines.items[i].name, suffix);
    gml_text lines = gml_macro_lines(&result->planned.point, &dispatch);
    gml_text_append(&out->text, "%s", lines.data);
    free(lines.data);
}

static void add_problem(header *out, const gml_run_experiment *experiment, size_t index) {
    const gml_result *best = experiment->problems[index].cases[0];
    const gml_param *axes = best->planned.point.axes.items;
    const char *point = "";
    for (const gml_param *axis = axes; axis < axes + best->planned.shared_axis_count; axis++)
        if (!gml_all_share((const gml_result *const *)experiment->results, experiment->count, axis))
            point = gml_arena_format(&out->arena, "%s %s=%s", point, axis->name, gml_value_label(axis->value).text);
    for (size_t p = 0; p < index; p++)
        if (gml_at_same_point(&experiment->problems[p].cases[0]->planned, &best->planned)) {
            point = gml_arena_format(&out->arena, "%s problem %zu", point, index);
            break;
        }
    point = *point ? point : " problem 0";
    gml_text_append(&out->text, "\n");
    add_comment(out, gml_arena_format(&out->arena, "At%s: the variant %s, in %s", point, best->planned.variant,
                                      gml_format_time(best->time.median).text));
    add_defines(out, best, as_macro_name(gml_arena_format(&out->arena, "%s", point)));
}

static void add_experiment(header *out, const gml_run_experiment *experiment) {
    const gml_result *overall = experiment->tuning->overall;
    const char *id = experiment->experiment->id;
    gml_text_append(&out->text, "\n");
    if (!overall)
        add_comment(out, gml_arena_format(&out->arena, "%s: no configuration was right at every point", id));
    else if (experiment->problem_count == 1)
        add_comment(out, gml_arena_format(&out->arena, "%s: the variant %s, in %s", id, overall->planned.variant,
                                          gml_format_time(overall->time.median).text));
    else
        add_comment(out,
                    gml_arena_format(&out->arena, "%s: the variant %s loses least over all points, at most %.1f%%", id,
                                     overall->planned.variant, 100 * (experiment->tuning->worst_time_ratio - 1)));
    if (overall)
        add_defines(out, overall, "");
    for (size_t p = 0; p < experiment->problem_count && (!overall || experiment->problem_count > 1); p++)
        if (experiment->problems[p].leaders)
            add_problem(out, experiment, p);
}

char *gml_best_to_header(const gml_run *run) {
    header out = {.prefix = ""};
    size_t tuned = 0;
    for (size_t e = 0; e < run->experiment_count; e++)
        tuned += run->experiments[e]->tuning != NULL;
    add_comment(&out, gml_arena_format(&out.arena, "The best values that gpu-memory-layout found on %s",
                                       run->conditions.device->name));
    for (size_t e = 0; e < run->experiment_count; e++) {
        const char *id = run->experiments[e]->experiment->id;
        if (tuned > 1)
            out.prefix =
                as_macro_name(gml_arena_format(&out.arena, "%s%s_", isalpha((unsigned char)*id) ? "" : "E", id));
        if (run->experiments[e]->tuning)
            add_experiment(&out, run->experiments[e]);
    }
    gml_arena_free(&out.arena);
    return out.text.data;
}
