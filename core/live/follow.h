/* Runs that write as they go: --follow, --state, or both. */
#pragma once

#include "core/job/input.h"
#include "core/job/job.h"

/* Steers a run from outside. The two requests are safe in a signal handler and on any thread, also
 * before the run starts. */
struct follow_control;
struct follow_control *follow_control_new(GError **error);
void follow_control_free(struct follow_control *control); /* accepts NULL */
/* The run writes what it holds, saves its state and returns its report. */
void follow_request_stop(struct follow_control *control);
/* The run asks for new rules, which apply from the next record on, and reopens its outputs. */
void follow_request_reload(struct follow_control *control);

/* The callbacks may be NULL, and are called on the thread of follow_run. */
struct follow_options {
    /* The INPUT arguments, as for inputs_list. The run lists them itself, again and again, and
     * does not look at job->inputs. */
    const char *const *arguments;
    const struct input *standard_input; /* if not NULL, what `-` stands for: a spooled copy */
    bool follows;                       /* false: read what is there now, and return */
    const char *state_file;             /* may be NULL */
    struct follow_control *control;
    /* May be NULL. Open regular files (struct input *) that were among the INPUTs earlier and have
     * since been rotated away or removed, oldest first. The run reads what its state does not know
     * of them before their successors. */
    const GPtrArray *rotated_inputs;

    /* Returns a reference that the run takes over, or NULL with error. The run then keeps its old
     * rules and says why in a note, as it does if the new ones cannot be followed. */
    const struct ruleset *(*reload)(void *context, GError **error);
    /* Each note as it arises, such as that an input was truncated. Notes given here are left out
     * of the returned report, except problems, which decide the exit status. */
    void (*notify)(void *context, enum note_kind kind, const char *text);
    /* After each round of reading, the report so far. */
    void (*count)(void *context, const struct report *report);
    void *context;
};

/* Fails with ERROR_USAGE if the rules or the job ask for what such a run cannot do. follow_run
 * begins with this. */
bool follow_check(const struct job *job, const struct follow_options *options, GError **error);

/* Appends in place until it is stopped or, if it does not follow or has only pipes, until the
 * inputs end. job->output.existing applies to the files that are not empty and that no run with
 * this state file has written. Returns the concluded report, or NULL on failure. A missing INPUT is
 * a failure only at the start, and only if the state file does not know it. */
struct report *follow_run(const struct job *job, const struct follow_options *options,
                          GError **error);
