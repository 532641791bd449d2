#include "core/input/cutter.h"

#include "core/base/os.h"
#include "core/input/decoders/stream.h"
#include "core/input/records/framer.h"
#include "core/input/records/limit.h"
#include "core/input/records/mapping.h"
#include "rules/base/error.h"

enum { MIN_BLOCKS_TO_MAP = 4 }; /* below this, copying is cheaper than mapping */

/* Text that starts at a record and is being searched for the last place to cut it. */
struct search {
    size_t searched;  /* this much has been looked at */
    size_t whole_end; /* the end of the last whole line in that */
};

struct cutter {
    const struct job *job;
    const struct input *input;
    struct report *report;
    struct cutter_options options;
    int fd;
    struct stream *stream; /* NULL once it has ended */
    bool stream_grows, has_read, has_given;
    struct framer *framer;
    struct mapping *mapping;
    bool stream_is_behind; /* blocks came from the mapping, so the stream must seek */

    struct cut_position position;
    GString *pending; /* text that has been read and is in no block yet */
    struct search search;
    uint64_t dropped; /* NULs removed from pending, after the lines of a held record */
    uint64_t stream_offset;
    uint64_t reported; /* bytes of the file already added to job->progress */
    bool releasing;
    bool gave_all_lines; /* so no line that starts a record is known to follow the last block */
    bool is_past_start;  /* a block has been given, by this cutter or an earlier one */
    GError *damage;      /* to report when the text before it has been given */
};

struct cutter *cutter_new(const struct job *job, const struct input *input, int fd,
                          const struct cutter_options *options, struct report *report)
{
    struct stream_options stream_options = stream_options_for(job);
    stream_options.growing = options->growing;
    stream_options.starts_within = options->from.offset || options->until;
    struct cutter *cutter = g_new(struct cutter, 1);
    *cutter = (struct cutter){ .input = input,
                               .report = report,
                               .options = *options,
                               .fd = fd,
                               .stream = options->stream ? options->stream
                                                         : stream_new(input, fd, &stream_options),
                               .stream_grows = options->growing,
                               .position = options->from,
                               .is_past_start = options->from.offset > 0,
                               .pending = g_string_new(NULL),
                               .reported = options->until ? options->from.offset : 0 };
    cutter_change_job(cutter, job);
    return cutter;
}

static void report_progress(struct cutter *cutter, uint64_t consumed)
{
    if (cutter->options.until)
        consumed = MIN(consumed, cutter->options.until);
    if (cutter->job->progress && consumed > cutter->reported)
        cutter->job->progress->bytes_read += consumed - cutter->reported;
    cutter->reported = MAX(consumed, cutter->reported);
}

static void close_stream(struct cutter *cutter)
{
    if (!cutter->stream)
        return;
    if (stream_unconverted(cutter->stream))
        report_note(cutter->report, NOTE_WARNING,
                    "%s: some bytes are not valid %s, and passed through as they were",
                    cutter->input->name, stream_encoding(cutter->stream));
    g_clear_pointer(&cutter->stream, stream_free);
    g_clear_pointer(&cutter->mapping, mapping_unref);
    os_close(cutter->fd);
}

void cutter_free(struct cutter *cutter)
{
    if (cutter->stream) {
        stream_free(cutter->stream);
        os_close(cutter->fd);
    }
    mapping_unref(cutter->mapping);
    framer_free(cutter->framer);
    g_string_free(cutter->pending, TRUE);
    g_clear_error(&cutter->damage);
    g_free(cutter);
}

/* The end of the last record that is surely whole, or 0. Notes in *started that a line starts a
 * record. */
static size_t find_cut(const struct cutter *cutter, struct bytes text, struct search *search,
                       bool *started)
{
    struct framer *framer = cutter->framer;
    struct bytes before =
        cutter->has_given || cutter->options.from.offset ? SOME_LINE : (struct bytes){ 0 };
    const char *last = memrchr(text.data + search->searched, '\n', text.len - search->searched);
    size_t tested = search->whole_end;
    search->searched = text.len;
    if (last)
        search->whole_end = last + 1 - text.data;
    struct bytes untested = bytes_slice(text, tested, search->whole_end);
    if (!framer || !untested.len)
        return framer ? 0 : search->whole_end;
    size_t start =
        framer_last_start(framer, untested, last_line(bytes_slice(text, 0, tested), before));
    if (start < untested.len) {
        *started = true;
        return tested + start;
    }
    if (*started)
        return 0;
    struct bytes line = last_line(untested, before);
    return search->whole_end - (framer_needs_line(framer, line) ? line.len : 0);
}

static bool give_mapped(struct cutter *cutter, struct block *block)
{
    struct bytes file = mapping_bytes(cutter->mapping);
    uint64_t from = cutter->position.offset;
    size_t size = cutter_block_size(cutter->job);
    if (from + size >= (cutter->options.until ? MIN(cutter->options.until, file.len) : file.len))
        return false;
    bool started = cutter->position.started;
    size_t cut =
        find_cut(cutter, bytes_slice(file, from, from + size), &(struct search){ 0 }, &started);
    if (!cut)
        return false;

    block->text = bytes_slice(file, from, from + cut);
    block->mapping = mapping_ref(cutter->mapping);
    cutter->has_given = true;
    cutter->position = (struct cut_position){ from + cut, started };
    cutter->stream_is_behind = cutter->is_past_start = true;
    buffer_clear(cutter->pending);
    cutter->search = (struct search){ 0 };
    report_progress(cutter, from + cut);
    return true;
}

static void seek(struct cutter *cutter, uint64_t offset)
{
    stream_seek(cutter->stream, offset);
    cutter->stream_offset = offset;
    cutter->stream_is_behind = false;
}

/* Whether the file can be mapped and sought in is known only after a first read. */
static void after_first_read(struct cutter *cutter)
{
    cutter->has_read = true;
    if (!stream_is_plain(cutter->stream))
        return;
    uint64_t from = cutter->position.offset;
    uint64_t until = cutter->options.until ? cutter->options.until : cutter->input->size;
    if (!cutter->options.growing && !cutter->options.without_mapping &&
        !cutter->input->member_file &&
        until > from + MIN_BLOCKS_TO_MAP * cutter_block_size(cutter->job))
        cutter->mapping = mapping_new(cutter->fd, cutter->input->size);
    if (from > cutter->stream_offset)
        seek(cutter, from);
}

/* One read into pending. Returns false if the stream is idle or has ended. */
static bool read_more(struct cutter *cutter, size_t size, bool may_wait)
{
    if (cutter->stream_is_behind)
        seek(cutter, cutter->position.offset);
    uint64_t from = cutter->position.offset, until = cutter->options.until;
    if (until)
        size = MIN(size, until - MIN(cutter->stream_offset, until));

    GString *pending = cutter->pending;
    size_t held = pending->len;
    g_string_set_size(pending, held + size);
    ssize_t got =
        size ? stream_read(cutter->stream, pending->str + held, size, may_wait, &cutter->damage)
             : STREAM_END;
    g_string_truncate(pending, held + MAX(got, 0));
    report_progress(cutter, stream_consumed(cutter->stream));
    if (got <= 0) {
        if (got != STREAM_IDLE || cutter->stream_grows != cutter->options.growing)
            close_stream(cutter);
        return false;
    }

    if (cutter->stream_offset < from)
        g_string_erase(pending, 0, (gssize)MIN((uint64_t)got, from - cutter->stream_offset));
    cutter->stream_offset += got;
    if (!cutter->has_read)
        after_first_read(cutter);
    return true;
}

/* Reads until there is a block's worth more. Returns false if the stream runs dry before that. */
static bool fill(struct cutter *cutter, bool may_wait)
{
    GString *pending = cutter->pending;
    size_t size = cutter_block_size(cutter->job);
    size_t goal = pending->len < size ? size : pending->len + MAX(size, pending->len / 8);
    for (; pending->len < goal; may_wait = false) {
        /* When starting past offset 0, read one byte first, to learn if the file can be sought in.
         */
        bool probes = !cutter->has_read && cutter->position.offset;
        if (!cutter->stream || !read_more(cutter, probes ? 1 : goal - pending->len, may_wait))
            return false;
    }
    return true;
}

static void drop_bom(struct cutter *cutter)
{
    if (cutter->position.offset > 0 || !bytes_start_with(bytes_in(cutter->pending), UTF8_BOM))
        return;
    cutter->position.offset = strlen(UTF8_BOM);
    g_string_erase(cutter->pending, 0, strlen(UTF8_BOM));
    cutter->search = (struct search){ 0 };
}

/* Removes the NULs before the unfinished line at once, because a hole may be gigabytes long. */
static void drop_hole(struct cutter *cutter)
{
    size_t from = cutter->search.whole_end;
    struct bytes line = bytes_slice(bytes_in(cutter->pending), from, cutter->pending->len);
    size_t hole = line.len - without_leading_nuls(line).len;
    g_string_erase(cutter->pending, (gssize)from, (gssize)hole);
    cutter->search.searched -= hole;
    report_tally(cutter->report, TALLY_NULS_SKIPPED, hole);
    *(from ? &cutter->dropped : &cutter->position.offset) += hole;
}

static bool check_pending(const struct cutter *cutter, GError **error)
{
    struct bytes text = bytes_in(cutter->pending);
    size_t whole = cutter->search.whole_end, limit = cutter->job->limits.max_record;
    if (whole > limit + 1)
        return refuse_long_record(cutter->job, cutter->input, bytes_slice(text, 0, whole),
                                  cutter->position.offset, error);
    return text.len - whole <= limit ||
           refuse_long_record(cutter->job, cutter->input, bytes_slice(text, whole, text.len),
                              cutter->position.offset + cutter->dropped + whole, error);
}

/* The block takes the buffer, and pending goes on with what lies past the cut. */
static enum read_status give_pending(struct cutter *cutter, struct block *block, size_t cut,
                                     bool started, GError **error)
{
    GString *full = cutter->pending;
    cutter->pending = block->storage;
    bytes_append(cutter->pending, bytes_slice(bytes_in(full), cut, full->len));
    block->storage = g_string_truncate(full, cut);
    bool lacks_lf = full->str[cut - 1] != '\n';
    if (lacks_lf)
        g_string_append_c(full, '\n');
    block->text = bytes_in(full);
    cutter->has_given = true;
    block->offset = cutter->position.offset;

    cutter->position = (struct cut_position){ block->offset + cutter->dropped + cut, started };
    cutter->search = (struct search){ 0 };
    cutter->dropped = 0;
    bool is_whole_input = !cutter->stream && !cutter->is_past_start &&
                          (!cutter->options.until || cutter->options.until >= cutter->input->size);
    cutter->gave_all_lines = !cutter_holds_record(cutter);
    if (is_whole_input && lacks_lf && has_only_crs(bytes_slice(block->text, 0, cut)))
        report_note(cutter->report, NOTE_WARNING,
                    "%s: has CRs and no LF, so it is all one line; tr '\\r' '\\n' converts it",
                    cutter->input->name);
    cutter->is_past_start = true;
    return check_record_lengths(cutter->job, block, cutter->framer != NULL, error) ? READ_BLOCK
                                                                                   : READ_FAILED;
}

static enum read_status end(struct cutter *cutter, GError **error)
{
    if (!cutter->damage)
        return READ_END;
    g_propagate_error(error, g_steal_pointer(&cutter->damage));
    return READ_FAILED;
}

static enum read_status read_block(struct cutter *cutter, bool may_wait, struct block *block,
                                   GError **error)
{
    bool started = cutter->position.started;
    while (job_goes_on(cutter->job, error)) {
        bool flowing = fill(cutter, may_wait);
        if (cutter->damage && !cutter_ends_with(cutter, cutter->damage))
            return end(cutter, error);
        drop_bom(cutter);
        size_t cut = find_cut(cutter, bytes_in(cutter->pending), &cutter->search, &started);
        if (cut && cutter->stream)
            return give_pending(cutter, block, cut, started, error);

        cutter->position.started = started;
        drop_hole(cutter);
        if (!cutter->stream)
            return cutter->pending->len
                       ? give_pending(cutter, block, cutter->pending->len, started, error)
                       : end(cutter, error);
        if (!check_pending(cutter, error))
            return READ_FAILED;
        if (flowing || (may_wait && !cutter->options.growing))
            continue;
        cut = cutter->releasing ? cutter->search.whole_end : 0;
        cutter->releasing = false;
        return cut ? give_pending(cutter, block, cut, started, error) : READ_IDLE;
    }
    return READ_FAILED;
}

/* Swaps pending with the block's buffer. Each thread then reads into memory that is in its own
 * cache, and an idle cutter keeps only a small buffer. */
static void swap_buffers(struct cutter *cutter, struct block *block)
{
    GString *mine = cutter->pending;
    if (mine->len > cutter_block_size(cutter->job))
        return;
    cutter->pending = block->storage;
    bytes_append(cutter->pending, bytes_in(mine));
    block->storage = g_string_truncate(mine, 0);
}

static enum read_status cut_block(struct cutter *cutter, bool may_wait, struct block *block,
                                  GError **error)
{
    block->input = cutter->input;
    block->offset = cutter->position.offset;
    block->before_first_start = !cutter->position.started;
    if (cutter->mapping && !mapping_is_broken(cutter->mapping) && give_mapped(cutter, block))
        return READ_BLOCK;
    /* Blocks from a file that has shrunk are discarded, so none may be read after them. */
    if (cutter->mapping && !mapping_check(cutter->mapping)) {
        cutter_stop_growing(cutter, true);
        buffer_clear(cutter->pending);
        fail_truncated(error, cutter->input);
        return READ_FAILED;
    }

    swap_buffers(cutter, block);
    uint64_t line_start = block->offset;
    enum read_status status = read_block(cutter, may_wait, block, error);
    block->padding = block->offset - line_start;
    if (status != READ_BLOCK && !block->storage->len)
        swap_buffers(cutter, block);
    return status;
}

enum read_status cutter_next(struct cutter *cutter, struct block *block, GError **error)
{
    return cut_block(cutter, true, block, error);
}

enum read_status cutter_next_if_ready(struct cutter *cutter, struct block *block, GError **error)
{
    return cut_block(cutter, false, block, error);
}

struct cut_position cutter_position(const struct cutter *cutter)
{
    return cutter->position;
}

bool cutter_holds_record(const struct cutter *cutter)
{
    return memchr(cutter->pending->str, '\n', cutter->pending->len) != NULL;
}

bool cutter_gave_all_lines(const struct cutter *cutter)
{
    return cutter->gave_all_lines;
}

void cutter_release_records(struct cutter *cutter)
{
    cutter->releasing = true;
}

void cutter_stop_growing(struct cutter *cutter, bool abandon)
{
    cutter->options.growing = false;
    if (abandon)
        close_stream(cutter);
}

void cutter_change_job(struct cutter *cutter, const struct job *job)
{
    cutter->job = job;
    cutter->search = (struct search){ 0 };
    framer_free(cutter->framer);
    cutter->framer = cutter->options.lines_only ? NULL : framer_new(job->rules);
}

bool cutter_ends_with(const struct cutter *cutter, const GError *failure)
{
    return failure->code == ERROR_DAMAGED &&
           !(cutter->options.growing && cutter->input->is_regular);
}
