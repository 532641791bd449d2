/* Who may read what a run writes: nobody who cannot read all of its inputs. Calls that can fail
 * report as those of core/base/os.h do. */
#pragma once

#include "rules/base/bytes.h"

#include <sys/stat.h>

/* Zeroed, it stands for everyone. The umask applies on top. */
struct readers {
    enum { READERS_ALL, READERS_GROUP, READERS_OWNER } kind;
    gid_t group; /* for READERS_GROUP */
};

#define OWNER_ONLY ((struct readers){ .kind = READERS_OWNER })

/* Opens with O_CREAT and flags, which should include O_EXCL. */
int readers_create(struct readers readers, int at, const char *path, int flags);
bool readers_make_folder(struct readers readers, int at, const char *path);
/* The permissions of mode, less those that would let others than readers in, on a file of group. */
mode_t readers_allow(struct readers readers, mode_t mode, gid_t group);
