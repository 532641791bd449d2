/* Joins partial lines, and the lines of a record, within each stream. */
#include "core/input/records/limit.h"
#include "core/input/unwrap/unwrapper_state.h"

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
    struct unwrapper *unwrapper = g_new(struct unwrapper, 1);
    *unwrapper = (struct unwrapper){ .input = input,
                                     .clock = clock,
                                     .report = report,
                                     .queue = g_array_new(FALSE, FALSE, sizeof(struct entry)),
                                     .waiting = g_string_new(NULL) };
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

static bool fits(const struct unwrapper *unwrapper, struct bytes record)
{
    return record.len <= unwrapper->job->limits.max_record + 1;
}

static bool check_length(const struct unwrapper *unwrapper, struct bytes record, uint64_t offset,
                         GError **error)
{
    return fits(unwrapper, record) ||
           refuse_long_record(unwrapper->job, unwrapper->input, record, offset, error);
}

/* Until a record has started, any line counts as the first. */
static struct bytes line_before(const struct stream_state *stream)
{
    const GString *lines =
        stream->record->len || !stream->head ? stream->record : stream->head->text;
    return last_line(bytes_in(lines), stream->started ? SOME_LINE : (struct bytes){ 0 });
}

static void end_record(struct unwrapper *unwrapper, struct stream_state *stream)
{
    record_queue_close(unwrapper, stream);
    g_clear_pointer(&stream->head, record_head_unref);
}

/* start is the framer's result for the line. */
static bool add_judged_line(struct unwrapper *unwrapper, struct stream_state *stream,
                            struct bytes line, enum match_result start, struct mark mark,
                            struct block *out, GError **error)
{
    if (start == MATCH_YES) {
        stream->started = true;
        unwrapper->starts++;
        end_record(unwrapper, stream);
    }
    if (!stream->record->len) {
        mark.continues = g_steal_pointer(&stream->head);
        unwrapper->starts += mark.continues != NULL;
        record_queue_open(unwrapper, stream, mark);
    }
    struct mark *first = &entry_at(unwrapper, stream->entry)->mark;
    first->undecided |= start == MATCH_GAVE_UP;
    bytes_append(stream->record, line);
    if (!check_length(unwrapper, bytes_in(stream->record), first->offset, error))
        return false;
    if (!stream->started)
        record_queue_close(unwrapper, stream);
    record_queue_give(unwrapper, out);
    return true;
}

static bool add_line(struct unwrapper *unwrapper, struct stream_state *stream, struct bytes line,
                     struct mark mark, struct block *out, GError **error)
{
    if (G_UNLIKELY(!line.data[0])) {
        report_tally(unwrapper->report, TALLY_NULS_SKIPPED,
                     line.len - without_leading_nuls(line).len);
        line = without_leading_nuls(line);
    }
    if (unwrapper->framer)
        return add_judged_line(unwrapper, stream, line,
                               framer_test(unwrapper->framer, line, line_before(stream)), mark, out,
                               error);
    if (G_UNLIKELY(stream->record->len)) { /* opened under earlier rules */
        stream->started = false;
        end_record(unwrapper, stream);
        record_queue_give(unwrapper, out);
    }
    record_queue_add(unwrapper, line, mark, out);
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

struct stream_state *stream_of_container(struct unwrapper *unwrapper, struct bytes name)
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
    end_record(unwrapper, last);
    g_string_overwrite_len(g_string_truncate(last->container, 0), 0, name.data, (gssize)name.len);
    last->started = false;
    return last;
}

static void end_block(struct unwrapper *unwrapper)
{
    record_queue_compact(unwrapper);
    report_tally(unwrapper->report, TALLY_RECORD_STARTS, unwrapper->starts);
    unwrapper->starts = 0;
}

/* How many lines from first on are a whole record, with the next one's start right behind; or 0. */
static size_t count_record_lines(const struct unwrapped_lines *lines, size_t first)
{
    if (lines->at[first].start != MATCH_YES)
        return 0;
    for (size_t i = first + 1; i < lines->count && lines->at[i].is_adjacent; i++)
        if (lines->at[i].start != MATCH_NO)
            return lines->at[i].start == MATCH_YES ? i - first : 0;
    return 0;
}

/* Takes the line at index, or all its record. Returns how many lines that is; 0 on failure. */
static size_t add_lines_at(struct unwrapper *unwrapper, const struct unwrapped_lines *lines,
                           size_t index, struct block *out, GError **error)
{
    const struct unwrapped_line *line = &lines->at[index];
    struct mark mark = { .input = unwrapper->input, .offset = lines->offset + line->offset };
    if (lines->times)
        mark.time = lines->times[index];
    struct bytes container = unwrapped_container(lines, index);
    struct stream_state *stream = container.len && unwrapper->framer
                                      ? stream_of_container(unwrapper, container)
                                      : &unwrapper->streams[line->stream];
    struct bytes text = unwrapped_text(lines, index, index + 1);
    if (!line->is_one_line || stream->partial->len || stream->partial_flags ||
        !fits(unwrapper, text))
        return add_text(unwrapper, stream, text, mark, out, error);
    /* Before a stream's first start, the framer is not shown the line before. */
    if (!line->is_judged || !stream->started)
        return add_line(unwrapper, stream, text, mark, out, error);

    size_t count = count_record_lines(lines, index);
    if (!count || !fits(unwrapper, unwrapped_text(lines, index, index + count)))
        return add_judged_line(unwrapper, stream, text, line->start, mark, out, error);
    if (stream->record->len || stream->head) {
        end_record(unwrapper, stream);
        record_queue_give(unwrapper, out);
    }
    unwrapper->starts++;
    record_queue_add(unwrapper, unwrapped_text(lines, index, index + count), mark, out);
    return count;
}

bool unwrapper_add(struct unwrapper *unwrapper, const struct unwrapped_lines *lines,
                   struct block *out, GError **error)
{
    for (size_t i = 0, taken; i < lines->count; i += taken)
        if (!(taken = add_lines_at(unwrapper, lines, i, out, error)))
            return false;
    report_tally(unwrapper->report, TALLY_NOT_WRAPPED, lines->not_wrapped);
    report_tally(unwrapper->report, TALLY_NULS_SKIPPED, lines->nuls_skipped);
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
        record_queue_close_early(unwrapper, stream);
    record_queue_give(unwrapper, out);
    end_block(unwrapper);
    return true;
}

bool unwrapper_holds_record(const struct unwrapper *unwrapper)
{
    return unwrapper->queue->len > 0;
}
