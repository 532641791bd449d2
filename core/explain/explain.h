/* What sets a selection of records apart from the rest of a log. The log is read twice: first to
 * choose findings, then to count them exactly. The result does not depend on the threads. */
#pragma once

#include "core/scan/scanner.h"

enum { DEFAULT_FINDINGS = 10, MAX_FINDINGS = 100 };

/* A number of records inside the selection, and one outside it. */
struct sides {
    uint64_t inside, outside;
};

struct finding {
    char *where;          /* a condition for -w: valid UTF-8 without ASCII control bytes */
    struct sides records; /* exactly those that it takes */
    /* For one that takes none outside: its first time, as 2024-03-07T02:13:04. Else NULL. */
    char *first_at;
};

struct explanation {
    struct sides records;
    GArray *findings; /* struct finding, strongest first; none if either side is empty */
};

/* Narrows the selection beyond the job's own filters. Each worker thread has a state of its own. */
struct selector {
    void *(*state_new)(void *context);
    void (*state_free)(void *state);
    /* Asked about the record that the scanner last returned, if the job's filters pass it. */
    enum match_result (*selects)(void *state, struct scanner *scanner, const struct routed *routed);
    /* The const char * names of the fields that it tests, which are no findings; a pattern on the
     * whole record counts as "@record". May be NULL. */
    const GPtrArray *names;
};

struct explain_request {
    /* Its `where`, since and until select. job->progress, if set, cancels from any thread. */
    const struct job *job;
    size_t top; /* at most MAX_FINDINGS */
    /* Called twice, and must give the same records both times; each source is freed after use.
     * The inputs of its blocks must outlive it. report is NULL the second time. */
    struct block_source *(*open)(void *context, struct report *report);
    const struct selector *selector; /* may be NULL */
    void *context;                   /* for open and state_new */
    struct report *report;           /* gets outcomes, tallies and notes; may be NULL */
};

/* Works on this thread and up to job->limits.threads - 1 others. Returns NULL if a source fails,
 * and with ERROR_CANCELLED. */
struct explanation *explain(const struct explain_request *request, GError **error);
/* The same for the job's inputs. A pipe is first copied to a temporary file. */
struct explanation *explain_inputs(const struct job *job, size_t top, struct report *report,
                                   GError **error);
void explanation_free(struct explanation *explanation); /* accepts NULL */
