#include "base/numbers.h"
#include "manifest/device_names.h"
#include "manifest/instruction.h"

#include <ctype.h>
#include <string.h>

#define MAX_LENGTH 4096
#define UNARY_PRECEDENCE 6

typedef struct parser {
    const char *at;
    gml_arena *arena;
    gml_expression *expression;
    unsigned depth;
    gml_error error;
} parser;

static const struct {
    const char *symbol;
    int precedence;
    gml_operation operation;
} operators[] = {{"||", 1, GML_OP_OR},      {"&&", 2, GML_OP_AND},     {"==", 3, GML_OP_EQUAL},
                 {"!=", 3, GML_OP_UNEQUAL}, {"<=", 3, GML_OP_AT_MOST}, {">=", 3, GML_OP_AT_LEAST},
                 {"<", 3, GML_OP_LESS},     {">", 3, GML_OP_MORE},     {"+", 4, GML_OP_ADD},
                 {"-", 4, GML_OP_SUBTRACT}, {"*", 5, GML_OP_MULTIPLY}, {"/", 5, GML_OP_DIVIDE},
                 {"%", 5, GML_OP_REMAINDER}};

static const struct {
    const char *name;
    gml_operation operation;
} functions[] = {{"ceil_div", GML_OP_CEIL_DIVIDE},
                 {"min", GML_OP_MIN},
                 {"max", GML_OP_MAX},
                 {"pow", GML_OP_POW},
                 {"log2", GML_OP_LOG2}};

static bool emit(parser *p, gml_instruction instruction) {
    *GML_APPEND(p->arena, p->expression->code, p->expression->length) = instruction;
    return true;
}

static bool accept(parser *p, const char *symbol) {
    while (isspace((unsigned char)*p->at))
        p->at++;
    bool found = strncmp(p->at, symbol, strlen(symbol)) == 0;
    p->at += found ? strlen(symbol) : 0;
    return found;
}

static bool expected(parser *p, const char *what) {
    const char *hint = "";
    if ((unsigned char)*p->at > 127)
        hint = "; use plain ASCII signs and quotes";
    else if (*p->at == ',' && isdigit((unsigned char)p->at[1]))
        hint = "; write numbers as 2.5 and 1000, without a comma";
    return *p->at ? GML_FAIL(&p->error, "expected %s at '%.200s'%s", what, p->at, hint)
                  : GML_FAIL(&p->error, "expected %s at the end", what);
}

static bool parse(parser *p, int precedence);

static bool parse_call(parser *p, const char *name) {
    size_t index = 0;
    while (index < GML_COUNT(functions) && strcmp(name, functions[index].name) != 0)
        index++;
    if (index == GML_COUNT(functions))
        return GML_FAIL(&p->error, "unknown function '%s'; there are ceil_div, min, max, pow and log2", name);
    gml_operation operation = functions[index].operation;
    return parse(p, 0) && (operation == GML_OP_LOG2 || ((accept(p, ",") || expected(p, "','")) && parse(p, 0))) &&
           (accept(p, ")") || expected(p, "')'")) && emit(p, (gml_instruction){operation});
}

/* Moves past that many letters, and gives them. */
static const char *take(parser *p, size_t length) {
    p->at += length;
    return gml_arena_format(p->arena, "%.*s", (int)length, p->at - length);
}

static const char *take_name(parser *p) {
    size_t length = 0;
    while (isalnum((unsigned char)p->at[length]) || p->at[length] == '_')
        length++;
    return take(p, length);
}

static bool parse_name(parser *p) {
    gml_expression *expression = p->expression;
    const char *name = take_name(p);
    size_t index = 0;
    if (!*name)
        return expected(p, "a number or a name");
    if (accept(p, "("))
        return parse_call(p, name);
    if (strcmp(name, "device") == 0 && accept(p, "."))
        return gml_device_name_find(take_name(p), &index, &p->error) &&
               emit(p, (gml_instruction){GML_OP_DEVICE, index});
    while (index < expression->name_count && strcmp(expression->names[index], name) != 0)
        index++;
    if (index == expression->name_count)
        *GML_APPEND(p->arena, expression->names, expression->name_count) = name;
    return emit(p, (gml_instruction){GML_OP_NAME, index});
}

static bool parse_operand(parser *p) {
    if (accept(p, "("))
        return parse(p, 0) && (accept(p, ")") || expected(p, "')'"));
    bool minus = accept(p, "-");
    if (minus || accept(p, "!"))
        return parse(p, UNARY_PRECEDENCE) && emit(p, (gml_instruction){minus ? GML_OP_NEGATE : GML_OP_NOT});
    gml_instruction constant = {GML_OP_CONSTANT};
    if (accept(p, "'")) {
        constant.constant.text = take(p, strcspn(p->at, "'"));
        return (accept(p, "'") || expected(p, "a closing quote")) && emit(p, constant);
    }
    if (!isdigit((unsigned char)p->at[*p->at == '.']))
        return parse_name(p);
    p->at = gml_value_scan(p->at, &constant.constant);
    return emit(p, constant);
}

static bool parse_right_side(parser *p, gml_operation operation, int precedence) {
    if (operation != GML_OP_OR && operation != GML_OP_AND)
        return parse(p, precedence) && emit(p, (gml_instruction){operation});
    size_t jump = p->expression->length;
    bool ok = emit(p, (gml_instruction){operation}) && parse(p, precedence);
    p->expression->code[jump].index = p->expression->length;
    return ok && emit(p, (gml_instruction){GML_OP_TRUTH});
}

/* Takes operators that bind tighter than `precedence`. */
static bool parse(parser *p, int precedence) {
    if (++p->depth > GML_MAX_EXPRESSION_DEPTH)
        return GML_FAIL(&p->error, "it nests deeper than the limit of %d", GML_MAX_EXPRESSION_DEPTH);
    if (!parse_operand(p))
        return false;
    for (size_t i = 0; i < GML_COUNT(operators);) {
        if (operators[i].precedence <= precedence || !accept(p, operators[i].symbol)) {
            i++;
            continue;
        }
        if (!parse_right_side(p, operators[i].operation, operators[i].precedence))
            return false;
        i = 0;
    }
    p->depth--;
    return true;
}

const gml_expression *gml_expression_parse(gml_arena *arena, const char *text) {
    parser p = {text, arena, gml_arena_copy(arena, &(gml_expression){text}, sizeof(gml_expression))};
    bool ok =
        (strlen(text) <= MAX_LENGTH || GML_FAIL(&p.error, "it is longer than the limit of %d bytes", MAX_LENGTH)) &&
        parse(&p, 0) && accept(&p, "") && (!*p.at || expected(&p, "an operator"));
    p.expression->mistake = ok ? NULL : gml_arena_format(arena, "%s", p.error.text);
    return p.expression;
}

const gml_expression *gml_expression_of(gml_arena *arena, gml_value number) {
    const gml_instruction constant = {GML_OP_CONSTANT, .constant = number};
    const gml_expression expression = {.code = gml_arena_copy(arena, &constant, sizeof constant), .length = 1};
    return gml_arena_copy(arena, &expression, sizeof expression);
}
