/* Makes inputs of the members of a zip or a tar. Those of a plain tar are read where they lie, and
 * the others from one temporary file. No member's name ever reaches the file system. */
#pragma once

#include "core/input/archive/member_spool.h"
#include "core/input/listing/content.h"

/* The first two are for an archive together with those within it. */
enum {
    MAX_MEMBERS = 200000, /* files and folders */
    MAX_NAME_BYTES = 64 << 20,
    MAX_NESTING = 4,
};

/* What the archives of one listing share. It starts zeroed but for job. */
struct unpacker {
    const struct job *job; /* for its rules, left_out and progress, which may all be NULL */
    struct member_spool *spool;
    unsigned files_held;
    const char *outermost;
    size_t members, name_bytes;
    uint64_t bytes_read; /* added to job->progress, until unpacker_clear takes them back */
};
void unpacker_clear(struct unpacker *unpacker);
/* Starts the count for an archive that is in no other, and borrows its name. */
void unpacker_begin(struct unpacker *unpacker, const struct input *archive);
/* Counts a file or a folder. Fails with ERROR_FAILED past a limit. */
bool unpacker_count(struct unpacker *unpacker, const char *name, GError **error);

/* Appends a struct input * to members for each file, in the archive's order. Its name is the
 * archive's, a slash and its own without `.` and `..`; its {path} begins with folder, unless that
 * is NULL; it has no stem yet. Links, devices, what the rules do not choose and known binary
 * formats go to job->left_out. Damage within a member is that input's, and any other is an
 * unreadable input in faults. Fails past a limit, when TMPDIR is full, or when cancelled. */
bool archive_unpack(struct unpacker *unpacker, const struct input *archive, enum content kind,
                    const char *folder, GPtrArray *members, GPtrArray *faults, GError **error);
