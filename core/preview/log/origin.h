/* One input of the log, as the loader looks after it: found to be plain text or copied into a
 * spool, and then watched. One thread. */
#pragma once

#include "core/preview/log/log.h"
#include "core/preview/log/pipe_copy.h"
#include "core/preview/log/spool.h"

enum origin_stage {
    STAGE_UNSEEN,   /* too little has been read to tell what it is */
    STAGE_IN_PLACE, /* plain text */
    STAGE_QUEUED,   /* for a spool */
    STAGE_COPYING,
    STAGE_COPIED, /* or as much of it as could be read */
};

enum { ORIGIN_HEAD_SIZE = 256 };

struct origin {
    struct errand *errand;
    struct part *file;
    struct pipe_copy *pipe; /* if file is its copy */
    enum origin_stage stage;
    bool is_growing; /* it is read as something that is still being written */
    bool is_idle;    /* its spool waits for more */

    uint64_t size; /* of file, as far as it is shown */
    int64_t grew_at;
    bool is_settled;             /* it has not grown lately */
    bool grew_after_settling;    /* so what was taken for a whole record may not have been */
    bool is_gone;                /* its name leads elsewhere, or it never had one */
    char head[ORIGIN_HEAD_SIZE]; /* tells a file that was truncated and has regrown */
    size_t head_size;

    struct spool *spool;
    struct spool_state text; /* with a reference to its part, which may be NULL */
    GError *spool_error;     /* why the spool lacks the rest of the file, or NULL */
};

/* Borrows errand and pipe, which is NULL unless input is its copy. */
struct origin *origin_new(struct errand *errand, const struct input *input, struct pipe_copy *pipe);
void origin_free(struct origin *origin);

enum origin_change { ORIGIN_SAME, ORIGIN_CHANGED, ORIGIN_REWRITTEN };
/* Looks at the file, and tells the user if it has shrunk or vanished. A file's growth counts only
 * while following; a pipe's always does. */
enum origin_change origin_watch(struct origin *origin, bool following);
/* Leaves STAGE_UNSEEN if it can. */
void origin_sniff(struct origin *origin, const struct job *job);
/* One step of copying; false if there is nothing to do for now. When job->merge is set, its inputs
 * are copied instead of the origin's own file. */
bool origin_copy(struct origin *origin, const struct job *job);

bool origin_is_packed(const struct origin *origin);
bool origin_is_loading(const struct origin *origin);
bool origin_is_open_pipe(const struct origin *origin);
void origin_add_to(const struct origin *origin, struct log *log);
