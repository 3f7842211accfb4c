/* A tuned experiment for the terminal: the head of each ranking, and the configurations that are in none. */
#include "output/best.h"
#include "output/labels.h"
#include "output/rows.h"

#include <stdio.h>
#include <stdlib.h>

#define ROWS_OF_ONE_RANKING 10
#define ROWS_AMONG_SEVERAL 5
#define MOST_FAULTS 10
#define MOST_NAMED 3 /* of the configurations with one fault */

static void say(gml_text *line) {
    gml_make_printable(line->data);
    printf("  %s\n", line->data);
    free(line->data);
    *line = (gml_text){0};
}

static void append_values(gml_text *text, gml_params values) {
    for (size_t i = 0; i < values.count; i++)
        gml_text_append(text, "%s%s=%s", text->length && text->data[text->length - 1] != ' ' ? " " : "",
                        values.items[i].name, gml_axis_label(&values.items[i]).text);
}

static void append_configuration(gml_text *text, const gml_result *result) {
    const gml_params chosen = gml_chosen_values(result);
    if (result->experiment->variant_count > 1 || !chosen.count)
        gml_text_append(text, "%s", result->planned.variant);
    append_values(text, chosen);
}

static void append_point(gml_text *text, const gml_run_experiment *experiment, const gml_result *result) {
    for (size_t i = 0; i < result->planned.shared_axis_count; i++) {
        gml_param *axis = &result->planned.point.axes.items[i];
        if (!gml_all_share((const gml_result *const *)experiment->results, experiment->count, axis))
            append_values(text, (gml_params){axis, 1});
    }
}

/* ---- Rankings ---- */

/* The head, every variant's best, the last, and then the cases at that point which only show a bound. */
static void choose_rows(gml_arena *arena, const gml_run_experiment *experiment, const gml_problem *problem,
                        const gml_result ***rows, size_t *count) {
    const size_t head = experiment->problem_count == 1 ? ROWS_OF_ONE_RANKING : ROWS_AMONG_SEVERAL;
    for (size_t i = 0; i < problem->count; i++) {
        bool is_shown = false;
        for (size_t row = 0; row < *count; row++)
            is_shown |= (*rows)[row]->planned.variant == problem->cases[i]->planned.variant;
        if (i < head || !is_shown || i + 1 == problem->count)
            *GML_APPEND(arena, *rows, *count) = problem->cases[i];
    }
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_result *result = experiment->results[i];
        if (result->planned.yardstick && result->status == GML_OK && result->stage == GML_FINALIST &&
            gml_at_same_point(&result->planned, &problem->cases[0]->planned))
            *GML_APPEND(arena, *rows, *count) = result;
    }
}

static void set_remarks(gml_grid *grid, size_t row, const gml_problem *problem, const gml_result *result,
                        const gml_ceilings *ceilings) {
    const bool ties = problem->leaders > 1 && result->rank && result->rank <= problem->leaders;
    const char *kind = result->planned.yardstick ? "yardstick" : "";
    kind = ties ? "tie" : kind;
    gml_text words = {0};
    gml_text_append(&words, "%s", result->stage == GML_SCREENED ? "few samples" : kind);
    gml_append_flags(&words, result, ceilings);
    gml_grid_column_named(grid, "remarks", true);
    gml_grid_set(grid, row, "remarks", words.data);
    free(words.data);
}

static void print_rows(const gml_run_experiment *experiment, const gml_problem *problem, const gml_ceilings *ceilings) {
    gml_grid grid = {0};
    const gml_result **rows = NULL;
    choose_rows(&grid.arena, experiment, problem, &rows, &grid.rows);
    if (!rows)
        return;
    gml_grid_column_named(&grid, "rank", false);
    gml_grid_column_named(&grid, "variant", true);
    for (size_t row = 0; row < grid.rows; row++) {
        const gml_params chosen = gml_chosen_values(rows[row]);
        gml_grid_set(&grid, row, "rank", rows[row]->rank ? gml_label_format("%zu", rows[row]->rank).text : "");
        gml_grid_set(&grid, row, "variant",
                     experiment->experiment->variant_count > 1 ? rows[row]->planned.variant : "");
        for (size_t i = 0; i < chosen.count; i++)
            gml_set_axis(&grid, row, &chosen.items[i]);
    }
    for (size_t row = 0; row < grid.rows; row++) {
        const double ratio = rows[row]->time.median / problem->cases[0]->time.median;
        gml_set_measurements(&grid, row, rows[row], ceilings);
        if (rows[row]->answer_of == rows[row] && rows[row]->verdict.check == GML_CHECK_NONE)
            gml_grid_set(&grid, row, "check", "reference");
        gml_grid_set(&grid, row, "time over 1st", row ? gml_label_format("%.3fx", ratio).text : "");
    }
    for (size_t row = 0; row < grid.rows; row++)
        set_remarks(&grid, row, problem, rows[row], ceilings);
    gml_grid_print(&grid);
}

static void print_ranking(const gml_run_experiment *experiment, const gml_problem *problem,
                          const gml_ceilings *ceilings) {
    gml_text line = {0};
    append_point(&line, experiment, problem->cases[0]);
    if (line.length)
        say(&line);
    print_rows(experiment, problem, ceilings);
    if (!problem->leaders) {
        printf("  No best: the leaders were not measured afresh.\n\n");
        return;
    }
    gml_text_append(&line, "Best: ");
    append_configuration(&line, problem->cases[0]);
    gml_text_append(&line, ", in %s", gml_format_time(problem->cases[0]->time.median).text);
    if (problem->leaders > 1)
        gml_text_append(&line, "; %zu more cannot be told apart from it%s", problem->leaders - 1,
                        problem->lead.ci95.known ? "" : " with so few samples");
    else if (problem->count > 1 && problem->cases[1]->stage == GML_FINALIST)
        gml_text_append(&line, ", %.3fx as fast as the next", problem->lead.ratio);
    else if (problem->count == 1 && problem->by_agreement)
        gml_text_append(&line, ", but no other agrees with it, so nothing shows that it is right");
    say(&line);
    printf("\n");
}

/* ---- The others ---- */

static bool is_unranked(const gml_result *result) {
    return result->status == GML_OK && !result->rank && !result->planned.yardstick &&
           result->stage != GML_ONLY_A_REFERENCE;
}

static bool has_same_trouble(const gml_result *a, const gml_result *b) {
    return is_unranked(a) ? is_unranked(b) : gml_same_fault(a, b);
}

static void print_trouble(const gml_run_experiment *experiment, size_t first, bool *is_told) {
    const gml_result *result = experiment->results[first];
    gml_text line = {0};
    size_t count = 0;
    gml_text_append(&line, "%s: ", is_unranked(result) ? "not ranked" : gml_status_name(result->status));
    for (size_t i = first; i < experiment->count; i++) {
        if (!has_same_trouble(result, experiment->results[i]))
            continue;
        is_told[i] = true;
        if (count++ >= MOST_NAMED)
            continue;
        gml_text_append(&line, "%s", count > 1 ? "; " : "");
        append_configuration(&line, experiment->results[i]);
        append_point(&line, experiment, experiment->results[i]);
    }
    if (count > MOST_NAMED)
        gml_text_append(&line, "; and %zu more", count - MOST_NAMED);
    say(&line);
    gml_text_append(&line, "  %s",
                    result->reason ? result->reason
                                   : "its inputs or its outputs differ from the reference's; a choice that changes the "
                                     "answer belongs under 'axes'");
    say(&line);
}

static void print_troubles(const gml_run_experiment *experiment) {
    bool *is_told = gml_allocate(experiment->count, sizeof *is_told);
    size_t kinds = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < experiment->count; i++) {
        const bool is_in_trouble =
            experiment->results[i]->reason || (experiment->finished && is_unranked(experiment->results[i]));
        if (is_in_trouble && !is_told[i] && kinds++ < MOST_FAULTS)
            print_trouble(experiment, i, is_told);
        left_out += is_in_trouble && !is_told[i];
    }
    if (left_out)
        printf("  %zu more have other faults, which the run's JSON gives.\n", left_out);
    free(is_told);
}

static void print_summary(const gml_run_experiment *experiment) {
    const gml_tuning *tuning = experiment->tuning;
    const unsigned long long all = gml_tuning_count(tuning);
    gml_text line = {0};
    if (tuning->point_count > 1 && tuning->overall) {
        gml_text_append(&line, "Over all %zu points, ", tuning->point_count);
        append_configuration(&line, tuning->overall);
        gml_text_append(&line, " loses least: at most %.1f%%.", 100 * (tuning->worst_time_ratio - 1));
        say(&line);
    } else if (tuning->point_count > 1 && experiment->finished) {
        printf("  No configuration was found that is right at every point.\n");
    }
    printf("  Tried %zu %s in %.1f s", gml_count_tried(experiment),
           all ? gml_label_format("of %llu configurations", all).text : "configurations", tuning->spent_ns / 1e9);
    printf("%s.\n",
           tuning->resumed ? gml_label_format(", %zu of them before it was resumed", tuning->resumed).text : "");
    for (size_t p = 0; p < experiment->problem_count; p++)
        if (experiment->problems[p].by_agreement && experiment->problems[p].count > 1) {
            printf("  " GML_AGREEMENT_NOTE "\n");
            break;
        }
}

void gml_print_rankings(const gml_run_experiment *experiment, const gml_ceilings *ceilings) {
    for (size_t p = 0; p < experiment->problem_count; p++)
        print_ranking(experiment, &experiment->problems[p], ceilings);
    print_troubles(experiment);
    print_summary(experiment);
}
