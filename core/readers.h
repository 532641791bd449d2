/* Who may read what a run writes: nobody who cannot read all of its inputs. Calls that can fail
 * report as those of core/os.h do. */
#pragma once

#include "rules/bytes.h"

#include <sys/stat.h>

/* Zeroed, it stands for everyone. The umask applies on top. */
struct readers {
    enum { READERS_ALL, READERS_GROUP, READERS_OWNER } kind;
    gid_t group; /* for READERS_GROUP */
};

struct input;

#define OWNER_ONLY ((struct readers){ .kind = READERS_OWNER })

/* Takes out those who cannot read the input: as it is now if fd has it open, and as it was listed
 * if fd is -1. A pipe without a name, a socket or a terminal takes out nobody. */
void readers_limit(struct readers *readers, const struct input *input, int fd);
/* inputs is an array of struct input *, or NULL. */
struct readers readers_of_inputs(const GPtrArray *inputs);

/* Opens with O_CREAT and flags, which should include O_EXCL. */
int readers_create(struct readers readers, int at, const char *path, int flags);
bool readers_make_folder(struct readers readers, int at, const char *path);
/* The permissions of mode, less those that would let others than readers in, on a file of group. */
mode_t readers_allow(struct readers readers, mode_t mode, gid_t group);
