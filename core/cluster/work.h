/* The work folder, where the steps meet. A step works in an attempt folder of its own and then
 * renames that to the step's name, so a result is whole or absent, and the first one stands:
 *
 *     plan/summary    range:N/summary, data    merge:N/summary, files/, stdout
 *
 * A summary is a GVariant with a checksum, stored with the version, the plan and the step. */
#pragma once

#include "core/base/readers.h"
#include "core/cluster/cluster.h"

struct work {
    const char *folder;
    char *plan_id; /* NULL until the plan has been read or made */
    bool sync;
    struct readers readers; /* of the results */
};

/* Such as "range:3". The caller frees these two. */
char *step_name(enum step_kind kind, unsigned number);
/* The path of an entry in a step's result. */
char *work_path(const struct work *work, const char *step, const char *entry);

/* The summary of a step, for the caller to unref. Fails if it is missing, damaged, of another type
 * or from another plan. Reading the plan's sets plan_id. */
GVariant *work_read(struct work *work, const char *step, const char *type, GError **error);

/* Calls attempt with an empty folder, and makes that the step's result. attempt returns the
 * summary, as a floating reference, or NULL on failure. Does nothing if there is a result. */
bool work_produce(const struct work *work, const char *step,
                  GVariant *(*attempt)(void *context, const char *folder, GError **error),
                  void *context, GError **error);

/* Creates a file of an attempt; -1 on failure. work_close always closes it, and passes ok on. */
int work_create(const struct work *work, const char *path, GError **error);
bool work_close(const struct work *work, int fd, const char *path, bool ok, GError **error);

/* Only one commit may run, and none after one that was killed, which may have appended. */
bool work_begin_commit(const struct work *work, GError **error);
/* Removes the work if it was published, and else allows another commit. */
void work_end_commit(const struct work *work, bool published);
