/* One rescan: the files that it finds, and the logs that they may belong to. */
#pragma once

#include "core/live/archive_name.h"
#include "core/live/tracker.h"

/* All the generations that were written under one name. */
struct log {
    char *path, *folder;     /* of the live file, which may be missing */
    const char *name;        /* the last part of path */
    GPtrArray *tracked_logs; /* those it had when the files were listed, oldest first */
    /* For its generations' {file}, {stem} and {path}; NULL if it has had none. */
    struct input *input;
    /* For a file INPUT or a link, whose folder is not read whole: that folder as the user would
     * write it. Otherwise NULL. */
    char *folder_name;
    int64_t known_since; /* what was written before this is not wanted; NEVER if the log is new */
    size_t rank;         /* where it comes among the INPUTs; 0 if it is not among them */
    struct found_file *live; /* may be NULL */
    bool is_unsure;          /* a file that may be one of its generations could not be examined */
    bool lies_in_output;     /* so that a file beside it may be an output, whatever it is called */
};

struct found_file {
    struct input *input;
    char *path; /* absolute; for a link, what it leads to */
    struct file_look look;
    bool is_input;   /* it is an INPUT or lies in one; otherwise it lies near a log */
    size_t argument; /* with rank, where an input comes among the INPUTs */
    size_t rank;
    /* That of its tracked log. Until it has one, the log that its name hints at, or NULL. */
    struct log *log;
    struct archive_name name; /* in relation to the log's */

    struct tracked_log *tracked_log;
    bool is_undecided; /* it has no tracked log yet, or nothing has been read under the one that it
                          has */
};

struct rescan {
    struct tracker *tracker;
    GPtrArray *found_files; /* each file once; the inputs first, in the order of inputs_list */
    GHashTable *logs;       /* path -> struct log */
    /* The logs whose archives are not named after them, by the pattern of those names. */
    GHashTable *logs_by_pattern;
    GPtrArray *folders; /* the folder INPUTs, as absolute paths */
};

static inline bool found_file_is_live(const struct found_file *found_file)
{
    return found_file->log && g_str_equal(found_file->path, found_file->log->path);
}

/* found_files.c */

/* Lists the regular files that the INPUTs stand for now, and those that may be earlier generations
 * of their logs. The first listing also sets up tracker->pipes, and is the only one to fail. */
struct rescan *rescan_new(struct tracker *tracker, GError **error);
void rescan_free(struct rescan *rescan);
/* Adds the file INPUTs to tracker->roots: from now on their new generations are read. */
void rescan_note_roots(const struct rescan *rescan);

/* logs.c */

/* Makes the logs of the tracker's tracked logs. */
void logs_init(struct rescan *rescan);
/* Adds the log if it is not there. It belongs to the rescan. */
struct log *log_at(struct rescan *rescan, const char *path);
/* The log whose earlier archives have names like this one, though unlike its own; or NULL. */
struct log *log_by_pattern(const struct rescan *rescan, const char *path);
/* If the link that now leads to the new log led to another file beside it, as under rotatelogs,
 * makes that file's tracked logs the earlier generations of log. */
void log_follow_link(struct rescan *rescan, struct log *log, const struct input *link);
/* Is it among this run's inputs, and not only among those of a run that shares the state file? */
bool log_is_input(const struct rescan *rescan, const struct log *log);
/* log may be NULL. */
void found_file_set_log(struct found_file *found_file, struct log *log);
/* Makes the found file's file that of the tracked log. */
void found_file_attach(struct rescan *rescan, struct found_file *found_file,
                       struct tracked_log *tracked_log);
/* Gives each input that has no log yet the one that its name hints at, if there is any. */
void logs_guess(struct rescan *rescan);
/* Is this file, which begins with nothing that we know, a generation of found file->log that was
 * written and rotated between two rescans? */
bool log_has_unseen_generation(const struct rescan *rescan, const struct found_file *found_file,
                               bool is_packed);
/* Could a file that no evidence ties to found file->log still be an old generation of it? */
bool log_has_archive(const struct found_file *found_file);

/* identify.c */

/* Gives a tracked log to each undecided found file that needs one and whose file can be examined,
 * and adds the new ones to tracker->tracked logs. */
void rescan_identify(struct rescan *rescan);

/* order.c */

/* Which of two generations of a log is the older, as far as their files' times and names tell? */
int found_file_compare_age(const struct found_file *a, bool a_is_packed, const struct found_file *b,
                           bool b_is_packed);
/* Sorts tracker->tracked logs by log and by age, and links each tracked log to the one before it.
 */
void rescan_put_in_order(struct rescan *rescan);

/* gaps.c */

/* Notes a problem wherever the tracked logs, which are in order, show that records may be missing.
 */
void rescan_report_gaps(struct rescan *rescan);
