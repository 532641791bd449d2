/* What the parts of core/output/folder.h share. */
#pragma once

#include "core/output/folder.h"

#include <semaphore.h>

#define SUCCESS_MARKER "_SUCCESS"
#define STAGING_PREFIX "_temporary"
/* Mirrors the output folder, so that a new folder is published, whole, by one rename. */
#define STAGING_FOLDER STAGING_PREFIX "-logsplit"

enum folder_mode { FOLDER_STAGED, FOLDER_SHARE, FOLDER_IN_PLACE };

/* What stood at a path when it was last inspected. */
enum found { FOUND_NOTHING, FOUND_EMPTY_FOLDER, FOUND_FOLDER, FOUND_FILE, FOUND_LINK };

/* An output, or a folder on the way to one. */
struct folder_file {
    char *path;
    struct folder_file *parent; /* NULL for the output folder itself */
    bool is_folder;
    enum found found;
    uint64_t found_size;
    mode_t found_mode;
    gid_t found_group;
    bool is_appended; /* what was found stays, and gets the new bytes */
    bool is_made;     /* it exists in the staging folder or, in place, has been taken on */
    uint64_t written; /* by this run */
    GBytes *header;   /* see folder_keep_header */
};

struct folder {
    const struct job *job;
    enum folder_mode mode;
    int fd, staging_fd;   /* -1 until needed; fd holds the lock */
    GPtrArray *made;      /* the output folder and its parents, as far as this run made them */
    bool keeps_staging;   /* a rollback failed, and left old files there */
    bool marker_is_gone;  /* in place: the old _SUCCESS has been removed */
    GPtrArray *inputs;    /* a reference, or NULL */
    GHashTable *input_at; /* the same inputs, as a set by device and inode */
    struct readers fixed_readers;
    const struct readers *readers; /* those or, in place, the report's */
    GPtrArray *series;             /* char *, whose old parts are still to be removed */

    /* In place. */
    struct folder_watcher watcher;
    struct own_outputs *own;
    struct report *report;
    size_t made_count; /* the entries before this one are made */

    sem_t descriptors; /* how many more outputs may be open at once */

    pthread_mutex_t lock; /* for claims, and for own */
    struct folder_file root;
    GPtrArray *entries; /* struct folder_file *, each folder before what it holds */
    GHashTable *by_path;
};

/* folder.c */

/* Fails with "cannot ACTION DIR/PATH" and the text of errno. */
bool folder_fail(const struct folder *folder, const char *action, const char *path, GError **error);
bool folder_is_input(const struct folder *folder, const struct stat *status);
bool folder_refuse_input(const struct folder *folder, const char *path, GError **error);

/* claims.c */

/* Sets entry->found, given its parent's, and fails unless the run may put entry there. */
bool folder_inspect(const struct folder *folder, struct folder_file *entry, GError **error);

/* Is the file, whose status this is, among folder->own? */
bool folder_owns(const struct folder *folder, const char *path, const struct stat *status);

/* modes.c: the first two report failure through errno. */

/* A file that replaces another is private until modes_take_over. */
int modes_create_file(const struct folder *folder, int at, const char *path, int flags,
                      bool replaces);
bool modes_make_folder(const struct folder *folder, int at, const char *path);
/* Gives fd the mode and group of the file that was found, as far as the readers allow. */
void modes_take_over(const struct folder *folder, const struct folder_file *file, int fd);
/* Before bytes are added to fd: closes it to all but the readers, with a warning. */
bool modes_narrow(const struct folder *folder, const char *path, int fd, const struct stat *status,
                  struct report *report, GError **error);

/* series.c */

/* The paths of the parts of folder->series that exist and are not the run's. NULL on failure, as
 * when one is an input. */
GPtrArray *series_find_old_parts(struct folder *folder, GError **error);

/* lock.c */

/* Makes and locks the output folder and clears up after a killed run, unless that has been done. */
bool folder_acquire(struct folder *folder, GError **error);
/* Unlocks it, and removes the folders that were made if they are empty. */
void folder_release(struct folder *folder);
/* Sets root.found. */
void folder_inspect_root(struct folder *folder);

/* tree.c: these report failure through errno. */

/* The names in a folder, without `.` and `..`; NULL on failure. */
GPtrArray *tree_list(int top, const char *path);
/* Does a path that was read from a file stay below the folder that it is relative to? */
bool tree_path_is_safe(const char *path);
/* Opens a file below top without following any link. */
int tree_open(int top, const char *path, int flags);
/* The same for a new file in the output folder; it makes the folders on the way too. */
int tree_create(const struct folder *folder, const char *path, int flags, bool replaces);
/* Removes the folders on the way to path, as far as they are empty. */
void tree_remove_empty_parents(int top, const char *path);
bool tree_sync(int top, const char *path);
/* Appends all of the file `from` to the file `to`. */
bool tree_copy(int from, int to);

/* staging.c */

bool staging_make(struct folder *folder, GError **error);
/* Removes the staging folder, except for inputs that lie in it. True if it is gone. */
bool staging_remove(const struct folder *folder);
bool staging_add_folder(struct folder *folder, struct folder_file *entry, GError **error);
bool staging_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                   size_t count, GError **error);
/* Makes the files that were never written, and flushes everything if job->output.sync. */
bool staging_complete(struct folder *folder, GError **error);

/* append.c */

/* Notes in the staging folder what --append is about to do, for append_undo_killed_run. */
bool append_announce(struct folder *folder, GError **error);
void append_withdraw_notice(const struct folder *folder);
/* Adds the staged bytes to the file that was found. Even a failure may have added some. */
bool append_staged(const struct folder *folder, const struct folder_file *file,
                   struct report *report, GError **error);
bool append_undo(const struct folder *folder, const struct folder_file *file);
/* Takes back what a run had published when it was killed in the midst of --append. */
bool append_undo_killed_run(const struct folder *folder, GError **error);

/* publish.c */

/* Looks for an old _SUCCESS, and fails if it is something that may not be removed. */
bool folder_find_marker(const struct folder *folder, bool *found, GError **error);

/* in_place.c */

bool in_place_remove_marker(struct folder *folder, GError **error);
bool in_place_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                    size_t count, GError **error);
