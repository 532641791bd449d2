/* What a regular file held at one moment, to tell later whether it has only grown since. */
#pragma once

#include "rules/base/bytes.h"

#include <sys/stat.h>

struct snapshot {
    bool is_taken;
    uint64_t length;   /* of the part that it describes, from the file's start */
    uint64_t checksum; /* of the start, middle and end of that part; the same on every machine */
    ino_t inode;
    off_t file_size;
    struct timespec modified, status_changed;
};

enum file_change { FILE_INTACT, FILE_SHRANK, FILE_REWRITTEN, FILE_REPLACED, FILE_UNREADABLE };

/* False, leaving it untaken, if the file is shorter than length or cannot be read. */
bool snapshot_take(struct snapshot *snapshot, int fd, uint64_t length);
/* The same in two steps, for a caller that has the file's status, and later its first bytes. */
struct snapshot snapshot_begin(const struct stat *status);
bool snapshot_complete(struct snapshot *snapshot, int fd, uint64_t length, struct bytes start);
/* FILE_INTACT also if the file has grown or been renamed, or the snapshot is untaken. One fstat
 * while nothing happens to the file. FILE_UNREADABLE sets errno. Any thread. */
enum file_change snapshot_compare(const struct snapshot *snapshot, int fd);
