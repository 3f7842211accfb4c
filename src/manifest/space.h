/* The configurations that `tune` spans. A configuration is a number, whose digits are the places of its values, with
   the last name's as the lowest. Nothing lists a space unless it is asked to, so a space can be huge.

   `where` may name the axes too, so a space is looked at from one planned case, through a gml_space_view. */
#pragma once

#include "manifest/axis.h"
#include "manifest/plan.h"

#define GML_MAX_TUNED_NAMES 32
#define GML_MAX_SPACE_SIZE 1e12
#define GML_MAX_CONFIGURATIONS 50000 /* that one run tries */

typedef struct gml_search_space {
    gml_axis *axes;
    size_t axis_count;
    uint64_t size;                  /* before `where` thins it out */
    const gml_expression *where[2]; /* the experiment's and the variant's; each may be NULL, as may the next */
    const gml_expression *slow;     /* leaves a configuration out */
    const gml_expression **clauses; /* the parts of `where` between its outermost && */
    size_t clause_count;
} gml_search_space;

/* Works out its size and its clauses, once the rest is set. */
bool gml_space_finish(gml_arena *arena, gml_search_space *space, gml_error *error);
/* Writes the place of each value. */
void gml_space_digits(const gml_search_space *space, uint64_t configuration, uint32_t *digits);
uint64_t gml_space_configuration(const gml_search_space *space, const uint32_t *digits);

typedef struct gml_space_view {
    const gml_search_space *space;
    gml_planned_case planned; /* of the configuration that was looked at last */
    gml_param *tuned;         /* the last of its axes */
    const gml_device *device;
    struct gml_bound_condition *conditions;
} gml_space_view;

/* It lives in the arena. A case that is not tuned has a space of one configuration. Without a device, a condition that
   asks about one leaves nothing out. */
gml_space_view *gml_space_view_create(gml_arena *arena, const gml_planned_case *planned, const gml_device *device);
/* Its axes live in the arena. */
gml_planned_case gml_space_case(gml_arena *arena, gml_space_view *view, uint64_t configuration);
/* False if the space lacks one of the values, or the params lack one of its names. */
bool gml_space_find(const gml_search_space *space, gml_params params, uint64_t *configuration);

/* A configuration whose conditions cannot be worked out is allowed, so that it gets reported: `error` is then set. */
bool gml_space_allows(gml_space_view *view, uint64_t configuration, gml_error *error);

/* Fails for a case of this view whose conditions cannot be worked out. */
bool gml_space_can_judge(gml_space_view *view, const gml_planned_case *planned, gml_error *error);

typedef struct gml_configurations {
    uint64_t *items;
    size_t count;
    bool is_whole; /* there are no others */
} gml_configurations;

/* The first `most` that are allowed, in rising order; fewer if `effort` values have been tried. Free the items. */
gml_configurations gml_space_list(gml_space_view *view, size_t most, uint64_t effort);
/* Changes the later names' values, as few as a short search finds, until `where` allows the configuration. */
bool gml_space_repair(gml_space_view *view, uint64_t *configuration);
/* An allowed one at random, the same for the same seed. False if a short search found none. */
bool gml_space_draw(gml_space_view *view, uint32_t seed, uint64_t *configuration);
