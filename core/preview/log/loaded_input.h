/* The loader's state for one input: whether it is read in place or from a spool, and how it has
 * changed. One thread. */
#pragma once

#include "core/preview/log/log.h"
#include "core/preview/log/pipe_copy.h"
#include "core/preview/log/spool.h"

enum loaded_input_stage {
    STAGE_UNSEEN,   /* too little has been read to tell what it is */
    STAGE_IN_PLACE, /* plain text */
    STAGE_QUEUED,   /* waiting to be spooled */
    STAGE_COPYING,
    STAGE_COPIED, /* spooled, as far as it could be read */
};

enum { LOADED_INPUT_HEAD_SIZE = 256 };

struct loaded_input {
    struct task_run *task_run;
    struct part *file;
    struct pipe_copy *pipe;       /* if file is its copy */
    size_t index;                 /* of its extent in the log */
    struct loaded_input *earlier; /* the generation before it, or NULL */
    bool has_successor;
    struct handover *handover; /* what its spool of records left for the successor, or NULL */
    enum loaded_input_stage stage;
    bool is_judged;  /* loaded_input_judge has looked at its encoding */
    GError *refusal; /* why a run would refuse its encoding, or NULL; none of its text is shown */
    bool is_growing; /* it is read as something that is still being written */
    bool is_idle;    /* its spool waits for more */

    uint64_t size; /* of file, as far as it is shown */
    int64_t grew_at;
    bool is_settled;          /* it has not grown lately */
    bool grew_after_settling; /* a pause may have been mistaken for the end of a record */
    bool is_gone;             /* renamed or removed, or it never had a name */
    /* The first bytes, to detect a file that was truncated and has regrown. */
    char head[LOADED_INPUT_HEAD_SIZE];
    size_t head_size;

    struct spool *spool;
    struct spool_state text; /* with a reference to its part, which may be NULL */
    GError *spool_error;     /* why the spool lacks the rest of the file, or NULL */
};

/* Borrows task run and pipe, which is NULL unless input is its copy. */
struct loaded_input *loaded_input_new(struct task_run *task_run, const struct input *input,
                                      struct pipe_copy *pipe);
void loaded_input_free(struct loaded_input *loaded_input);

enum loaded_input_change { LOADED_INPUT_SAME, LOADED_INPUT_CHANGED, LOADED_INPUT_REWRITTEN };
/* Makes loaded input, which has not been read yet, the next generation of earlier, which may be
 * NULL. Returns what that did to earlier. */
enum loaded_input_change loaded_input_continue(struct loaded_input *loaded_input,
                                               struct loaded_input *earlier, const struct job *job);
/* Looks at the file, and tells the user if it has shrunk or vanished. A file's growth counts only
 * while following; a pipe's always does. */
enum loaded_input_change loaded_input_watch(struct loaded_input *loaded_input, bool following);
/* Checks the encoding as a run would, unless that has been done. It may read the whole file. */
enum loaded_input_change loaded_input_judge(struct loaded_input *loaded_input,
                                            const struct job *job);
/* Chooses the stage of an input in STAGE_UNSEEN, once it has enough bytes. */
void loaded_input_classify(struct loaded_input *loaded_input, const struct job *job);
/* One step of copying; false if there is nothing to do for now. When job->merge is set, its inputs
 * are copied instead of the loaded input's own file. */
bool loaded_input_copy(struct loaded_input *loaded_input, const struct job *job);

bool loaded_input_is_packed(const struct loaded_input *loaded_input);
bool loaded_input_is_loading(const struct loaded_input *loaded_input);
bool loaded_input_is_open_pipe(const struct loaded_input *loaded_input);
void loaded_input_add_to(const struct loaded_input *loaded_input, struct log *log);
