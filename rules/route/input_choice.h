/* What a rule set says about its inputs by name: which files to read, and in what encoding. */
#pragma once

#include "rules/base/bytes.h"

struct named_encoding {
    char *encoding, *glob;
};

/* Starts zeroed, and owns its arrays, each of which is NULL while empty. */
struct input_choice {
    GPtrArray *include, *exclude; /* globs */
    GArray *encodings;            /* struct named_encoding */
};

/* These copy their arguments. */
void input_choice_add_glob(GPtrArray **globs, const char *glob);
void input_choice_add_encoding(struct input_choice *choice, const char *encoding, const char *glob);
void input_choice_clear(struct input_choice *choice);

/* A glob fits a path if it matches one of its names, or several in a row: `*.gz`, `old`,
 * `web?/app.log`. */
bool glob_fits(const char *glob, const char *path);
/* Have both the same `include` and `exclude`, or the same encodings by glob? */
bool input_choice_same_files(const struct input_choice *a, const struct input_choice *b);
bool input_choice_same_encodings(const struct input_choice *a, const struct input_choice *b);
/* The encoding whose glob is the longest that fits, and the last of equals; else NULL. */
const char *input_choice_encoding(const struct input_choice *choice, const char *path);
