/* Suggested rules: the kinds of record in a sample of a log, and the fields worth splitting it by.
 * All text that is passed in is visible text. */
#pragma once

#include "core/job/job.h"

/* No kind gets this name, so that it is free for the unmatched records. */
#define SUGGESTED_UNMATCHED_NAME "other"

enum suggestion_type {
    SUGGESTION_KIND,  /* one kind of record, for one file */
    SUGGESTION_FIELD, /* a file for each value of a field, or for each day */
};

/* The makings of one rule. Each string is one line of valid UTF-8 without control characters or
 * edge spaces, so it can be shown, and be a value in a rule file, as it is. */
struct suggestion {
    enum suggestion_type type;
    char *name;      /* for [rule NAME]; distinct within one list */
    char *pattern;   /* for `match` */
    char *condition; /* for `where`, in place of that pattern, which is then `^`; may be NULL */
    char *to;        /* a template; distinct within one list */
    char *example;   /* the first line of such a record, without secrets, and shortened if long */
    size_t records;  /* how many of the sample it takes */
    size_t files;    /* how many files those make; 1 for a kind */
};

void suggestion_free(struct suggestion *suggestion); /* accepts NULL */

/* Collects a sample. One thread at a time. */
struct suggester;
/* Borrows time, which tells how records are dated. */
struct suggester *suggester_new(const struct time_settings *time);
/* Borrows a rule set's own layouts, for the records that are added afterwards. */
void suggester_use_layouts(struct suggester *suggester, const struct layout_list *layouts);
void suggester_free(struct suggester *suggester); /* accepts NULL */

/* Copies what it needs of a record. Memory is bounded: past some thousands of records it keeps an
 * even sample of all that it was given. */
void suggester_add(struct suggester *suggester, struct bytes record);
/* How many records the sample holds, which is what suggestion.records is a part of. */
size_t suggester_sample_size(const struct suggester *suggester);

/* An array of struct suggestion * that owns its elements: the `top` commonest kinds (0: all),
 * commonest first, and then the fields. A kind's pattern leaves the other kinds' records alone
 * wherever a pattern can, so the kinds may be adopted one by one; where none can, it comes after
 * them. Takes up to a second; returns NULL soon after *cancel, which may be NULL, is set. */
GPtrArray *suggester_suggest(struct suggester *suggester, unsigned top, const atomic_bool *cancel);

/* A rule for the records that are like this one: its words, without its header and its values.
 * Never NULL, and the pattern matches the record. Quick enough to call on a key press. */
struct suggestion *suggest_from_record(struct bytes record);

/* Would `multiline` keep stack traces whole in this text? It is a run of whole lines of a log,
 * which may still have their colour codes and CRs. */
bool suggest_multiline(struct bytes text, const struct time_settings *time);

/* --suggest: samples the job's inputs, leaves out the records that its rules take, and returns a
 * rule file for the `top` commonest kinds (0: all), which repeats the job's [input] settings. The
 * caller frees it. An input that is damaged or unreadable is noted in report, which may be NULL,
 * and what could be read is used. NULL on failure. */
char *suggest_rule_file(const struct job *job, unsigned top, struct report *report, GError **error);
