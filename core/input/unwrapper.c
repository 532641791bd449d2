#include "core/input/unwrapper.h"

#include "core/input/cutter.h"
#include "core/input/records/dater.h"
#include "core/input/records/limit.h"
#include "core/input/records/records.h"
#include "core/input/wrapped_lines.h"

#include <fcntl.h>

#define PARTIALS_KEY "partial-lines"
#define STREAM_HEAD_KEY "stream-head"
#define QUEUE_HEAD_KEY "queue-head"
#define CONTAINERS_KEY "containers"

/* What is known of a stream's partial line. The bits are part of the state format. */
enum partial_flag {
    PARTIAL_UNREAD = 1 << 0,    /* its text in this input is not in `partial` yet */
    PARTIAL_INHERITED = 1 << 1, /* it began in the generation before */
    PARTIAL_LOST = 1 << 2,      /* its beginning cannot be had */
};

/* Finished records wait behind an open one of another stream, to keep their order. The open one
 * is closed once this many bytes wait, to bound the memory. */
enum { MAX_BYTES_WAITING = 8 << 20 };

/* Each container under compose has a stream too. A state file numbers the streams in a byte, and
 * has this number for none. Past the limit, containers take turns in the last stream. */
enum { NO_STREAM = CONTAINER_STREAM_COUNT, MAX_STREAMS = UINT8_MAX };

struct stream_state {
    GString *container; /* empty for the runtime's own streams */
    GString *partial;
    struct mark partial_mark; /* its time is the one that the runtime wrote */
    unsigned partial_flags;
    bool started;
    struct record_head *head; /* its last record, if that was given and no line has followed */
    GString *record;          /* open, if not empty */
    size_t entry;             /* of the open record */
};

/* A record in the order of output. */
struct entry {
    struct mark mark;
    size_t from, len;                  /* in `waiting`; len is 0 while the record is open */
    struct stream_state *may_go_on_in; /* if it was closed before the next one started */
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
    struct stream_state *streams; /* with room for all there can be, so that none moves */
    size_t stream_count;
    GArray *queue; /* struct entry */
    size_t head;   /* the entries before it have been given */
    GString *waiting;
    size_t waiting_bytes; /* of the closed entries from head on */
    bool is_restored;
    uint64_t starts; /* record starts that are not in the report yet */
};

#define EACH_STREAM(stream, unwrapper)                                                             \
    for (struct stream_state * (stream) = (unwrapper)->streams;                                    \
         (stream) < (unwrapper)->streams + (unwrapper)->stream_count; (stream)++)

static struct stream_state *add_stream(struct unwrapper *unwrapper, struct bytes container)
{
    struct stream_state *stream = &unwrapper->streams[unwrapper->stream_count++];
    *stream =
        (struct stream_state){ .container = g_string_new_len(container.data, (gssize)container.len),
                               .partial = g_string_new(NULL),
                               .record = g_string_new(NULL) };
    return stream;
}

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
    unwrapper->streams = g_new0(struct stream_state, MAX_STREAMS);
    while (unwrapper->stream_count < CONTAINER_STREAM_COUNT)
        add_stream(unwrapper, bytes_of(""));
    unwrapper_change_job(unwrapper, job);
    return unwrapper;
}

void unwrapper_free(struct unwrapper *unwrapper)
{
    if (!unwrapper)
        return;
    EACH_STREAM (stream, unwrapper) {
        g_string_free(stream->container, TRUE);
        g_string_free(stream->partial, TRUE);
        g_string_free(stream->record, TRUE);
        record_head_unref(stream->head);
    }
    for (size_t i = unwrapper->head; i < unwrapper->queue->len; i++)
        record_head_unref(g_array_index(unwrapper->queue, struct entry, i).mark.continues);
    framer_free(unwrapper->framer);
    dater_free(unwrapper->dater);
    wrapped_lines_free(unwrapper->wrapped);
    time_reader_free(unwrapper->runtime_clock);
    records_destroy(&unwrapper->lines);
    g_free(unwrapper->streams);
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
    EACH_STREAM (stream, unwrapper)
        if (!unwrapper->framer)
            g_clear_pointer(&stream->head, record_head_unref);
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

static void give_entry(struct unwrapper *unwrapper, struct entry *entry, struct block *out)
{
    struct bytes raw = { unwrapper->waiting->str + entry->from, entry->len };
    struct record_head *head = entry->mark.continues;
    if (head) {
        entry->mark.time = head->time;
        block_add_record(out, raw, entry->mark);
    } else {
        give(unwrapper, raw, entry->mark, out);
    }
    if (entry->may_go_on_in) {
        record_head_unref(entry->may_go_on_in->head);
        entry->may_go_on_in->head = record_head_new(
            head, raw, unwrapper->input,
            g_array_index(out->marks, struct mark, out->marks->len - 1).time, unwrapper->job);
    }
    if (head)
        record_head_unref(head);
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

/* The record is given before the stream gets another line. */
static void close_early(struct unwrapper *unwrapper, struct stream_state *stream)
{
    if (stream->record->len)
        entry_at(unwrapper, stream->entry)->may_go_on_in = stream;
    close_record(unwrapper, stream);
}

static void give_finished(struct unwrapper *unwrapper, struct block *out)
{
    for (; unwrapper->head < unwrapper->queue->len; unwrapper->head++) {
        struct entry *entry = entry_at(unwrapper, unwrapper->head);
        if (!entry->len && unwrapper->waiting_bytes > MAX_BYTES_WAITING)
            EACH_STREAM (stream, unwrapper)
                if (stream->entry == unwrapper->head)
                    close_early(unwrapper, stream);
        if (!entry->len)
            return;
        give_entry(unwrapper, entry, out);
        unwrapper->waiting_bytes -= entry->len;
    }
}

static void drop_given_entries(struct unwrapper *unwrapper)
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
    return record.len <= unwrapper->job->limits.max_record + 1 ||
           refuse_long_record(unwrapper->job, unwrapper->input, record, offset, error);
}

/* Until a record has started, any line counts as the first. */
static struct bytes line_before(const struct stream_state *stream)
{
    const GString *lines =
        stream->record->len || !stream->head ? stream->record : stream->head->text;
    return last_line(bytes_in(lines), stream->started ? SOME_LINE : (struct bytes){ 0 });
}

static bool add_line(struct unwrapper *unwrapper, struct stream_state *stream, struct bytes line,
                     struct mark mark, struct block *out, GError **error)
{
    if (G_UNLIKELY(!line.data[0])) {
        report_tally(unwrapper->report, TALLY_NULS_SKIPPED,
                     line.len - without_leading_nuls(line).len);
        line = without_leading_nuls(line);
    }
    if (!unwrapper->framer && unwrapper->head == unwrapper->queue->len) {
        give(unwrapper, line, mark, out);
        return true;
    }
    enum match_result start = MATCH_NO;
    if (unwrapper->framer)
        start = framer_test(unwrapper->framer, line, line_before(stream));
    if (start == MATCH_YES || !unwrapper->framer) {
        stream->started = start == MATCH_YES;
        unwrapper->starts += stream->started;
        close_record(unwrapper, stream);
        g_clear_pointer(&stream->head, record_head_unref);
    }
    if (!stream->record->len) {
        mark.continues = g_steal_pointer(&stream->head);
        unwrapper->starts += mark.continues != NULL;
        open_record(unwrapper, stream, mark);
    }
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

/* Without its beginning, no mask could tell what in the rest of a line is secret. */
static struct bytes withhold_rest_of_line(const struct unwrapper *unwrapper,
                                          struct stream_state *stream, struct bytes text)
{
    report_note(unwrapper->report, NOTE_PROBLEM,
                "%s: a line began in an earlier file that can no longer be read, so masks cannot "
                "be applied to its end, which is withheld; keep rotated files until the next run",
                unwrapper->input->name);
    size_t length = bytes_first_line(text).len;
    if (length < text.len)
        stream->partial_flags = 0;
    return bytes_slice(text, MIN(length + 1, text.len), text.len);
}

/* text may be part of a line, or several lines. */
static bool add_text(struct unwrapper *unwrapper, struct stream_state *stream, struct bytes text,
                     struct mark mark, struct block *out, GError **error)
{
    if (G_UNLIKELY(stream->partial_flags & PARTIAL_LOST))
        text = withhold_rest_of_line(unwrapper, stream, text);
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
        stream->partial_flags = 0;
    }
    return true;
}

static struct stream_state *stream_of_container(struct unwrapper *unwrapper, struct bytes name)
{
    EACH_STREAM (stream, unwrapper)
        if (bytes_equal(bytes_in(stream->container), name))
            return stream;
    if (unwrapper->stream_count < MAX_STREAMS)
        return add_stream(unwrapper, name);
    struct stream_state *last = &unwrapper->streams[MAX_STREAMS - 1];
    report_note(unwrapper->report, NOTE_PROBLEM,
                "%s: has more than %d containers, so traces of the later ones may be cut; split "
                "it by container first",
                unwrapper->input->name, MAX_STREAMS - CONTAINER_STREAM_COUNT);
    close_record(unwrapper, last);
    g_clear_pointer(&last->head, record_head_unref);
    g_string_overwrite_len(g_string_truncate(last->container, 0), 0, name.data, (gssize)name.len);
    last->started = false;
    return last;
}

static void end_block(struct unwrapper *unwrapper)
{
    drop_given_entries(unwrapper);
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
        struct stream_state *stream = line.container.data && unwrapper->framer
                                          ? stream_of_container(unwrapper, line.container)
                                          : &unwrapper->streams[line.stream];
        if (!add_text(unwrapper, stream, line.text, mark, out, error))
            return false;
    }
    report_tally(unwrapper->report, TALLY_NOT_WRAPPED, not_wrapped);
    report_tally(unwrapper->report, TALLY_NULS_SKIPPED, unwrapper->lines.nuls_skipped);
    end_block(unwrapper);
    return true;
}

bool unwrapper_release(struct unwrapper *unwrapper, bool at_end, struct block *out, GError **error)
{
    EACH_STREAM (stream, unwrapper) {
        if (at_end && stream->partial->len &&
            !add_text(unwrapper, stream, bytes_of("\n"), stream->partial_mark, out, error))
            return false;
    }
    EACH_STREAM (stream, unwrapper)
        close_early(unwrapper, stream);
    give_finished(unwrapper, out);
    end_block(unwrapper);
    return true;
}

bool unwrapper_holds_record(const struct unwrapper *unwrapper)
{
    return unwrapper->queue->len > 0;
}

static bool lacks_beginning(unsigned flags)
{
    return flags & PARTIAL_UNREAD && flags & PARTIAL_INHERITED;
}

void unwrapper_inherit(struct unwrapper *unwrapper, const struct handover *handover)
{
    GHashTableIter containers;
    g_hash_table_iter_init(&containers, handover->container_heads);
    for (void *name, *head; unwrapper->framer && !unwrapper->is_restored &&
                            g_hash_table_iter_next(&containers, &name, &head);) {
        struct stream_state *stream = stream_of_container(unwrapper, bytes_of(name));
        stream->head = record_head_ref(head);
        stream->started = true;
    }
    for (size_t i = 0; i < CONTAINER_STREAM_COUNT; i++) {
        struct stream_state *stream = &unwrapper->streams[i];
        const struct stream_handover *left = &handover->streams[i];
        if (unwrapper->is_restored && !lacks_beginning(stream->partial_flags))
            continue;
        bytes_append(stream->partial, bytes_in(left->partial));
        if (unwrapper->is_restored)
            continue;
        stream->head = unwrapper->framer ? record_head_ref(left->head) : NULL;
        stream->started = stream->head != NULL;
        stream->partial_mark =
            (struct mark){ .input = unwrapper->input, .time = left->partial_time };
        stream->partial_flags = left->start_is_lost  ? PARTIAL_LOST
                                : left->partial->len ? PARTIAL_INHERITED
                                                     : 0;
    }
}

void unwrapper_hand_over(const struct unwrapper *unwrapper, struct handover *handover)
{
    EACH_STREAM (stream, unwrapper) {
        if (stream->container->len) {
            if (stream->head)
                g_hash_table_insert(handover->container_heads, g_strdup(stream->container->str),
                                    record_head_ref(stream->head));
            continue;
        }
        struct stream_handover *left = &handover->streams[stream - unwrapper->streams];
        left->head = record_head_ref(stream->head);
        left->partial_time = stream->partial_mark.time;
        left->start_is_lost = stream->partial_flags & (PARTIAL_LOST | PARTIAL_UNREAD);
        if (!left->start_is_lost)
            bytes_append(left->partial, bytes_in(stream->partial));
    }
}

static void reread_block(struct unwrapper *unwrapper, const struct block *lines)
{
    records_load(&unwrapper->lines, lines);
    wrapped_lines_load(unwrapper->wrapped, unwrapper->job, &unwrapper->lines);
    for (size_t i = 0; i < unwrapper->lines.count; i++) {
        struct wrapped_line line = wrapped_lines_at(unwrapper->wrapped, i);
        struct stream_state *stream = &unwrapper->streams[line.stream];
        if (!(stream->partial_flags & PARTIAL_UNREAD) || !line.text.len)
            continue;
        const char *end = memrchr(line.text.data, '\n', line.text.len);
        if (end)
            buffer_clear(stream->partial);
        size_t from = end ? (size_t)(end + 1 - line.text.data) : 0;
        if (lines->offset + records_offset(&unwrapper->lines, i) >= stream->partial_mark.offset)
            bytes_append(stream->partial, bytes_slice(line.text, from, line.text.len));
    }
}

static bool reread(struct unwrapper *unwrapper, int fd, uint64_t from, uint64_t until,
                   GError **error)
{
    struct job unwatched = *unwrapper->job;
    unwatched.progress = NULL;
    struct cutter_options options = { .from.offset = from, .until = until, .lines_only = true };
    struct cutter *cutter =
        cutter_new(&unwatched, unwrapper->input, fcntl(fd, F_DUPFD_CLOEXEC, 0), &options, NULL);
    struct block block;
    enum read_status status;
    for (block_init(&block);
         (status = cutter_next(cutter, &block, error)) == READ_BLOCK && block_detach(&block, error);
         block_reset(&block))
        reread_block(unwrapper, &block);
    block_destroy(&block);
    cutter_free(cutter);
    return status == READ_END;
}

bool unwrapper_reread(struct unwrapper *unwrapper, int fd, uint64_t until, GError **error)
{
    uint64_t from = until;
    EACH_STREAM (stream, unwrapper) {
        if (!(stream->partial_flags & PARTIAL_UNREAD))
            continue;
        if (fd < 0 || (stream->partial_flags & PARTIAL_INHERITED && !stream->partial->len))
            stream->partial_flags = PARTIAL_LOST;
        else
            from = MIN(from, stream->partial_mark.offset);
    }
    if (from < until && !reread(unwrapper, fd, from, until, error))
        return false;
    EACH_STREAM (stream, unwrapper) {
        stream->partial_flags &= ~PARTIAL_UNREAD;
        if (stream->partial_flags & PARTIAL_LOST)
            buffer_clear(stream->partial);
    }
    return true;
}

static GVariant *save_streams(const struct unwrapper *unwrapper, struct masker *masker,
                              GVariantDict *extras)
{
    GVariantBuilder streams;
    g_variant_builder_init(&streams, G_VARIANT_TYPE("a(aybt" SAVED_TIME ")"));
    guint32 flags[MAX_STREAMS] = { 0 };
    const char *containers[MAX_STREAMS];
    EACH_STREAM (stream, unwrapper) {
        size_t number = stream - unwrapper->streams;
        flags[number] =
            stream->partial_flags | (masker && stream->partial->len ? PARTIAL_UNREAD : 0);
        containers[number] = stream->container->str;
        bool by_place = flags[number] & PARTIAL_UNREAD;
        g_variant_builder_add(
            &streams, "(@aybt*)", save_bytes(by_place ? bytes_of("") : bytes_in(stream->partial)),
            stream->started, stream->partial_mark.offset, save_time(stream->partial_mark.time));
        record_head_save_at(extras, STREAM_HEAD_KEY, number, stream->head, masker);
    }
    if (flags[FROM_STDOUT] || flags[FROM_STDERR])
        g_variant_dict_insert(extras, PARTIALS_KEY, "(uu)", flags[FROM_STDOUT], flags[FROM_STDERR]);
    if (unwrapper->stream_count > CONTAINER_STREAM_COUNT)
        g_variant_dict_insert_value(
            extras, CONTAINERS_KEY,
            g_variant_new_strv(containers + CONTAINER_STREAM_COUNT,
                               (gssize)unwrapper->stream_count - CONTAINER_STREAM_COUNT));
    return g_variant_builder_end(&streams);
}

GVariant *unwrapper_save(const struct unwrapper *unwrapper, struct masker *masker,
                         GVariantDict *extras)
{
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("a(yaybt" SAVED_TIME ")"));
    for (guint i = 0; i < unwrapper->queue->len; i++) {
        const struct entry *entry = entry_at(unwrapper, i);
        struct bytes raw = { entry->len ? unwrapper->waiting->str + entry->from : "", entry->len };
        size_t open_in = NO_STREAM;
        EACH_STREAM (stream, unwrapper) {
            if (stream->record->len && stream->entry == i) {
                open_in = stream - unwrapper->streams + (stream->container->len > 0);
                raw = bytes_in(stream->record);
            }
        }
        g_variant_builder_add(&entries, "(y@aybt*)", (guchar)open_in, save_record(masker, raw),
                              entry->mark.undecided, entry->mark.offset,
                              save_time(entry->mark.time));
        record_head_save_at(extras, QUEUE_HEAD_KEY, i, entry->mark.continues, masker);
    }
    return g_variant_new("(**)", save_streams(unwrapper, masker, extras),
                         g_variant_builder_end(&entries));
}

bool unwrapper_needs_handover(GVariantDict *extras)
{
    guint32 out, err;
    return g_variant_dict_lookup(extras, PARTIALS_KEY, "(uu)", &out, &err) &&
           (lacks_beginning(out) || lacks_beginning(err));
}

void unwrapper_restore(struct unwrapper *unwrapper, GVariant *saved, GVariantDict *extras)
{
    unwrapper->is_restored = true;
    g_autofree const char **containers = NULL;
    g_variant_dict_lookup(extras, CONTAINERS_KEY, "^a&s", &containers);
    for (size_t i = 0; containers && containers[i]; i++)
        stream_of_container(unwrapper, bytes_of(containers[i]));
    g_variant_dict_lookup(extras, PARTIALS_KEY, "(uu)",
                          &unwrapper->streams[FROM_STDOUT].partial_flags,
                          &unwrapper->streams[FROM_STDERR].partial_flags);
    EACH_STREAM (stream, unwrapper)
        if (unwrapper->framer)
            stream->head = record_head_restore_at(extras, STREAM_HEAD_KEY,
                                                  stream - unwrapper->streams, unwrapper->input);
    g_autoptr(GVariantIter) streams = NULL;
    g_autoptr(GVariantIter) entries = NULL;
    g_variant_get(saved, UNWRAPPER_SAVED, &streams, &entries);
    struct mark mark = { .input = unwrapper->input };
    GVariant *text, *time;
    gboolean flag;
    for (size_t i = 0; g_variant_iter_loop(streams, "(@aybt*)", &text, &flag, &mark.offset, &time);
         i++) {
        struct stream_state *stream = &unwrapper->streams[i % unwrapper->stream_count];
        mark.time = restore_time(time);
        stream->partial_mark = mark;
        stream->started = flag;
        bytes_append(stream->partial, restore_bytes(text));
    }

    g_autoptr(GString) scratch = g_string_new(NULL);
    struct stream_state closed = { .record = scratch };
    guchar open_in;
    while (g_variant_iter_loop(entries, "(y@aybt*)", &open_in, &text, &flag, &mark.offset, &time)) {
        size_t number = open_in - (open_in > NO_STREAM);
        struct stream_state *stream = open_in != NO_STREAM && number < unwrapper->stream_count
                                          ? &unwrapper->streams[number]
                                          : &closed;
        if (!restore_bytes(text).len)
            continue;
        mark.time = restore_time(time);
        mark.undecided = flag;
        mark.continues =
            record_head_restore_at(extras, QUEUE_HEAD_KEY, unwrapper->queue->len, unwrapper->input);
        close_record(unwrapper, stream);
        open_record(unwrapper, stream, mark);
        bytes_append(stream->record, restore_bytes(text));
        close_record(unwrapper, &closed);
    }
}
