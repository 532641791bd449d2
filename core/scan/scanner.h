/* A scanner turns a block into records, each with its verdict and the files that get it. The split
 * and the preview both read what it says. One per thread. */
#pragma once

#include "core/format/format.h"
#include "core/scan/plan.h"

/* A rendered path, as one rule writes to it. It lives as long as its scanner. */
struct destination {
    const char *path;        /* may hold TEMPLATE_INDEX_MARK; "-" is standard output */
    const struct rule *rule; /* NULL for the unmatched and the undecided file */
    size_t path_id;          /* counts the scanner's distinct paths from 0 */
    bool compressible;       /* its ending is the template's own text, not the log's */
    void *user;              /* NULL at first; for the scanner's owner */
};

enum delivery_cause { DELIVERY_TAKEN, DELIVERY_NEIGHBOUR, DELIVERY_RELATED };

/* One record on its way to one file. No two deliveries of a record have the same path. */
struct delivery {
    struct destination *destination;
    enum delivery_cause cause;
    bool is_verbatim; /* if set, it was taken by a rule that adds no format, size or reducer */
    const struct bytes *groups; /* of the rule that took the record, else NULL */
    struct bytes key, value;    /* the rendered templates; absent where the rule has none */
};

/* One record; or, where runs are allowed, several in a row that are filtered or that no rule takes,
 * and that all go, unchanged, to the same place or nowhere. Valid until the scanner's next call. */
struct routed {
    size_t first, count; /* among the block's records */
    struct bytes raw;    /* masked; every line ends in LF. Empty if a mask gave up. */
    struct bytes text;   /* what the rules saw; absent for a run */
    const struct input *input;
    struct verdict verdict;
    const struct delivery *deliveries;
    size_t delivery_count;
    /* A record of the block before, counted there, to which only these late copies are added. */
    bool is_context;
    const struct input *head_input; /* for a tail: where its record began */
    bool is_tail; /* lines that follow their record's head, under its verdict, to its files */
};

struct scanner;
/* Borrows plan. */
struct scanner *scanner_new(struct plan *plan);
void scanner_free(struct scanner *scanner); /* accepts NULL */
/* For a run that has a report: makes it find out which of the fields that the rules name no record
 * has, and which input is a JSON array in place of records. */
void scanner_check_fields(struct scanner *scanner);

/* Finds and masks the records of block, which it borrows until the next load. */
void scanner_load(struct scanner *scanner, const struct block *block);
/* Takes the time to start from out of the block's clock, and leaves the block's last time there.
 * Call it after each load, in block order, if times are wanted. */
void scanner_pass_clock(struct scanner *scanner);
/* The next of the block's own records; false after the last. */
bool scanner_next(struct scanner *scanner, bool allow_runs, struct routed *routed);

/* Takes the run that comes next, which may be empty, without the cost of making a verdict for it.
 * Returns the count of its records. All runs go to one destination, or to NULL. */
size_t scanner_take_run(struct scanner *scanner, struct bytes *raw);
/* False if every run of this block would be empty. */
bool scanner_has_runs(const struct scanner *scanner);
struct destination *scanner_run_destination(struct scanner *scanner);
/* Filtered, if the rule set has filters, and else unmatched. */
enum outcome scanner_run_outcome(const struct scanner *scanner);

/* The fields of the record last returned, which is no run. They are parsed only as far as they are
 * asked for, and not again if the rules have. Valid until the scanner's next call. */
struct fields *scanner_fields(struct scanner *scanner, const struct routed *routed);
/* As router_try, on that record. */
enum match_result scanner_try(struct scanner *scanner, const struct routed *routed,
                              const struct rule *rule, const struct pattern_test **obstacle);

size_t scanner_record_count(const struct scanner *scanner);
/* Where a record begins in the block's text, before masking; index may be the count. */
size_t scanner_record_offset(const struct scanner *scanner, size_t index);
/* A record's own or inherited time. Cheapest when asked in rising order. */
struct timestamp scanner_time(struct scanner *scanner, size_t index);

/* Do the rules part the record last returned, a single line, from the rest of a stack trace: by
 * taking a line of the trace, or the line above it? Looks no further than the block. */
bool scanner_parts_trace(struct scanner *scanner, const struct routed *routed);

/* How many distinct paths it has rendered, and keeps. */
size_t scanner_path_count(const struct scanner *scanner);

/* Where a hit of the record last returned goes, even if an earlier hit took it there first. The
 * hit's rule must have a `to`. */
struct destination *scanner_destination(struct scanner *scanner, const struct routed *routed,
                                        const struct hit *hit);
/* What an output format or a reducer gets for a delivery of the record last returned, with
 * `newline` and `colors` applied. Not for a run. Valid until the scanner's next call. */
void scanner_output_record(struct scanner *scanner, const struct routed *routed,
                           const struct delivery *delivery, struct output_record *record);
/* Moves the scanner's tallies and warnings to report, which may be NULL. */
void scanner_take_tallies(struct scanner *scanner, struct report *report);
