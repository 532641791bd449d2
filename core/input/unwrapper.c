#include "core/input/unwrapper.h"

#include "core/input/records/dater.h"
#include "core/input/records/limit.h"
#include "core/input/records/records.h"
#include "core/input/wrapped_lines.h"

/* Later records wait behind an open one. When this much of them has come, its stream has evidently
 * moved on, and it is closed. */
enum { MOST_BYTES_WAITING = 8 << 20 };

struct stream_state {
    GString *partial;
    struct mark partial_mark; /* its time is the runtime's */
    bool started;
    GString *record; /* open, if not empty */
    size_t entry;    /* of the open record */
};

/* A record in the order of output. */
struct entry {
    struct mark mark;
    size_t from, len; /* in `waiting`; len is 0 while the record is open */
};

struct unwrapper {
    const struct job *job;
    const struct input *input;
    struct clock *clock;
    struct report *report;
    struct framer *framer;
    struct dater *dater; /* NULL if nobody wants times */
    struct wrapped_lines *wrapped;
    struct time_reader *runtime_clock;
    struct records lines;
    struct stream_state streams[CONTAINER_STREAM_COUNT];
    GArray *queue; /* struct entry */
    size_t head;   /* the entries before it have been given */
    GString *waiting;
    size_t waiting_bytes; /* of the closed entries from head on */
    uint64_t starts;      /* not yet reported */
};

#define EACH_STREAM(stream, unwrapper)                                                             \
    for (struct stream_state * (stream) = (struct stream_state *)(unwrapper)->streams;             \
         (stream) < (unwrapper)->streams + CONTAINER_STREAM_COUNT; (stream)++)

struct unwrapper *unwrapper_new(const struct job *job, const struct input *input,
                                struct clock *clock, struct report *report)
{
    static const struct ruleset plain_lines;
    struct unwrapper *unwrapper = g_new(struct unwrapper, 1);
    *unwrapper = (struct unwrapper){ .input = input,
                                     .clock = clock,
                                     .report = report,
                                     .wrapped = wrapped_lines_new(),
                                     .runtime_clock = time_reader_new(&plain_lines.time),
                                     .queue = g_array_new(FALSE, FALSE, sizeof(struct entry)),
                                     .waiting = g_string_new(NULL) };
    records_init(&unwrapper->lines, &plain_lines);
    EACH_STREAM (stream, unwrapper) {
        stream->partial = g_string_new(NULL);
        stream->record = g_string_new(NULL);
    }
    unwrapper_change_job(unwrapper, job);
    return unwrapper;
}

void unwrapper_free(struct unwrapper *unwrapper)
{
    if (!unwrapper)
        return;
    EACH_STREAM (stream, unwrapper) {
        g_string_free(stream->partial, TRUE);
        g_string_free(stream->record, TRUE);
    }
    framer_free(unwrapper->framer);
    dater_free(unwrapper->dater);
    wrapped_lines_free(unwrapper->wrapped);
    time_reader_free(unwrapper->runtime_clock);
    records_destroy(&unwrapper->lines);
    g_array_unref(unwrapper->queue);
    g_string_free(unwrapper->waiting, TRUE);
    g_free(unwrapper);
}

void unwrapper_change_job(struct unwrapper *unwrapper, const struct job *job)
{
    framer_free(unwrapper->framer);
    dater_free(unwrapper->dater);
    unwrapper->job = job;
    unwrapper->framer = framer_new(job->rules);
    bool dates = job->shows_times || job_needs_time(job);
    unwrapper->dater = dates ? dater_new(job->rules, job_needs_time(job)) : NULL;
}

static struct entry *entry_at(const struct unwrapper *unwrapper, size_t index)
{
    return &g_array_index(unwrapper->queue, struct entry, index);
}

static void give(struct unwrapper *unwrapper, struct bytes raw, struct mark mark, struct block *out)
{
    struct timestamp own = { 0 };
    struct year_clues clues = clock_clues(unwrapper->clock, mark.input);
    if (mark.time.known)
        clues.file_changed = mark.time.seconds;
    if (unwrapper->dater)
        own = dater_read(unwrapper->dater, raw, clues);
    if (own.known || mark.time.known)
        *unwrapper->clock = (struct clock){ own.known ? own : mark.time, mark.input };
    mark.time = clock_inherited(unwrapper->clock, mark.input);
    block_add_record(out, raw, mark);
}

static void open_record(struct unwrapper *unwrapper, struct stream_state *stream, struct mark mark)
{
    struct entry entry = { .mark = mark };
    stream->entry = unwrapper->queue->len;
    g_array_append_val(unwrapper->queue, entry);
}

static void close_record(struct unwrapper *unwrapper, struct stream_state *stream)
{
    if (!stream->record->len)
        return;
    struct entry *entry = entry_at(unwrapper, stream->entry);
    entry->from = unwrapper->waiting->len;
    entry->len = stream->record->len;
    bytes_append(unwrapper->waiting, bytes_in(stream->record));
    unwrapper->waiting_bytes += entry->len;
    buffer_clear(stream->record);
}

static void give_finished(struct unwrapper *unwrapper, struct block *out)
{
    for (; unwrapper->head < unwrapper->queue->len; unwrapper->head++) {
        const struct entry *entry = entry_at(unwrapper, unwrapper->head);
        if (!entry->len && unwrapper->waiting_bytes > MOST_BYTES_WAITING)
            EACH_STREAM (stream, unwrapper)
                if (stream->entry == unwrapper->head)
                    close_record(unwrapper, stream);
        if (!entry->len)
            return;
        give(unwrapper, (struct bytes){ unwrapper->waiting->str + entry->from, entry->len },
             entry->mark, out);
        unwrapper->waiting_bytes -= entry->len;
    }
}

static void forget_given(struct unwrapper *unwrapper)
{
    if (!unwrapper->head)
        return;
    g_array_remove_range(unwrapper->queue, 0, unwrapper->head);
    EACH_STREAM (stream, unwrapper)
        stream->entry -= unwrapper->head;
    unwrapper->head = 0;

    size_t first_needed = unwrapper->waiting->len;
    for (guint i = 0; i < unwrapper->queue->len; i++)
        if (entry_at(unwrapper, i)->len)
            first_needed = MIN(first_needed, entry_at(unwrapper, i)->from);
    for (guint i = 0; i < unwrapper->queue->len; i++)
        entry_at(unwrapper, i)->from -= first_needed;
    g_string_erase(unwrapper->waiting, 0, (gssize)first_needed);
}

static bool check_length(const struct unwrapper *unwrapper, struct bytes record, uint64_t offset,
                         GError **error)
{
    return record.len <= unwrapper->job->max_record + 1 ||
           refuse_long_record(unwrapper->job, unwrapper->input, record, offset, error);
}

static bool add_line(struct unwrapper *unwrapper, struct stream_state *stream, struct bytes line,
                     struct mark mark, struct block *out, GError **error)
{
    line = without_hole(line);
    if (!unwrapper->framer && unwrapper->head == unwrapper->queue->len) {
        give(unwrapper, line, mark, out);
        return true;
    }
    enum match_result start = unwrapper->framer ? framer_test(unwrapper->framer, line) : MATCH_NO;
    if (start == MATCH_YES || !unwrapper->framer) {
        stream->started = start == MATCH_YES;
        unwrapper->starts += stream->started;
        close_record(unwrapper, stream);
    }
    if (!stream->record->len)
        open_record(unwrapper, stream, mark);
    struct mark *first = &entry_at(unwrapper, stream->entry)->mark;
    first->undecided |= start == MATCH_GAVE_UP;
    bytes_append(stream->record, line);
    if (!check_length(unwrapper, bytes_in(stream->record), first->offset, error))
        return false;
    if (!stream->started)
        close_record(unwrapper, stream);
    give_finished(unwrapper, out);
    return true;
}

/* text may be part of a line, or several lines. */
static bool add_text(struct unwrapper *unwrapper, struct stream_state *stream, struct bytes text,
                     struct mark mark, struct block *out, GError **error)
{
    while (text.len) {
        struct bytes piece = { text.data, MIN(bytes_first_line(text).len + 1, text.len) };
        text = bytes_slice(text, piece.len, text.len);
        bool ends_line = piece.data[piece.len - 1] == '\n';
        if (!stream->partial->len)
            stream->partial_mark = mark;
        if (stream->partial->len || !ends_line) {
            bytes_append(stream->partial, piece);
            piece = bytes_in(stream->partial);
        }
        if (!check_length(unwrapper, piece, stream->partial_mark.offset, error))
            return false;
        if (!ends_line)
            break;
        if (!add_line(unwrapper, stream, piece, stream->partial_mark, out, error))
            return false;
        buffer_clear(stream->partial);
    }
    return true;
}

static void settle(struct unwrapper *unwrapper)
{
    forget_given(unwrapper);
    report_tally(unwrapper->report, TALLY_RECORD_STARTS, unwrapper->starts);
    unwrapper->starts = 0;
}

bool unwrapper_add(struct unwrapper *unwrapper, const struct block *lines, struct block *out,
                   GError **error)
{
    records_load(&unwrapper->lines, lines);
    wrapped_lines_load(unwrapper->wrapped, unwrapper->job, &unwrapper->lines);
    uint64_t not_wrapped = 0;
    for (size_t i = 0; i < unwrapper->lines.count; i++) {
        struct wrapped_line line = wrapped_lines_at(unwrapper->wrapped, i);
        not_wrapped += line.stream == FROM_NO_CONTAINER;
        struct mark mark = { .input = unwrapper->input,
                             .offset = lines->offset + records_offset(&unwrapper->lines, i) };
        if (line.time.len && unwrapper->dater)
            mark.time =
                time_reader_find(unwrapper->runtime_clock, line.time, &(struct year_clues){ 0 });
        if (!add_text(unwrapper, &unwrapper->streams[line.stream], line.text, mark, out, error))
            return false;
    }
    report_tally(unwrapper->report, TALLY_NOT_WRAPPED, not_wrapped);
    settle(unwrapper);
    return true;
}

bool unwrapper_release(struct unwrapper *unwrapper, bool at_end, struct block *out, GError **error)
{
    EACH_STREAM (stream, unwrapper) {
        if (at_end && stream->partial->len &&
            !add_text(unwrapper, stream, bytes_of("\n"), stream->partial_mark, out, error))
            return false;
        close_record(unwrapper, stream);
    }
    give_finished(unwrapper, out);
    settle(unwrapper);
    return true;
}

bool unwrapper_holds_record(const struct unwrapper *unwrapper)
{
    return unwrapper->queue->len > 0;
}

GVariant *unwrapper_save(const struct unwrapper *unwrapper)
{
    GVariantBuilder streams, entries;
    g_variant_builder_init(&streams, G_VARIANT_TYPE("a(aybt" SAVED_TIME ")"));
    EACH_STREAM (stream, unwrapper)
        g_variant_builder_add(&streams, "(@aybt*)", save_bytes(bytes_in(stream->partial)),
                              stream->started, stream->partial_mark.offset,
                              save_time(stream->partial_mark.time));

    g_variant_builder_init(&entries, G_VARIANT_TYPE("a(yaybt" SAVED_TIME ")"));
    for (guint i = 0; i < unwrapper->queue->len; i++) {
        const struct entry *entry = entry_at(unwrapper, i);
        struct bytes raw = { entry->len ? unwrapper->waiting->str + entry->from : "", entry->len };
        size_t open_in = CONTAINER_STREAM_COUNT;
        EACH_STREAM (stream, unwrapper) {
            if (stream->record->len && stream->entry == i) {
                open_in = stream - unwrapper->streams;
                raw = bytes_in(stream->record);
            }
        }
        g_variant_builder_add(&entries, "(y@aybt*)", (guchar)open_in, save_bytes(raw),
                              entry->mark.undecided, entry->mark.offset,
                              save_time(entry->mark.time));
    }
    return g_variant_new(UNWRAPPER_SAVED, &streams, &entries);
}

void unwrapper_restore(struct unwrapper *unwrapper, GVariant *saved)
{
    g_autoptr(GVariantIter) streams = NULL;
    g_autoptr(GVariantIter) entries = NULL;
    g_variant_get(saved, UNWRAPPER_SAVED, &streams, &entries);
    struct mark mark = { .input = unwrapper->input };
    GVariant *text, *time;
    gboolean flag;
    for (size_t i = 0; g_variant_iter_loop(streams, "(@aybt*)", &text, &flag, &mark.offset, &time);
         i++) {
        struct stream_state *stream = &unwrapper->streams[i % CONTAINER_STREAM_COUNT];
        mark.time = restore_time(time);
        stream->partial_mark = mark;
        stream->started = flag;
        bytes_append(stream->partial, restore_bytes(text));
    }

    g_autoptr(GString) scratch = g_string_new(NULL);
    struct stream_state closed = { .record = scratch };
    guchar open_in;
    while (g_variant_iter_loop(entries, "(y@aybt*)", &open_in, &text, &flag, &mark.offset, &time)) {
        struct stream_state *stream =
            open_in < CONTAINER_STREAM_COUNT ? &unwrapper->streams[open_in] : &closed;
        if (!restore_bytes(text).len)
            continue;
        mark.time = restore_time(time);
        mark.undecided = flag;
        close_record(unwrapper, stream);
        open_record(unwrapper, stream, mark);
        bytes_append(stream->record, restore_bytes(text));
        close_record(unwrapper, &closed);
    }
}
