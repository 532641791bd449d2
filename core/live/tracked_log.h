/* A tracked log is one generation of a log: its content, how far it has been read, and the file
 * that holds it for now. Rotation moves a tracked log from file to file. */
#pragma once

#include "core/input/handover.h"
#include "core/input/records/block.h"
#include "core/live/fingerprint.h"

#define NEVER G_MAXINT64
#define SECOND G_GINT64_CONSTANT(1000000000)
/* File times come from a clock that ticks only every few milliseconds. */
#define CLOCK_TICK (SECOND / 50)

/* The time of birth tells a reused inode from the old one, where the file system keeps it. */
struct file_id {
    uint64_t device, inode;
    int64_t born; /* nanoseconds since 1970, or 0 */
};

/* A file at one moment. Times are nanoseconds since 1970. */
struct file_look {
    struct file_id id;
    uint64_t size;
    int64_t modified, changed;
    bool is_deleted;
};

/* Looks at fd if it is not -1, else at path. False with errno. */
bool file_look(int fd, const char *path, struct file_look *out);
guint file_id_hash(const void *id);
gboolean file_id_equal(const void *one, const void *other);

/* Without `.` and `..`; links are not followed. The caller frees it. */
char *path_absolute(const char *path);

/* Gives input a copy of these values for {file}, {stem} and {path}. */
void input_rename(struct input *input, const struct input_names *names);

/* The numbers are part of the state format. */
enum role {
    ROLE_READ,
    ROLE_COPY,    /* a copy of what another tracked log holds */
    ROLE_IGNORED, /* it lies near a file INPUT, and is not a part of that log to be read */
};

enum location {
    TRACKED_LOG_LISTED,  /* among the inputs */
    TRACKED_LOG_HELD,    /* moved away or deleted, and still open */
    TRACKED_LOG_DORMANT, /* where it was, but not an input of this run */
    TRACKED_LOG_LOST,    /* no file is known to hold it */
};

/* What the state file keeps of a tracked log, besides its input's names. */
struct stored_tracked_log {
    char *path; /* absolute */
    char *log;  /* the path of its log's live file */
    enum role role;
    struct file_id id;
    struct fingerprint content; /* decompressed; covers at least what has been given */
    struct fingerprint packed;  /* of the file itself; empty unless it is compressed */
    int64_t known_since;        /* when the tracked log was made */
    int64_t filled_at;          /* when it was first seen with content */
    int64_t seen_at;            /* the content was no longer than that until this time */
    int64_t lost_at;            /* 0 until a rescan has looked everywhere for it */
    bool is_accounted_for;      /* its file is gone, and any gap has been reported */
    bool was_truncated;         /* the file with this id now holds something else */
    bool is_finished;           /* the unfinished last line has been given too */
    bool is_cut_short;          /* packed, and either damaged or still being written */
    uint64_t offset;
    GVariant *saved; /* from feed_save; NULL before the first read */
};

struct tracked_log {
    struct stored_tracked_log stored;
    struct input *input; /* its names are those that the log had before it was rotated */

    enum location location;
    struct file_look verified;    /* the file when it was last found to hold the content */
    struct tracked_log *previous; /* the last generation before it that has content; may be NULL */
    bool has_inferred_log;        /* it is a rotated file from a state file of 1.0 */
    bool is_placed;               /* it has its final place among its log's generations */
    char *truncated_name; /* of the file that this rescan found truncated, until that is reported */
    bool was_unseen;      /* it had been rotated when it was found, in this rescan */
    bool is_due;          /* there may be something to read */
    bool is_superseded;   /* the writer has gone on to a newer file */
    bool awaits_rescan;   /* it is not read before it is due again */
    bool awaits_previous; /* it is not begun before that one is finished */
    bool ends_in_mid_line; /* the file, when it was last read */
    bool holds_record;
    uint64_t read_size; /* of the file, when it was last read */
    int64_t active_at;  /* when that changed, on the monotonic clock */

    int fd, watch; /* -1 if none */
    GList open_link;
    struct block_source *feed;
    struct clock clock;
    struct handover *handover; /* from its feed's end, if this run saw that */
};

/* Takes input. The tracked log is the live file of a log of its own. */
struct tracked_log *tracked_log_new(struct input *input, const char *path);
/* The tracked log must be closed. */
void tracked_log_free(struct tracked_log *tracked_log);

void tracked_log_set_log(struct tracked_log *tracked_log, const char *log);

/* Has it no file, or only one that has been deleted? */
static inline bool tracked_log_is_orphan(const struct tracked_log *tracked_log)
{
    return tracked_log->location == TRACKED_LOG_LOST ||
           (tracked_log->location == TRACKED_LOG_HELD && tracked_log->verified.is_deleted);
}

static inline bool tracked_log_is_packed(const struct tracked_log *tracked_log)
{
    return tracked_log->stored.packed.length > 0;
}

/* Does fd still hold the tracked log? */
enum finding tracked_log_verify(const struct tracked_log *tracked_log, int fd);
/* Notes content that was just seen. */
void tracked_log_set_content(struct tracked_log *tracked_log, const struct fingerprint *content);

/* The value of an ENTRY_INPUT, as a floating reference. */
GVariant *tracked_log_save(const struct tracked_log *tracked_log);
/* NULL if tracked_log_save cannot have made value. */
struct tracked_log *tracked_log_load(GVariant *value);
/* To call once all are loaded: gives those of 1.0 that lie in an olddir the log they came from. */
void tracked_logs_correct_inferred_logs(const GPtrArray *tracked_logs);

/* Before the first read: fixes the path that the globs of `encoding` see, so that the offsets keep
 * their meaning whatever the file is renamed to. */
void tracked_log_pin_encoding(struct tracked_log *tracked_log, const struct ruleset *rules);
