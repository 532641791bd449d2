/* How a file's name relates to that of a live log. A name only says which files are worth a look:
 * content and times decide what they are. So this looks at more names, and trusts them less, than
 * rotation.h, whose families are settled once, by the dates of their records. */
#pragma once

#include "rules/base/bytes.h"

/* The examples are for app.log. */
enum name_hint {
    HINT_NONE,   /* app-error.log */
    HINT_FAINT,  /* app.log.orig: it may hold a copy */
    HINT_WEAK,   /* app.2.log, app.log.old: a generation, or just as well another log */
    HINT_STRONG, /* app.log.2, app-2024-03-01.log */
};

struct archive_name {
    enum name_hint hint;
    /* What the rotation put into the name and where, without the values of its numbers. The names
     * that one rotator gives to one log's generations have the same pattern. Under
     * HINT_NONE it is that of the whole name. */
    uint64_t pattern;
    int number;        /* the 2 of app.log.2 or app-2.log; -1 for none, several or a time */
    bool is_dated;     /* year first, so that such names sort by age */
    bool is_temporary; /* it ends in .tmp */
};

/* Compares the last parts of the two paths. */
struct archive_name archive_name_of(const char *path, const char *live_path);

/* The pattern that path has under HINT_NONE. */
uint64_t archive_name_pattern(const char *path);

/* path without the endings that compressing it adds. The caller frees it. */
char *archive_name_unpacked(const char *path);

/* live_names has file names as keys. Returns the value of the one that the last part of path
 * hints at most, other than itself; NULL if there is none. */
void *archive_name_find(const char *path, GHashTable *live_names);
