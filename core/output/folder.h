/* The output folder: its lock, the descriptors, staging and the commit. Paths
 * are relative to the folder. Nothing is written outside it, or to an input, and what is written
 * can be read only by the readers of the inputs. */
#pragma once

#include "core/base/readers.h"
#include "core/job/job.h"

#include <sys/stat.h>

struct folder;
struct folder_file;

/* Borrows job. Files are staged until folder_publish. The folder is made and locked at once if the
 * rules write files, else when the first file is claimed. Fails if another run holds it. */
struct folder *folder_open(const struct job *job, GError **error);
/* Removes whatever was staged and not published, and the folder if this run made it and it is
 * empty. Accepts NULL. */
void folder_free(struct folder *folder);

/* Makes path one of the run's outputs, which exists after publishing even if it stays empty. The
 * same path gives the same file. Fails with ERROR_EXISTS, or if path is an input or is wanted as
 * both file and folder. Any thread. */
struct folder_file *folder_claim(struct folder *folder, const char *path, GError **error);
/* Appends. Several threads may write, each to a different file, under any descriptor limit: a file
 * is open only for the length of the call, so the pieces should be large. */
bool folder_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                  size_t count, GError **error);

/* A series is a path with TEMPLATE_INDEX_MARK in it. The caller frees the path of the part. */
char *series_part(const char *series, unsigned index);
/* With --force, the parts of series that the run does not claim are removed when it publishes. One
 * thread at a time. */
void folder_replace_series(struct folder *folder, const char *series);

/* When appending: is there a file at path that new bytes would follow, and how long is it? */
bool folder_appends_to(struct folder *folder, const char *path, uint64_t *size);
/* Reads part of such a file. Returns the length, or -1 with error. */
ssize_t folder_read(struct folder *folder, const char *path, uint64_t offset, char *buffer,
                    size_t size, GError **error);

/* Checks every destination, removes an old _SUCCESS, moves the files into place, and writes
 * _SUCCESS unless the report has problems. Sets report->other_files. On failure it rolls back. */
bool folder_publish(struct folder *folder, struct report *report, GError **error);

/* For a run that is spread over machines. */

/* As folder_open, for a job whose inputs do not say who may read them. */
struct folder *folder_open_for(struct readers readers, const struct job *job, GError **error);
/* One share of the run. It takes no lock and leaves the output folder as it is, though claims are
 * checked against it. Each file's new bytes go to staging/PATH; staging must exist and be empty,
 * and folder_free leaves it alone. */
struct folder *folder_open_share(struct readers readers, const struct job *job, const char *staging,
                                 GError **error);
/* Makes every claimed file exist in staging, on disk if job->output.sync. */
bool folder_close_share(struct folder *folder, GError **error);
/* The strings that folder_replace_series has kept. */
const GPtrArray *folder_series(const struct folder *folder);
/* On a folder from folder_open_for: claims path, whose new bytes are those of the file source,
 * which stays as it is. */
bool folder_adopt(struct folder *folder, const char *path, const char *source, GError **error);

/* For a run that writes as it goes, on which folder_publish only adds _SUCCESS. */

/* Told of each change before it is made, from any thread. False, with error, prevents it. */
struct folder_watcher {
    bool (*creating)(void *context, const char *path, GError **error);
    /* fd is the file, open for reading too, and status its state before the write. */
    bool (*writing)(void *context, const char *path, int fd, const struct stat *status,
                    const struct bytes *parts, size_t count, GError **error);
    void *context;
};

/* The files to which job->output.existing does not apply: they are always appended to. */
struct own_outputs {
    GHashTable *paths;      /* a set of strings; the folder adds each file that it takes on */
    int64_t changed_before; /* and any file last changed before this, in microseconds since 1970 */
};

/* Files are appended to where they stand. A write that fails is taken back, and a file that someone
 * has moved away is made anew. Borrows own and report, whose readers may become fewer while no
 * thread writes. */
struct folder *folder_open_in_place(const struct job *job, struct folder_watcher watcher,
                                    struct own_outputs *own, struct report *report, GError **error);
/* A claim changes nothing, so that a refusal of the next one leaves the folder as it was. This
 * makes or replaces the files that have been claimed and not yet written, and removes the old parts
 * of series. No thread may be writing. Does nothing on other folders. */
bool folder_make_claimed(struct folder *folder, GError **error);
/* What file must begin with if someone empties it or moves it away while it is written in place.
 * Copies header. Does nothing on other folders. */
void folder_keep_header(struct folder *folder, struct folder_file *file, struct bytes header);
/* Replaces job->inputs as the files that must not be written, and keeps a reference. */
void folder_protect(struct folder *folder, GPtrArray *inputs);
/* Forgets what was claimed, which ends the life of every folder_file. */
void folder_forget_files(struct folder *folder);
/* Opens a file for reading and writing without making or claiming it. Returns -1 with no error if
 * there is no such regular file, or it is an input. */
int folder_open_existing(struct folder *folder, const char *path, GError **error);
/* Removes a file that folder_open_existing has opened, and the folders that this leaves empty.
 * False with errno. */
bool folder_remove(struct folder *folder, const char *path);
/* Flushes to disk the files at paths, a set of strings, and the folders that lead to them. Files
 * that are gone are skipped. */
bool folder_sync(struct folder *folder, GHashTable *paths, GError **error);
