/* Walks over part of a log, record by record, with the engine's verdicts. One per task run. */
#pragma once

#include "core/preview/log/log.h"
#include "core/preview/routing.h"
#include "core/preview/task/task.h"
#include "core/scan/scanner.h"

/* A scanner remembers every path it has met, so past this many it is replaced. */
enum { MAX_PATHS_PER_SCANNER = 20000 };

/* The log and the rules that a request is about. It is the request's first member, and holds a
 * reference to each. */
struct subject {
    struct log *log;
    struct routing *routing;
};

/* A shared request of `size` bytes that begins with a copy of subject. clear, which may be NULL if
 * the request holds nothing else, must call subject_clear. */
void *request_new(size_t size, struct subject subject, GDestroyNotify clear);
void subject_clear(struct subject *subject);

/* Returns a reference to a routing like the given one, for this task run. */
struct routing *routing_for_run(struct routing *given, struct task_run *task_run,
                                enum routing_depth depth);

/* One record, or a run. Valid during the visit. */
struct visit {
    struct scanner *scanner;
    struct routed routed;
    log_position position, end;
};

/* Returns false to end the walk. */
typedef bool visitor(void *context, const struct visit *visit);

struct reader {
    struct task_run *task_run;
    const struct log *log;
    struct routing *routing;
    struct job job;
    struct scanner *scanner;
    struct block block;
    bool allows_runs;
};

/* Borrows task run and the subject's log. */
void reader_init(struct reader *reader, struct task_run *task_run, const struct subject *subject,
                 enum routing_depth depth);
void reader_destroy(struct reader *reader);

/* Visits the records that start in [from, until); a run may go on past until. False if the visitor
 * or a cancellation ended it. */
bool reader_walk(struct reader *reader, log_position from, log_position until, visitor *visit,
                 void *context);
/* Where the record that holds position starts; position itself if it is past its input's end. */
log_position reader_record_at(struct reader *reader, log_position position);

/* A range for reading backward. Initially set only `from`, to where the first page is to end. */
struct page {
    log_position from, until;
    uint64_t size;
};
/* Moves to the page before, which is larger. False at the start of the log, or if cancelled. */
bool reader_turn_back(struct reader *reader, struct page *page);

/* Returns the offset in its extent of a record of the scanner's block. With the record count as
 * index, returns the block's end. */
uint64_t record_offset(const struct scanner *scanner, const struct block *block, size_t index);
