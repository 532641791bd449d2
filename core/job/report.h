/* What a run did. The counts belong to the thread that is delivering a block; notes may be added
 * from any thread. No note quotes text from a log, but for a field's name. */
#pragma once

#include "core/base/readers.h"
#include "core/job/left_out.h"
#include "rules/route/router.h"

#include <pthread.h>

struct rule_report {
    char *name;
    uint64_t records; /* that it took */
    uint64_t copies;  /* that `before`, `after` and `related` added */
};

struct output_report {
    char *path;              /* relative to the output folder; "-" is standard output */
    uint64_t records, bytes; /* written by this run; bytes are counted after compression */
};

/* Things counted on the way, from which report_conclude words its notes. */
enum tally {
    TALLY_BYTES_READ,    /* of text, after decompression */
    TALLY_RECORD_STARTS, /* lines that started a multi-line record */
    TALLY_UNDATED,       /* records whose time was wanted and unknown */
    TALLY_NOT_WRAPPED,   /* lines that `unwrap` passed through */
    TALLY_MASKED,        /* records in which a mask hid something */
    TALLY_WITHHELD,      /* records written nowhere, because a mask gave up */
    TALLY_NOT_NUMBERS,   /* values that a reducer left out */
    TALLY_UNSETTLED_SQL, /* statements that `mybatis` wrote as comments */
    TALLY_NULS_SKIPPED,  /* NUL bytes at the start of a line */
    TALLY_COUNT,
};

enum note_kind {
    NOTE_PROBLEM, /* makes the run partly done: exit 3 */
    NOTE_WARNING, /* shown even with -q */
    NOTE_HINT,    /* part of the summary */
};

struct note {
    enum note_kind kind;
    char *text;
};

struct report {
    uint64_t outcomes[OUTCOME_COUNT];
    _Atomic uint64_t tallies[TALLY_COUNT];
    uint64_t left_out[LEFT_OUT_REASON_COUNT]; /* names that the listing passed over */
    GArray *rules;                            /* struct rule_report, in the rule set's order */
    GArray *outputs;         /* struct output_report, sorted by path once concluded */
    GArray *notes;           /* struct note, each text once; under lock while a run goes on */
    size_t other_files;      /* entries of the output folder that the run left alone */
    struct readers readers;  /* of a saved report, whose paths can hold text from the log */
    bool is_increment;       /* the run read only what an earlier one had not: --state */
    GHashTable *field_names; /* as field_watch.h keeps them */
    GHashTable *note_texts;
    GHashTable *rule_positions; /* by name */
    pthread_mutex_t lock;
};

struct report *report_new(void);
void report_free(struct report *report); /* accepts NULL */

uint64_t report_records_read(const struct report *report);
bool report_has_problems(const struct report *report);
/* These two do nothing if report is NULL. */
void report_note(struct report *report, enum note_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void report_tally(struct report *report, enum tally tally, uint64_t count);
/* Sorts and counts an array of struct left_out *, which may be NULL. A hint names the first few. */
void report_left_out(struct report *report, GPtrArray *left_out);
/* Takes failure, which may be NULL. ERROR_DAMAGED becomes a problem; any other error is moved to
 * *error, and then the result is false. */
bool report_damage(struct report *report, GError *failure, GError **error);
/* The position in report->rules of the rule with this name, which is added if need be. */
size_t report_find_rule(struct report *report, const char *name);
/* Sorts the outputs, adds up those of one path, and words the notes that only the totals can
 * tell, such as that a rule matched nothing. Once, when the counts are complete. */
void report_conclude(struct report *report, const struct ruleset *rules);
/* Of those notes only the ones about fields that no record had, for a run without rules. */
void report_conclude_fields(struct report *report, const struct ruleset *rules);
