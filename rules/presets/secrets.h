/* Hiding what the `redact` preset knows as secret, in log text that is about to enter a rule file.
 * People share those, whether or not they have set a mask. */
#pragma once

#include "rules/route/mask.h"

/* A masker with the preset's masks. The caller frees it. */
struct masker *secrets_masker_new(void);

/* A copy of text with *** for each secret, or only *** if a mask gave up. The caller frees it. */
GString *text_without_secrets(struct bytes text);
