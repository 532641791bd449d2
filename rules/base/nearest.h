/* "Did you mean": the known word that a mistyped one is closest to. */
#pragma once

#include "rules/base/bytes.h"

/* Letter case is ignored, and NULL words are passed over. NULL if none is close. */
const char *nearest_word(struct bytes typed, const char *const *words, size_t count);
