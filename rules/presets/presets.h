/* The rule files of rules/presets, which the build puts into the program. */
#pragma once

#include "rules/file/document.h"

struct preset {
    const char *name, *text;
};

/* In order of name, ended by a NULL name. */
extern const struct preset presets[];

/* NULL if there is no such preset. */
const struct preset *preset_named(const char *name);
/* The caller frees the document. */
struct document *preset_open(const struct preset *preset);
/* Would the preset do something useful with a log that holds these lines? Some hundred are enough,
 * and take milliseconds. */
bool preset_fits(const struct preset *preset, struct bytes sample,
                 const struct vocabulary *vocabulary);
