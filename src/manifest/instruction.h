/* What expression_parser.c hands to expression.c: the program of a stack machine. */
#pragma once

#include "manifest/expression.h"

#define GML_MAX_EXPRESSION_DEPTH 64

typedef enum gml_operation {
    GML_OP_CONSTANT,
    GML_OP_NAME,
    GML_OP_DEVICE,
    /* These take one number. The first two jump if it settles the answer, and else drop it. */
    GML_OP_OR,
    GML_OP_AND,
    GML_OP_TRUTH,
    GML_OP_NOT,
    GML_OP_NEGATE,
    GML_OP_LOG2,
    /* These take two values. */
    GML_OP_EQUAL,
    GML_OP_UNEQUAL,
    /* These take two numbers, and the last three divide. */
    GML_OP_AT_MOST,
    GML_OP_AT_LEAST,
    GML_OP_LESS,
    GML_OP_MORE,
    GML_OP_MIN,
    GML_OP_MAX,
    GML_OP_POW,
    GML_OP_ADD,
    GML_OP_SUBTRACT,
    GML_OP_MULTIPLY,
    GML_OP_DIVIDE,
    GML_OP_CEIL_DIVIDE,
    GML_OP_REMAINDER
} gml_operation;

typedef struct gml_instruction {
    gml_operation operation;
    size_t index; /* of a name, of a device's limit, or of the instruction to jump to */
    gml_value constant;
} gml_instruction;
