/* One survey: the files that it finds, and the logs that they may belong to. */
#pragma once

#include "core/live/archive_name.h"
#include "core/live/tracker.h"

/* All the generations that were written under one name. */
struct log {
    char *path, *folder; /* of the live file, which may be missing */
    const char *name;    /* the last part of path */
    GPtrArray *trails;   /* those it had when the files were listed, oldest first */
    /* For its generations' {file}, {stem} and {path}; NULL if it has had none. */
    struct input *input;
    /* For a file INPUT or a link, whose folder is not read whole: that folder as the user would
     * write it. Otherwise NULL. */
    char *folder_name;
    int64_t known_since;   /* what was written before this is not wanted; NEVER if the log is new */
    size_t rank;           /* where it comes among the INPUTs; 0 if it is not among them */
    struct sighting *live; /* may be NULL */
    bool is_unsure;        /* a file that may be one of its generations could not be examined */
    bool lies_in_output;   /* so that a file beside it may be an output, whatever it is called */
};

struct sighting {
    struct input *input;
    char *path; /* absolute; for a link, what it leads to */
    struct file_look look;
    bool is_input;   /* it is an INPUT or lies in one; otherwise it lies near a log */
    size_t argument; /* with rank, where an input comes among the INPUTs */
    size_t rank;
    /* That of its trail. Until it has one, the log that its name hints at, or NULL. */
    struct log *log;
    struct archive_name name; /* in relation to the log's */

    struct trail *trail;
    bool is_undecided; /* it has no trail yet, or nothing has been read under the one that it has */
};

struct survey {
    struct tracker *tracker;
    GPtrArray *sightings; /* each file once; the inputs first, in the order of inputs_list */
    GHashTable *logs;     /* path -> struct log */
    /* The logs whose archives are not named after them, by the pattern of those names. */
    GHashTable *logs_by_pattern;
    GPtrArray *folders; /* the folder INPUTs, as absolute paths */
};

static inline bool sighting_is_live(const struct sighting *sighting)
{
    return sighting->log && g_str_equal(sighting->path, sighting->log->path);
}

/* sightings.c */

/* Lists the regular files that the INPUTs stand for now, and those that may be earlier generations
 * of their logs. The first listing also sets up tracker->pipes, and is the only one to fail. */
struct survey *survey_new(struct tracker *tracker, GError **error);
void survey_free(struct survey *survey);
/* Adds the file INPUTs to tracker->roots: from now on their new generations are read. */
void survey_note_roots(const struct survey *survey);

/* logs.c */

/* Makes the logs of the tracker's trails. */
void logs_init(struct survey *survey);
/* Adds the log if it is not there. It belongs to the survey. */
struct log *log_at(struct survey *survey, const char *path);
/* The log whose earlier archives have names like this one, though unlike its own; or NULL. */
struct log *log_by_pattern(const struct survey *survey, const char *path);
/* If the link that now leads to the new log led to another file beside it, as under rotatelogs,
 * makes that file's trails the earlier generations of log. */
void log_follow_link(struct survey *survey, struct log *log, const struct input *link);
/* Is it among this run's inputs, and not only among those of a run that shares the state file? */
bool log_is_input(const struct survey *survey, const struct log *log);
/* log may be NULL. */
void sighting_set_log(struct sighting *sighting, struct log *log);
/* Makes the sighting's file that of the trail. */
void sighting_attach(struct survey *survey, struct sighting *sighting, struct trail *trail);
/* Gives each input that has no log yet the one that its name hints at, if there is any. */
void logs_guess(struct survey *survey);
/* Is this file, which begins with nothing that we know, a generation of sighting->log that was
 * written and rotated between two surveys? */
bool log_has_unseen_generation(const struct survey *survey, const struct sighting *sighting,
                               bool is_packed);
/* Could a file that no evidence ties to sighting->log still be an old generation of it? */
bool log_has_archive(const struct sighting *sighting);

/* identify.c */

/* Gives a trail to each undecided sighting that needs one and whose file can be examined, and adds
 * the new ones to tracker->trails. */
void survey_identify(struct survey *survey);

/* order.c */

/* Which of two generations of a log is the older, as far as their files' times and names tell? */
int sighting_compare_age(const struct sighting *a, bool a_is_packed, const struct sighting *b,
                         bool b_is_packed);
/* Sorts tracker->trails by log and by age, and links each trail to the one before it. */
void survey_put_in_order(struct survey *survey);

/* gaps.c */

/* Notes a problem wherever the trails, which are in order, show that records may be missing. */
void survey_report_gaps(struct survey *survey);
