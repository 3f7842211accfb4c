#include "manifest/expression.h"

#include "base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 64
#define MAX_LENGTH 4096

typedef struct parser {
    const char *at;
    const gml_point *point;
    char *unused_room; /* for names and words */
    unsigned depth;
    gml_error *error;
} parser;

typedef enum operation {
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    LESS,
    MORE,
    ADD,
    SUBTRACT,
    TIMES,
    OVER,
    MODULO
} operation;

static const struct {
    const char *symbol;
    int precedence;
} operations[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 3}, {">=", 3}, {"<", 3},
                  {">", 3},  {"+", 4},  {"-", 4},  {"*", 5},  {"/", 5},  {"%", 5}};
#define UNARY_PRECEDENCE 6

static bool accept(parser *p, const char *symbol) {
    while (isspace((unsigned char)*p->at))
        p->at++;
    size_t length = 0;
    while (symbol[length] && symbol[length] == p->at[length])
        length++;
    p->at += symbol[length] ? 0 : length;
    return !symbol[length];
}

static bool expected(parser *p, const char *what) {
    const char *hint = "";
    if ((unsigned char)*p->at > 127)
        hint = "; use plain ASCII signs and quotes";
    else if (*p->at == ',' && isdigit((unsigned char)p->at[1]))
        hint = "; write numbers as 2.5 and 1000, without a comma";
    return *p->at ? GML_FAIL(p->error, "expected %s at '%.200s'%s", what, p->at, hint)
                  : GML_FAIL(p->error, "expected %s at the end", what);
}

static bool is_number(parser *p, gml_value value) {
    return !value.text || GML_FAIL(p->error, "'%s' is not a number", value.text);
}

static bool apply(parser *p, operation op, gml_value *left, gml_value right) {
    if (op == EQUAL || op == UNEQUAL) {
        *left = (gml_value){.number = gml_value_equals(*left, right) == (op == EQUAL)};
        return true;
    }
    if (!is_number(p, *left) || !is_number(p, right))
        return false;
    double a = left->number;
    double b = right.number;
    if ((op == OVER || op == MODULO) && b == 0)
        return GML_FAIL(p->error, "division by zero");
    switch (op) {
    case OR: left->number = a != 0 || b != 0; break;
    case AND: left->number = a != 0 && b != 0; break;
    case AT_MOST: left->number = a <= b; break;
    case AT_LEAST: left->number = a >= b; break;
    case LESS: left->number = a < b; break;
    case MORE: left->number = a > b; break;
    case ADD: left->number = a + b; break;
    case SUBTRACT: left->number = a - b; break;
    case TIMES: left->number = a * b; break;
    case OVER: left->number = a / b; break;
    default: left->number = fmod(a, b);
    }
    return true;
}

static bool parse(parser *p, int precedence, gml_value *value);

static bool parse_number(parser *p, int precedence, gml_value *value) {
    return parse(p, precedence, value) && is_number(p, *value);
}

static double ceil_div(double a, double b) { return ceil(a / b); }

static bool parse_call(parser *p, const char *name, gml_value *value) {
    const struct { /* not static: MSVC does not take the address of pow for a constant */
        const char *name;
        double (*of_two)(double, double);
    } functions[] = {{"ceil_div", ceil_div}, {"min", fmin}, {"max", fmax}, {"pow", pow}, {"log2", NULL}};
    size_t index = 0;
    while (index < GML_COUNT(functions) && strcmp(name, functions[index].name) != 0)
        index++;
    if (index == GML_COUNT(functions))
        return GML_FAIL(p->error, "unknown function '%s'; there are ceil_div, min, max, pow and log2", name);
    double (*of_two)(double, double) = functions[index].of_two;
    gml_value second = {0};
    if (!parse_number(p, 0, value) ||
        (of_two && !((accept(p, ",") || expected(p, "','")) && parse_number(p, 0, &second))))
        return false;
    if (of_two == ceil_div && second.number == 0)
        return GML_FAIL(p->error, "division by zero");
    value->number = of_two ? of_two(value->number, second.number) : log2(value->number);
    return accept(p, ")") || expected(p, "')'");
}

/* Moves past that many letters, and gives them. */
static const char *take(parser *p, size_t length) {
    char *copy = memcpy(p->unused_room, p->at, length);
    copy[length] = 0;
    p->unused_room += length + 1;
    p->at += length;
    return copy;
}

static bool parse_name(parser *p, gml_value *value) {
    size_t length = 0;
    while (isalnum((unsigned char)p->at[length]) || p->at[length] == '_')
        length++;
    if (!length)
        return expected(p, "a number or a name");
    const char *name = take(p, length);
    if (accept(p, "("))
        return parse_call(p, name, value);
    const gml_value *found = gml_point_find(p->point, name);
    if (found) {
        *value = *found;
        return true;
    }
    gml_nearest nearest = {.typed = name};
    for (size_t i = 0; i < p->point->axes.count; i++)
        gml_nearest_offer(&nearest, p->point->axes.items[i].name);
    for (size_t i = 0; i < p->point->defines.count; i++)
        gml_nearest_offer(&nearest, p->point->defines.items[i].name);
    return GML_FAIL(p->error, "unknown name '%s'%s", name, gml_nearest_hint(&nearest).text);
}

static bool parse_operand(parser *p, gml_value *value) {
    *value = (gml_value){0};
    if (accept(p, "("))
        return parse(p, 0, value) && (accept(p, ")") || expected(p, "')'"));
    bool minus = accept(p, "-");
    if (minus || accept(p, "!")) {
        bool ok = parse_number(p, UNARY_PRECEDENCE, value);
        value->number = minus ? -value->number : value->number == 0;
        return ok;
    }
    if (accept(p, "'")) {
        value->text = take(p, strcspn(p->at, "'"));
        return accept(p, "'") || expected(p, "a closing quote");
    }
    if (!isdigit((unsigned char)p->at[*p->at == '.']))
        return parse_name(p, value);
    char *end = NULL;
    value->number = strtod(p->at, &end);
    p->at = end;
    return true;
}

/* Takes operators that bind tighter than `precedence`. */
static bool parse(parser *p, int precedence, gml_value *value) {
    if (++p->depth > MAX_DEPTH)
        return GML_FAIL(p->error, "it nests deeper than the limit of %d", MAX_DEPTH);
    if (!parse_operand(p, value))
        return false;
    for (size_t op = 0; op < GML_COUNT(operations);) {
        if (operations[op].precedence <= precedence || !accept(p, operations[op].symbol)) {
            op++;
            continue;
        }
        gml_value right;
        if (!parse(p, operations[op].precedence, &right) || !apply(p, (operation)op, value, right))
            return false;
        op = 0;
    }
    p->depth--;
    return true;
}

bool gml_evaluate(const char *expression, const gml_point *point, double *result, gml_error *error) {
    char room[2 * MAX_LENGTH];
    parser p = {expression, point, room, .error = error};
    gml_value value = {0};
    bool ok =
        (strlen(expression) <= MAX_LENGTH || GML_FAIL(error, "it is longer than the limit of %d bytes", MAX_LENGTH)) &&
        parse_number(&p, 0, &value) && accept(&p, "") && (!*p.at || expected(&p, "an operator")) &&
        (isfinite(value.number) || GML_FAIL(error, "the result is not a finite number"));
    *result = value.number;
    return ok || GML_FAIL(error, "in \"%.200s\": %s", expression, error->text);
}
