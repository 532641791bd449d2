/* What a file's name says about its place among rotated logs. */
#pragma once

#include "rules/bytes.h"

struct rotation {
    char *family;       /* the name of the live file: app.log for app.2024-03-01.0.log.gz */
    char *date;         /* with any time and index that follow it; NULL if there is none */
    int number;         /* the 2 of app.log.2, higher being older; -1 if there is none */
    bool number_inside; /* app.2.log, which may as well be the log of worker 2 */
    int instance;       /* the 2 of app.2.log.1, which is such a worker; -1 if there is none */
    bool compressed;
};

/* Any thread. */
struct rotation rotation_of(const char *file_name);
/* For a name that stands alone, whatever it looks like. */
struct rotation rotation_none(const char *file_name);
/* Takes an inner number for that of a worker. */
void rotation_assume_instance(struct rotation *rotation);
void rotation_clear(struct rotation *rotation);

/* The {stem} of the family's files. The caller frees it. */
char *rotation_stem(const struct rotation *rotation);
/* Families in natural order, and each oldest first. */
int rotation_compare(const struct rotation *a, const struct rotation *b);
/* As strcmp, but runs of digits compare as numbers. Only equal names give 0. */
int natural_compare(const char *a, const char *b);
