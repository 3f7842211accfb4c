/* An axis's values, from the manifest or from the command line. */
#pragma once

#include "base/arena.h"
#include "case/point.h"
#include "manifest/schema.h"

#define GML_MAX_AXIS_VALUES 1000

typedef struct gml_axis {
    const char *name;
    gml_value *values;
    size_t count;
} gml_axis;

/* A number of bytes, or a text such as "1.5G". */
bool gml_read_size(const cJSON *source, uint64_t *size, gml_error *error);

/* On an axis of sizes, "size" stands for `size`. */
bool gml_axis_value(const char *name, const cJSON *source, uint64_t size, gml_value *value, gml_error *error);

/* Of what the schema cannot state. */
bool gml_axis_check(const cJSON *source, gml_error *error);
bool gml_macro_check(const cJSON *source, gml_error *error); /* a pass's, which is no axis */
bool gml_define_check(const cJSON *source, gml_error *error);

/* Both need a source that has been checked. An axis of sizes is sorted and ends at `size`. */
gml_axis gml_axis_read(gml_arena *arena, const cJSON *source, uint64_t size, bool quick);
gml_value gml_checked_value(const char *name, const cJSON *source, uint64_t size);

/* Replaces the values by typed ones, all of which are kept. Where the axis held numbers, they must be numbers. */
bool gml_axis_replace(gml_arena *arena, gml_axis *axis, const char *const *typed, size_t count, uint64_t size,
                      gml_error *error);

bool gml_axis_has(const gml_axis *axis, gml_value value);
