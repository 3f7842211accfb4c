/* What follows an option such as --push, as the JSON that a manifest would hold. */
#pragma once

#include "manifest/json_file.h"

typedef struct gml_assignment {
    const char *name; /* NULL for values that have none */
    const char *value;
} gml_assignment;

typedef struct gml_assignments {
    gml_assignment *items;
    size_t count;
} gml_assignments;

/* "a=1,b=2,3" is two: a comma goes on with a list, unless a name follows it. */
gml_assignments gml_split_assignments(gml_arena *arena, const char *text);
/* A number, a boolean, JSON in brackets or else a text; several of those with commas are a list. "16M" is 2^24, in an
   expression too. NULL after an error. */
cJSON *gml_typed_value(gml_arena *arena, const char *text, gml_error *error);
/* The same, but one value is a list too. */
cJSON *gml_typed_list(gml_arena *arena, const char *text, gml_error *error);
/* The same as the first, and "1920x1080" is a list. */
cJSON *gml_typed_sides(gml_arena *arena, const char *text, gml_error *error);
