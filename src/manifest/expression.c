#include "manifest/device_names.h"
#include "manifest/instruction.h"

#include <math.h>

// NOLINTBEGIN(clang-analyzer-core.*): the parser emits no operation without its operands
static gml_value truth(bool holds) { return (gml_value){.number = holds}; }

static bool make_number(gml_value *value, gml_error *error) {
    if (value->text)
        *value = gml_value_numeric(*value);
    return !value->text || GML_FAIL(error, "'%s' is not a number", value->text);
}

static gml_value power(gml_value base, gml_value exponent) {
    gml_value result = {.number = pow(base.number, exponent.number)};
    bool is_large = !(fabs(result.number) < GML_EXACT_DOUBLES);
    result.rounded = is_large || base.rest != 0 || base.rounded || exponent.rounded;
    if (!is_large || exponent.rounded || exponent.number != floor(exponent.number) || fabs(exponent.number) > 100)
        return result;
    gml_value product = truth(true);
    for (int i = 0; i < (int)exponent.number; i++)
        product = gml_value_multiply(product, base);
    return product.rounded || exponent.number < 0 ? result : product;
}

static gml_value of_one(gml_operation operation, gml_value a) {
    switch (operation) {
    case GML_OP_TRUTH: return truth(a.number != 0);
    case GML_OP_NOT: return truth(a.number == 0);
    case GML_OP_NEGATE: return gml_value_negate(a);
    default: return (gml_value){.number = log2(a.number), .rounded = a.rounded || a.rest != 0};
    }
}

static gml_value of_two(gml_operation operation, gml_value a, gml_value b) {
    switch (operation) {
    case GML_OP_AT_MOST: return truth(gml_value_is_less(a, b) || gml_value_equals(a, b));
    case GML_OP_AT_LEAST: return truth(gml_value_is_less(b, a) || gml_value_equals(a, b));
    case GML_OP_LESS: return truth(gml_value_is_less(a, b));
    case GML_OP_MORE: return truth(gml_value_is_less(b, a));
    case GML_OP_MIN: return gml_value_is_less(b, a) || isnan(a.number) ? b : a;
    case GML_OP_MAX: return gml_value_is_less(a, b) || isnan(a.number) ? b : a;
    case GML_OP_POW: return power(a, b);
    case GML_OP_ADD: return gml_value_add(a, b);
    case GML_OP_SUBTRACT: return gml_value_add(a, gml_value_negate(b));
    case GML_OP_MULTIPLY: return gml_value_multiply(a, b);
    case GML_OP_DIVIDE: return gml_value_divide(a, b);
    case GML_OP_CEIL_DIVIDE: return gml_value_ceil_divide(a, b);
    default: return gml_value_remainder(a, b);
    }
}

/* The same for small numbers, several times as fast. NaN leaves it to of_two. */
static double of_two_small(gml_operation operation, double a, double b) {
    switch (operation) {
    case GML_OP_EQUAL: return a == b;
    case GML_OP_UNEQUAL: return a != b;
    case GML_OP_AT_MOST: return a <= b;
    case GML_OP_AT_LEAST: return a >= b;
    case GML_OP_LESS: return a < b;
    case GML_OP_MORE: return a > b;
    case GML_OP_ADD: return a + b;
    case GML_OP_SUBTRACT: return a - b;
    case GML_OP_MULTIPLY: return a * b;
    case GML_OP_DIVIDE: return b != 0 ? a / b : NAN;
    case GML_OP_REMAINDER:
        return b != 0 && a == (double)(int64_t)a && b == (double)(int64_t)b ? (double)((int64_t)a % (int64_t)b) : NAN;
    default: return NAN;
    }
}

static bool combine(gml_operation operation, gml_value *a, gml_value *b, gml_error *error) {
    if (!a->text && !b->text && gml_value_is_small(*a) && gml_value_is_small(*b)) {
        double result = of_two_small(operation, a->number, b->number);
        if (fabs(result) < GML_EXACT_DOUBLES) {
            a->number = result;
            a->is_real = false;
            return true;
        }
    }
    if (operation == GML_OP_EQUAL || operation == GML_OP_UNEQUAL) {
        bool equal = !a->text == !b->text ? gml_value_equals(*a, *b)
                                          : gml_value_equals(gml_value_numeric(*a), gml_value_numeric(*b));
        *a = truth(equal == (operation == GML_OP_EQUAL));
        return true;
    }
    if (!make_number(a, error) || !make_number(b, error))
        return false;
    if (operation >= GML_OP_DIVIDE && b->number == 0)
        return GML_FAIL(error, "division by zero");
    *a = of_two(operation, *a, *b);
    return true;
}

static bool unknown_name(const char *name, const gml_point *point, gml_error *error) {
    gml_nearest nearest = {.typed = name};
    for (size_t i = 0; i < point->axes.count; i++)
        gml_nearest_offer(&nearest, point->axes.items[i].name);
    for (size_t i = 0; i < point->defines.count; i++)
        gml_nearest_offer(&nearest, point->defines.items[i].name);
    size_t index = 0;
    if (gml_device_name_find(name, &index, error))
        return GML_FAIL(error, "unknown name '%s'; did you mean 'device.%s'?", name, name);
    return GML_FAIL(error, "unknown name '%s'%s", name, gml_nearest_hint(&nearest).text);
}

static bool load(const gml_expression *expression, const gml_instruction *instruction, const gml_scope *scope,
                 gml_value *to, gml_error *error) {
    const gml_value *value = &instruction->constant;
    if (instruction->operation == GML_OP_DEVICE) {
        *to = (gml_value){.number = scope->device ? gml_device_name_value(scope->device, instruction->index) : 0};
        return scope->device || GML_UNSUPPORTED(error, "it needs a device");
    }
    if (instruction->operation == GML_OP_NAME) {
        const char *name = expression->names[instruction->index];
        value = scope->bound ? scope->bound[instruction->index] : gml_point_find(scope->point, name);
        if (!value)
            return unknown_name(name, scope->point, error);
    }
    *to = *value;
    return true;
}

static bool run(const gml_expression *expression, const gml_scope *scope, gml_value *result, gml_error *error) {
    gml_value stack[2 * GML_MAX_EXPRESSION_DEPTH]; /* a level holds at most a left side and a first argument */
    size_t height = 0;
    for (size_t next = 0; next < expression->length;) {
        const gml_instruction *instruction = &expression->code[next++];
        gml_operation operation = instruction->operation;
        if (operation < GML_OP_OR) {
            if (!load(expression, instruction, scope, &stack[height++], error))
                return false;
        } else if (operation >= GML_OP_EQUAL) {
            height--;
            if (!combine(operation, &stack[height - 1], &stack[height], error))
                return false;
        } else if (!make_number(&stack[height - 1], error)) {
            return false;
        } else if (operation > GML_OP_AND) {
            stack[height - 1] = of_one(operation, stack[height - 1]);
        } else if ((stack[height - 1].number != 0) == (operation == GML_OP_OR)) {
            next = instruction->index;
        } else {
            height--;
        }
    }
    *result = stack[0];
    return isfinite(result->number) || GML_FAIL(error, "the result is not a finite number");
}
// NOLINTEND(clang-analyzer-core.*)

static bool name_the_expression(const gml_expression *expression, gml_error *error) {
    if (expression->text)
        gml_error_set(error, error->unsupported, "in \"%.200s\": %s", expression->text, error->text);
    return false;
}

bool gml_expression_value(const gml_expression *expression, gml_scope scope, gml_value *result, gml_error *error) {
    return (expression->mistake ? GML_FAIL(error, "%s", expression->mistake)
                                : run(expression, &scope, result, error)) ||
           name_the_expression(expression, error);
}

bool gml_expression_number(const gml_expression *expression, gml_scope scope, gml_value *result, gml_error *error) {
    return gml_expression_value(expression, scope, result, error) &&
           (make_number(result, error) || name_the_expression(expression, error));
}

const gml_value *const *gml_expression_bind(gml_arena *arena, const gml_expression *expression,
                                            const gml_point *point) {
    const gml_value **values = (const gml_value **)gml_arena_allocate(arena, expression->name_count, sizeof *values);
    for (size_t i = 0; i < expression->name_count; i++)
        values[i] = gml_point_find(point, expression->names[i]);
    return values;
}

bool gml_evaluate(const char *text, const gml_point *point, double *result, gml_error *error) {
    gml_arena arena = {0};
    gml_value value = {0};
    bool ok = gml_expression_number(gml_expression_parse(&arena, text), (gml_scope){point}, &value, error);
    *result = value.number;
    gml_arena_free(&arena);
    return ok;
}
