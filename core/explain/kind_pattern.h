/* A pattern for a kind of message, in words that a person knows it by: ^no connection after */
#pragma once

#include "core/suggest/sample.h"

/* Both hold tokenised struct sample_line *. The pattern takes all of `own`, and is made longer, if
 * that can be done, until it takes none of `others`. The caller frees it. */
char *kind_pattern(const GPtrArray *own, const GPtrArray *others);
