/* The inside of a template, which template.c parses and renderer.c renders. */
#pragma once

#include "rules/template/template.h"

enum piece_kind {
    PIECE_LITERAL,
    PIECE_GROUP,
    PIECE_RECORD,
    PIECE_TERM,
    PIECE_FILE,
    PIECE_STEM,
    PIECE_PATH,
    PIECE_DIR,
    PIECE_RULE,
    PIECE_KEY,
    PIECE_PART,
    PIECE_INDEX,
    PIECE_NOW,
    PIECE_TIME,
};

struct piece {
    enum piece_kind kind;
    char *text; /* the literal or the time format */
    size_t len;
    struct term *term; /* for PIECE_TERM and PIECE_DIR */
    size_t *slots;     /* of the groups that have the name; the first that is set counts */
    size_t slot_count;
    unsigned period; /* seconds of the wall clock for which a time prints the same; 0: none */
};

struct template
{
    char *source;
    bool is_path;
    unsigned fields;
    struct piece *pieces;
    size_t piece_count;
};
