/* A log at one moment: how much of each part there is to read. It never changes; the loader makes
 * a new one instead. Shared (shared.h). */
#pragma once

#include "core/preview/log/part.h"
#include "core/preview/position.h"

struct extent {
    struct part *part;
    struct input input;  /* the part's, borrowed, with the size that it had at that moment */
    uint64_t mark_count; /* if the part has marks */
    bool loading;        /* it is still being copied */
    const struct extent *earlier; /* the generation before it, or NULL */
    bool awaits_earlier;          /* one of the generations before it is loading */
    bool unsettled;               /* its last record may be unfinished */
};

struct log {
    /* Changes when an input is read anew. Within one epoch, a later log only appends. */
    uint64_t epoch;
    uint64_t size;
    double loaded;   /* the fraction of the inputs that has been read; 1 unless loading */
    bool loading;    /* there is more to copy */
    bool pipe_open;  /* a pipe may bring more */
    bool unsettled;  /* some extent is unsettled */
    char *shortfall; /* why part of an input could not be copied and is not shown, or NULL */
    char *refusal;   /* why the first of the inputs that need an encoding was refused, or NULL */
    size_t refused_count;
    const struct ruleset *chosen_by; /* whose `include` and `exclude` gave these files, or NULL */
    log_position numbered;           /* lines have been counted up to here */
    GPtrArray *files;                /* struct part *: the inputs as they are, undecoded */
    size_t count;
    struct extent extents[]; /* indexed by position_part */
};

/* Returns an empty log with room for `most` extents. */
struct log *log_new(size_t most);
/* Takes a reference to part. */
struct extent *log_add(struct log *log, struct part *part, uint64_t size);

/* How many bytes of the log lie before position, and the reverse. */
uint64_t log_bytes_before(const struct log *log, log_position position);
log_position log_position_after(const struct log *log, uint64_t bytes);
/* As preview_inputs. */
GPtrArray *log_inputs(const struct log *log);
