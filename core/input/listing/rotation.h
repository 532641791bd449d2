/* What a file's name says about its place among rotated logs. */
#pragma once

#include "rules/base/bytes.h"

#include <limits.h>

enum { ROTATION_BACKUP = INT_MAX }; /* the number of app.log.old and app.log.bak */

struct rotation {
    char *family;       /* the name of the live file: app.log for app.2024-03-01.0.log.gz */
    char *date;         /* with any time and index that follow it; NULL if there is none */
    int number;         /* the 2 of app.log.2, higher being older; -1 if there is none */
    bool number_inside; /* app.2.log, which may as well be the log of worker 2 */
    int instance;       /* the 2 of app.2.log.1, which is such a worker; -1 if there is none */
    bool compressed;
    bool is_temporary;     /* app.log.1.tmp */
    bool is_order_guessed; /* programs differ in how they count with such a name */
};

/* Any thread. */
struct rotation rotation_of(const char *file_name);
/* For a name that stands alone, whatever it looks like. */
struct rotation rotation_none(const char *file_name);
/* Takes an inner number for that of a worker. */
void rotation_assume_instance(struct rotation *rotation);
/* Takes the number for a year. */
void rotation_assume_date(struct rotation *rotation);
bool rotation_is_archive(const struct rotation *rotation);
void rotation_clear(struct rotation *rotation);

/* The {stem} of the family's files. The caller frees it. */
char *rotation_stem(const struct rotation *rotation);
/* Families in natural order, and each oldest first. */
int rotation_compare(const struct rotation *a, const struct rotation *b);
/* Oldest first, whatever their families. */
int rotation_compare_age(const struct rotation *a, const struct rotation *b);
/* As strcmp, but runs of digits compare as numbers. Only equal names give 0. */
int natural_compare(const char *a, const char *b);

/* The length of name less one ending such as .gz, in either case. */
size_t length_without_compression(struct bytes name);
/* app.log.1 for app.log.1.gz and app.log.1.tmp. The caller frees it. */
char *name_without_compression(const char *file_name);

/* A rotation puts a tag before a name, before its extension or behind it. This is where one may
 * be, with its separator. */
struct name_tag {
    size_t from, until;
    size_t step; /* of name_tag_next */
};

/* Is it the name of a month or a weekday, or am or pm? */
bool is_calendar_word(struct bytes word);

/* How much a tag says for two files being one log. */
enum kinship {
    KIN_NONE,
    KIN_UNLIKELY, /* app.log.audit: only if its records lead straight into the next file's */
    KIN_POSSIBLE, /* app-2.log: only if its records come before the next file's */
    KIN_LIKELY,   /* app-2.log.gz: unless they were written at the same time */
    KIN_CERTAIN,
};

/* Steps through the possible tags of a name from name_without_compression, longest first, and sets
 * base to the name without the tag. Begin with all zero. False at the end. */
bool name_tag_next(const char *name, struct name_tag *tag, GString *base);
enum kinship name_tag_kinship(const char *name, struct name_tag tag, bool is_compressed);
/* Makes rotation say what the tag does, unless it knows name for an archive of base already. */
void rotation_take_tag(struct rotation *rotation, const char *name, struct name_tag tag,
                       const char *base);
