/* What to run: the settings of one split. A job owns nothing that it points to. */
#pragma once

#include "core/job/input.h"
#include "core/job/report.h"

#include <sys/stat.h>

/* Where the records go on which a pattern gave up. */
#define UNDECIDED_FILE "_undecided.log"

enum existing_files { EXISTING_REFUSE, EXISTING_REPLACE, EXISTING_APPEND };

/* Shared with the thread or signal handler that watches a run. */
struct progress {
    atomic_bool cancel;
    _Atomic uint64_t bytes_read;  /* of the files themselves, before decompression */
    _Atomic uint64_t bytes_done;  /* those of bytes_read whose blocks have been delivered */
    _Atomic uint64_t bytes_total; /* 0 if unknown */
    _Atomic uint64_t records_read;
};

struct job_output {
    const char *folder;
    enum existing_files existing;
    bool dry_run, sync;
    bool leaves_marker; /* the folder is not the run's own: _SUCCESS is neither removed nor written
                         */
    /* If set, only the destinations without fields that it accepts are made while still empty. */
    bool (*wants_path)(void *context, const char *path);
    void *path_context;
    /* If set, called once the files are in place and the report is concluded, just before _SUCCESS
     * would be written. A problem that it adds to the report prevents that. */
    void (*before_success)(void *context, struct report *report);
    void *success_context;
    int stdout_fd;            /* where `-` goes */
    bool stdout_is_temporary; /* a file in TMPDIR, which must keep its reserve */
};

struct job_limits {
    unsigned threads;
    size_t memory, max_record, max_files;
    size_t block_size;
};

struct job {
    const struct ruleset *rules;
    GPtrArray *inputs;   /* struct input * */
    GPtrArray *left_out; /* struct left_out *, from listing the inputs; may be NULL */
    struct timestamp now;
    struct timestamp since, until; /* unknown: no bound */
    bool merge;
    bool runs_once_listed; /* no person is waited for, so the listing may take the inputs' snapshots
                            */
    bool shows_times;      /* the screen shows times, though no output depends on them */

    struct job_output output;
    struct job_limits limits;
    bool no_prefilter; /* PCRE2 tries every rule on every record */

    struct progress *progress; /* may be NULL */
};

/* Records are located by 32-bit offsets within a block. */
#define MAX_RECORD_LIMIT ((size_t)1 << 30)

/* The documented defaults, with the clock read in the rules' zone. */
struct job job_defaults(const struct ruleset *rules, GPtrArray *inputs);
/* Do records have to be dated? */
bool job_needs_time(const struct job *job);
/* The input that is this regular file, under whatever name, or NULL. */
const struct input *job_find_input(const struct job *job, const struct stat *file);
/* Fails if standard output leads to an input. */
bool job_check_stdout(const struct job *job, GError **error);
/* False, with ERROR_CANCELLED, once the job has been cancelled. */
bool job_goes_on(const struct job *job, GError **error);
