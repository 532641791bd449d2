/* The sink takes encoded records, in order, and gets them into their files: through the format's
 * writer, `max-size`, buffers under one memory budget, the codec and the folder. */
#pragma once

#include "core/format/format.h"
#include "core/output/folder.h"

struct sink;

/* One destination: a file, or the series of files that {index} numbers. */
struct outlet {
    const char *path;        /* as in struct destination */
    const struct rule *rule; /* the rule that opened it, or NULL */
    bool compressible;
    /* It needs to tell records apart, so in its lanes each is preceded by its length, a uint32_t
     * in little-endian order. */
    bool framed;
};

/* Appends a record as the outlet's lanes hold it. */
void outlet_encode(const struct outlet *outlet, const struct output_record *record, GString *out);

/* The encoded records of one block for one outlet. */
struct lane {
    struct outlet *outlet;
    struct bytes data;
    uint64_t records;
};

/* Borrows job, folder and report. Without a folder, bytes are counted and not written. */
struct sink *sink_new(const struct job *job, struct folder *folder, size_t memory,
                      struct report *report);
void sink_free(struct sink *sink); /* accepts NULL; what is buffered is lost */

/* A table of aggregates on standard output is plain text to the sink, and brings its own header, so
 * that it can follow records and other tables. */
static inline bool prints_own_header(const struct rule *rule, const char *path)
{
    return rule && rule->only_looks && g_str_equal(path, "-");
}

/* The same path gives the same outlet. Fails past --max-files, or if the path is wanted in two
 * formats. Any thread. The file itself is made when the outlet gets its first lane, even an empty
 * one. */
struct outlet *sink_outlet(struct sink *sink, const char *path, const struct rule *rule,
                           bool compressible, GError **error);

/* Writing has two steps, so that threads compress and write side by side: sink_accept, called in
 * input order and one at a time, leaves writes in the caller's queue; sink_drain does them, and
 * must follow each sink_accept even if that failed. The lanes' data is borrowed until then. */
struct write_queue;
struct write_queue *write_queue_new(void);
void write_queue_free(struct write_queue *queue); /* accepts NULL */
bool sink_accept(struct sink *sink, const struct lane *lanes, size_t count,
                 struct write_queue *queue, GError **error);
bool sink_drain(struct sink *sink, struct write_queue *queue, GError **error);

/* The rest is for one thread, while no other is writing. */

/* Both steps for one lane. */
bool sink_write(struct sink *sink, struct lane lane, GError **error);
/* Hands all that is complete to the folder; compressed members end here. */
bool sink_flush(struct sink *sink, GError **error);
/* Flushes everything, unfinished or not, and adds the files to the report. */
bool sink_finish(struct sink *sink, GError **error);
/* After sink_flush: what the writers of a later run must know, as a floating reference. */
GVariant *sink_save(struct sink *sink);
/* Before any lane is accepted. */
void sink_restore(struct sink *sink, GVariant *saved);
/* Adds the files to the report as sink_finish does, but leaves what writers hold to sink_save. */
void sink_report_outputs(struct sink *sink);

/* From now on sink_accept gives every lane to take instead, and writes nothing. */
void sink_divert(struct sink *sink,
                 bool (*take)(void *context, const struct lane *lane, GError **error),
                 void *context);
