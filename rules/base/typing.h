/* Blanks and quotes as people type and paste them. */
#pragma once

#include "rules/base/bytes.h"

/* The length of the blank that text begins with, or 0. Blanks include the spaces that word
 * processors and East Asian keyboards give, and those without width. */
size_t blank_length(struct bytes text);

struct quotes {
    const char *opening, *closing;
};
/* Those that text begins with, or NULL. */
const struct quotes *quotes_of(struct bytes text);
/* The length of the quotation mark that text begins with, or 0. */
size_t opening_quote_length(struct bytes text);
