/* What the program says about itself. The caller frees each text. */
#pragma once

#include <glib.h>

GString *about_help(void);
GString *about_version(void);
/* The saved rule sets and the presets, one a line, name first. */
GString *about_rule_sets(void);
/* NULL, with ERROR_USAGE, unless shell is bash, zsh or fish. */
GString *about_completion(const char *shell, GError **error);
