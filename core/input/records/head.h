/* The beginning of a multi-line record that had to be given before its end was known: at a pause,
 * at the end of a run, or at a rotation. The lines that continue it, its tail, are routed and
 * masked by it. Immutable and reference-counted; any thread. */
#pragma once

#include "core/input/saved.h"
#include "core/job/job.h"
#include "rules/route/mask.h"

enum { MAX_HEAD_PIECES = 16 };

struct record_head {
    GString *text;                  /* whole lines; empty if a mask gave up on them */
    uint32_t ends[MAX_HEAD_PIECES]; /* of the pieces in which it was given */
    size_t piece_count;
    struct input *input;           /* a copy */
    struct timestamp time;         /* known only under `unwrap`; else the clock tells */
    struct timestamp since, until; /* of the run that gave it */
};

/* The head after raw has been given, as the tail of `earlier` if that is not NULL. */
struct record_head *record_head_new(struct record_head *earlier, struct bytes raw,
                                    const struct input *input, struct timestamp time,
                                    const struct job *job);
struct record_head *record_head_ref(struct record_head *head); /* accepts NULL */
void record_head_unref(struct record_head *head);              /* accepts NULL */

/* Keeps head, which may be NULL, in extras under a name and a number. The text is masked unless
 * masker is NULL. */
void record_head_save_at(GVariantDict *extras, const char *name, size_t number,
                         const struct record_head *head, struct masker *masker);
/* NULL if extras holds none there. */
struct record_head *record_head_restore_at(GVariantDict *extras, const char *name, size_t number,
                                           const struct input *input);
