/* Expressions over a point's axes and defines and a device's limits: + - * / %, comparisons, && || !, 'text', and
   ceil_div, min, max, pow and log2. Comparisons give 0 or 1, and && and || stop once the answer is known.

   Parse one once, and evaluate it as often as needed, on any thread. A search over many points binds the names once,
   and then changes the values in place. */
#pragma once

#include "case/device.h"
#include "case/point.h"

typedef struct gml_expression {
    const char *text;    /* as written; NULL for a plain number */
    const char *mistake; /* NULL if it parsed; else evaluating fails with this */
    const char **names;  /* of the axes and defines in it, once each */
    size_t name_count;
    struct gml_instruction *code;
    size_t length;
} gml_expression;

typedef struct gml_scope {
    const gml_point *point;
    const gml_device *device;      /* if NULL, reading one of its limits fails as `unsupported` */
    const gml_value *const *bound; /* optional: what gml_expression_bind gave for this expression and point */
} gml_scope;

/* Never NULL. The text must outlive the expression. */
const gml_expression *gml_expression_parse(gml_arena *arena, const char *text);
const gml_expression *gml_expression_of(gml_arena *arena, gml_value number);
const gml_value *const *gml_expression_bind(gml_arena *arena, const gml_expression *expression, const gml_point *point);

/* A word, or a finite number. */
bool gml_expression_value(const gml_expression *expression, gml_scope scope, gml_value *result, gml_error *error);
bool gml_expression_number(const gml_expression *expression, gml_scope scope, gml_value *result, gml_error *error);

/* For a text that is needed only once. */
bool gml_evaluate(const char *text, const gml_point *point, double *result, gml_error *error);
