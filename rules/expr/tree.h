/* The inside of a condition. */
#pragma once

#include "rules/expr/condition.h"
#include "rules/expr/operand.h"

enum node_kind { NODE_AND, NODE_OR, NODE_NOT, NODE_HAS, NODE_COMPARISON };

struct node {
    enum node_kind kind;
    struct node *first, *next; /* its first child, and the next child of its parent */

    const struct term *term;
    /* A comparison holds if one of its operands stands in one of these orders, of enum order. */
    unsigned orders;
    bool negated;     /* then it holds if none does, but still only if the field is there */
    GArray *operands; /* struct operand */
    /* A list begins with this many texts and then this many numbers, each part sorted. */
    size_t sorted_texts, sorted_numbers;
    /* For <, <=, > and >=: the warnings about a number that lacks a unit, and about the rest. */
    char *lacks_unit, *unlike;
};

struct condition {
    char *source;
    struct node *root;
    GPtrArray *nodes, *terms; /* own them all */
    bool looks_like_pattern;
};
