/* The outline of a kind: its fixed words, and a pattern for each stretch around them. Any
 * selection from it matches every line of the kind. */
#pragma once

#include "core/suggest/kinds.h"

struct outline {
    GPtrArray *words; /* char *, as the log spells them */
    GPtrArray *gaps;  /* char *, patterns: gap N comes before word N, and one follows the last */
    bool has_label;   /* the first word is a label */
    char *opening;    /* for the start of the message, up to the first word; may be empty */
    char *closing;    /* for all after the last word; may be empty */
};

/* Which of an outline goes into a pattern: the words before `head`, and those from `tail` up to
 * `until`. */
struct selection {
    size_t head, tail, until;
    bool opens, closes; /* closes needs the last word */
};

struct outline *outline_new(const struct kind *kind);
void outline_free(struct outline *outline);
/* The caller frees these patterns. The first is for a whole message without its header, and is NULL
 * if that would take in any words at all somewhere. */
char *outline_exact_pattern(const struct outline *outline);
char *outline_pattern(const struct outline *outline, struct selection selection);
