/* The sink's hold on the output folder: its lock, the descriptors, staging and the commit. Paths
 * are relative to the folder. Nothing is written outside it, or to an input. */
#pragma once

#include "core/job.h"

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
/* Appends. Several threads may write, each to a different file, under any descriptor limit. */
bool folder_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                  size_t count, GError **error);

/* When appending: is there a file at path that new bytes would follow, and how long is it? */
bool folder_appends_to(struct folder *folder, const char *path, uint64_t *size);
/* Reads the start of such a file. Returns the length, or -1 with error. */
ssize_t folder_read_start(struct folder *folder, const char *path, char *buffer, size_t size,
                          GError **error);

/* Checks every destination, removes an old _SUCCESS, moves the files into place, and writes
 * _SUCCESS unless the report has problems. Sets report->other_files. On failure it rolls back. */
bool folder_publish(struct folder *folder, struct report *report, GError **error);
