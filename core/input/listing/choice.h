/* What the globs of `include`, `exclude` and `encoding` say about a file. Any thread. rules may be
 * NULL, which chooses everything and names no encoding. */
#pragma once

#include "core/job/input.h"
#include "rules/route/ruleset.h"

/* name is the file's path, and below the end of that from the INPUT on. Only a glob with a slash
 * inside is tried on name, so that `log` does not fit everything in /var/log. */
bool choice_excludes(const struct ruleset *rules, const char *name, const char *below);
/* True also if there is no `include`. */
bool choice_includes(const struct ruleset *rules, const char *name, const char *below);

/* Does a glob of `encoding` fit this path, or the log that the path is a generation of? */
bool has_own_encoding(const struct ruleset *rules, const char *path);
/* That glob's encoding, else the one without a glob, else NULL. It is an interned string. */
const char *input_encoding(const struct ruleset *rules, const struct input *input);
