#include "manifest/space.h"

#include "base/numbers.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

#define BLIND_DRAWS 100
#define EFFORT_OF_A_DRAW 200000
#define EFFORT_OF_A_REPAIR 4000

/* ---- A space ---- */

/* Of the first `sign` outside brackets and quotes, or of the text's end. */
static size_t find_outermost(const char *text, const char *sign) {
    size_t at = 0;
    bool is_quoted = false;
    for (int depth = 0; text[at] && (depth || is_quoted || strncmp(text + at, sign, strlen(sign)) != 0); at++) {
        is_quoted ^= text[at] == '\'';
        depth += is_quoted ? 0 : (text[at] == '(') - (text[at] == ')');
    }
    return at;
}

static void add_clauses(gml_arena *arena, gml_search_space *space, const char *text) {
    const bool is_one_clause = text[find_outermost(text, "||")];
    for (size_t length = 0;; text += length + strlen("&&")) {
        length = is_one_clause ? strlen(text) : find_outermost(text, "&&");
        *GML_APPEND(arena, space->clauses, space->clause_count) =
            gml_expression_parse(arena, gml_arena_format(arena, "%.*s", (int)length, text));
        if (!text[length])
            return;
    }
}

bool gml_space_finish(gml_arena *arena, gml_search_space *space, gml_error *error) {
    double size = 1;
    for (size_t i = 0; i < space->axis_count; i++)
        size *= (double)space->axes[i].count;
    if (size > GML_MAX_SPACE_SIZE)
        return GML_FAIL(error, "'tune' spans %.3g configurations, past the limit of %.0e", size, GML_MAX_SPACE_SIZE);
    space->size = (uint64_t)size;
    for (size_t i = 0; i < GML_COUNT(space->where); i++)
        if (space->where[i] && space->where[i]->text)
            add_clauses(arena, space, space->where[i]->text);
    return true;
}

void gml_space_digits(const gml_search_space *space, uint64_t configuration, uint32_t *digits) {
    for (size_t i = space->axis_count; i-- > 0; configuration /= space->axes[i].count)
        digits[i] = (uint32_t)(configuration % space->axes[i].count);
}

uint64_t gml_space_configuration(const gml_search_space *space, const uint32_t *digits) {
    uint64_t configuration = 0;
    for (size_t i = 0; i < space->axis_count; i++)
        configuration = configuration * space->axes[i].count + digits[i];
    return configuration;
}

bool gml_space_find(const gml_search_space *space, gml_params params, uint64_t *configuration) {
    uint32_t digits[GML_MAX_TUNED_NAMES] = {0};
    for (size_t i = 0; i < space->axis_count; i++) {
        const gml_axis *axis = &space->axes[i];
        const gml_value *value = gml_params_find(params, axis->name);
        while (value && digits[i] < axis->count && !gml_value_equals(axis->values[digits[i]], *value))
            digits[i]++;
        if (!value || digits[i] == axis->count)
            return false;
    }
    *configuration = gml_space_configuration(space, digits);
    return true;
}

/* ---- A view of it ---- */

enum { FIRST_WHERE, SLOW = 2, FIRST_CLAUSE };

typedef struct gml_bound_condition {
    const gml_expression *expression;
    const gml_value *const *bound;
    size_t depth; /* how many of the tuned names must have their values */
} condition;

static condition bind_condition(gml_arena *arena, const gml_space_view *view, const gml_expression *expression) {
    condition bound = {expression, expression ? gml_expression_bind(arena, expression, &view->planned.point) : NULL};
    for (size_t i = 0; expression && i < expression->name_count; i++)
        for (size_t depth = bound.depth; depth < view->space->axis_count; depth++)
            bound.depth = bound.bound[i] == &view->tuned[depth].value ? depth + 1 : bound.depth;
    return bound;
}

static void copy_axes(gml_arena *arena, gml_params *axes) {
    axes->items = gml_arena_copy(arena, axes->items, axes->count * sizeof *axes->items);
}

gml_space_view *gml_space_view_create(gml_arena *arena, const gml_planned_case *planned, const gml_device *device) {
    static const gml_search_space single = {.size = 1};
    const gml_search_space *space = planned->space ? planned->space : &single;
    gml_space_view *view = gml_arena_allocate(arena, 1, sizeof *view);
    *view = (gml_space_view){space, *planned, .device = device,
                             .conditions =
                                 gml_arena_allocate(arena, FIRST_CLAUSE + space->clause_count, sizeof(condition))};
    gml_params *axes = &view->planned.point.axes;
    copy_axes(arena, axes);
    view->tuned = axes->items + axes->count - space->axis_count;
    const gml_expression *const whole[FIRST_CLAUSE] = {space->where[0], space->where[1], space->slow};
    for (size_t i = 0; i < FIRST_CLAUSE + space->clause_count; i++)
        view->conditions[i] =
            bind_condition(arena, view, i < FIRST_CLAUSE ? whole[i] : space->clauses[i - FIRST_CLAUSE]);
    return view;
}

static void look_at(gml_space_view *view, uint64_t configuration) {
    uint32_t digits[GML_MAX_TUNED_NAMES];
    gml_space_digits(view->space, configuration, digits);
    for (size_t i = 0; i < view->space->axis_count; i++)
        view->tuned[i].value = view->space->axes[i].values[digits[i]];
}

gml_planned_case gml_space_case(gml_arena *arena, gml_space_view *view, uint64_t configuration) {
    look_at(view, configuration);
    gml_planned_case planned = view->planned;
    copy_axes(arena, &planned.point.axes);
    return planned;
}

/* False also if it cannot be worked out. */
static bool leaves_out(const gml_space_view *view, size_t index, gml_error *error) {
    const condition *each = &view->conditions[index];
    gml_value value;
    return each->expression &&
           gml_expression_number(each->expression, (gml_scope){&view->planned.point, view->device, each->bound}, &value,
                                 error) &&
           (value.number != 0) == (index == SLOW);
}

static bool allows_values(const gml_space_view *view, gml_error *error) {
    error->text[0] = 0;
    for (size_t i = FIRST_WHERE; i <= SLOW; i++) {
        if (leaves_out(view, i, error))
            return false;
        if (error->text[0]) {
            gml_error_set(error, error->unsupported, "%s: %s", i == SLOW ? "slow" : "where", error->text);
            break;
        }
    }
    return true;
}

bool gml_space_allows(gml_space_view *view, uint64_t configuration, gml_error *error) {
    look_at(view, configuration);
    return allows_values(view, error);
}

bool gml_space_can_judge(gml_space_view *view, const gml_planned_case *planned, gml_error *error) {
    memcpy(view->planned.point.axes.items, planned->point.axes.items, planned->point.axes.count * sizeof(gml_param));
    allows_values(view, error);
    return !error->text[0];
}

/* ---- Walking through it ---- */

typedef struct walk {
    gml_space_view *view;
    size_t most;
    uint64_t effort_left;
    uint32_t start[GML_MAX_TUNED_NAMES]; /* the place of the value that each name takes first */
    gml_configurations found;
    bool wants_one; /* and not to know whether there are more */
    gml_error ignored;
} walk;

/* A clause is tested as soon as its names have values, which cuts off most of a sparse space unseen. False once the
   walk must end. */
static bool descend(walk *job, size_t depth, uint64_t prefix) {
    const gml_search_space *space = job->view->space;
    for (size_t i = FIRST_CLAUSE; i < FIRST_CLAUSE + space->clause_count; i++)
        if (job->view->conditions[i].depth == depth && leaves_out(job->view, i, &job->ignored))
            return true;
    if (depth == space->axis_count) {
        if (!allows_values(job->view, &job->ignored))
            return true;
        if (job->found.count == job->most)
            return false;
        job->found.items[job->found.count++] = prefix;
        return !job->wants_one;
    }
    const gml_axis *axis = &space->axes[depth];
    for (size_t i = 0; i < axis->count; i++) {
        const size_t digit = (job->start[depth] + i) % axis->count;
        job->view->tuned[depth].value = axis->values[digit];
        if (!job->effort_left-- || !descend(job, depth + 1, prefix * axis->count + digit))
            return false;
    }
    return true;
}

gml_configurations gml_space_list(gml_space_view *view, size_t most, uint64_t effort) {
    walk job = {view, most, effort, .found.items = gml_allocate(GML_MIN(most, view->space->size), sizeof(uint64_t))};
    job.found.is_whole = descend(&job, 0, 0);
    return job.found;
}

static bool walk_from(gml_space_view *view, uint64_t effort, uint64_t *configuration) {
    walk job = {view, 1, effort, .found.items = configuration, .wants_one = true};
    gml_space_digits(view->space, *configuration, job.start);
    descend(&job, 0, 0);
    return job.found.count;
}

bool gml_space_repair(gml_space_view *view, uint64_t *configuration) {
    return walk_from(view, EFFORT_OF_A_REPAIR, configuration);
}

/* Blind draws are even. Only where they fail does a walk start from the last of them. */
bool gml_space_draw(gml_space_view *view, uint32_t seed, uint64_t *configuration) {
    const gml_search_space *space = view->space;
    uint32_t digits[GML_MAX_TUNED_NAMES];
    gml_error ignored;
    seed = gml_mix(seed);
    for (size_t tries = 0; tries < BLIND_DRAWS; tries++) {
        for (size_t i = 0; i < space->axis_count; i++)
            digits[i] = gml_scale_below(gml_mix(seed++), (uint32_t)space->axes[i].count);
        *configuration = gml_space_configuration(space, digits);
        if (gml_space_allows(view, *configuration, &ignored))
            return true;
    }
    return walk_from(view, EFFORT_OF_A_DRAW, configuration);
}
