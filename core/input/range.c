#include "core/input/range.h"

#include "core/base/os.h"
#include "core/input/midnights.h"
#include "core/input/records/dater.h"
#include "core/input/records/limit.h"
#include "core/input/records/records.h"
#include "rules/base/error.h"

enum { WINDOW_SIZE = 16 << 10, FIRST_LOOK_BACK = 1 << 10, MAX_OPTIONAL_LOOK_BACK = 64 << 10 };

/* After a failure, with error set, every search finds the file's edge. */
struct walker {
    const struct job *job;
    const struct input *input;
    int fd;
    struct framer *framer;
    GString *window, *line, *previous;
    uint64_t window_offset;
    uint64_t text_passed; /* not counting holes */
    GError *error;
};

static struct bytes read_at(struct walker *walker, GString *buffer, uint64_t offset, size_t size)
{
    g_string_set_size(buffer, size);
    ssize_t got = 0;
    if (!walker->error && job_goes_on(walker->job, &walker->error) &&
        (got = input_pread(walker->input, walker->fd, buffer->str, size, offset)) < 0)
        fail_errno(&walker->error, ERROR_DAMAGED, "%s: cannot read", walker->input->name);
    return bytes_in(g_string_truncate(buffer, MAX(got, 0)));
}

/* The aligned piece of the file that holds offset. */
static struct bytes window_at(struct walker *walker, uint64_t offset)
{
    offset -= offset % WINDOW_SIZE;
    if (offset != walker->window_offset || !walker->window->len || walker->error)
        read_at(walker, walker->window, offset, WINDOW_SIZE);
    walker->window_offset = offset;
    return bytes_in(walker->window);
}

static bool is_too_far(const struct walker *walker)
{
    return walker->text_passed > walker->job->limits.max_record + 1;
}

/* The offset after the first LF at or after offset, or of the end of the file. *text_start is
 * where the bytes before that stop being NUL. */
static uint64_t line_end(struct walker *walker, uint64_t offset, uint64_t *text_start)
{
    *text_start = offset;
    while (!is_too_far(walker)) {
        struct bytes window = window_at(walker, offset);
        if (offset - walker->window_offset >= window.len)
            break;
        struct bytes rest = bytes_slice(window, offset - walker->window_offset, window.len);
        struct bytes line = bytes_first_line(rest);
        size_t hole = *text_start == offset ? line.len - without_leading_nuls(line).len : 0;
        size_t step = MIN(line.len + 1, rest.len);
        *text_start += hole;
        walker->text_passed += step - hole;
        offset += step;
        if (line.len < rest.len)
            break;
    }
    return offset;
}

/* The start of the line that ends at end. */
static uint64_t line_start(struct walker *walker, uint64_t end)
{
    for (uint64_t at = end - 1; at > 0 && !is_too_far(walker) && !walker->error;) {
        struct bytes window = window_at(walker, at - 1);
        window.len = MIN(window.len, at - walker->window_offset);
        const char *found = memrchr(window.data, '\n', window.len);
        size_t from = found ? (size_t)(found + 1 - window.data) : 0;
        walker->text_passed += without_leading_nuls(bytes_slice(window, from, window.len)).len;
        at = walker->window_offset + from;
        if (found)
            return at;
    }
    return 0;
}

/* Valid until the walker next reads. */
static struct bytes text_between(struct walker *walker, uint64_t start, uint64_t end)
{
    if (start >= walker->window_offset && end <= walker->window_offset + walker->window->len)
        return bytes_slice(bytes_in(walker->window), start - walker->window_offset,
                           end - walker->window_offset);
    return read_at(walker, walker->line, start, end - start);
}

/* The line at start without any hole before it, up to its LF or to where NULs tear it. */
static struct bytes read_line(struct walker *walker, uint64_t start, uint64_t *end)
{
    *end = line_end(walker, start, &start);
    if (*end == start || is_too_far(walker) || walker->error)
        return (struct bytes){ 0 };
    struct bytes line = text_between(walker, start, *end);
    size_t torn = torn_length(line);
    *end -= line.len - torn;
    return bytes_slice(line, 0, torn);
}

/* As framer_test wants it. Its length does not count against any record. */
static struct bytes line_before(struct walker *walker, uint64_t start)
{
    if (start == 0)
        return (struct bytes){ 0 };
    uint64_t passed = walker->text_passed;
    walker->text_passed = 0;
    uint64_t from = line_start(walker, start);
    from = MAX(from, start - 1 - walker->text_passed); /* past a hole */
    buffer_clear(walker->previous);
    if (!is_too_far(walker))
        bytes_append(walker->previous, text_between(walker, from, start));
    walker->text_passed = passed;
    return bytes_in(walker->previous);
}

/* Tests the line at start, and sets *end to its end. */
static bool starts_record(struct walker *walker, uint64_t start, uint64_t *end)
{
    struct bytes previous = line_before(walker, start);
    struct bytes line = read_line(walker, start, end);
    return line.len && framer_test(walker->framer, line, previous) == MATCH_YES;
}

static bool record_starts_before(struct walker *walker, uint64_t offset)
{
    bool found = false;
    walker->text_passed = 0;
    while (offset > 0 && !found && !is_too_far(walker) && !walker->error) {
        offset = line_start(walker, offset);
        uint64_t passed = walker->text_passed + 1, end;
        walker->text_passed = 0;
        found = starts_record(walker, offset, &end);
        walker->text_passed = passed;
    }
    return found;
}

static struct cut_position find_boundary(struct walker *walker, uint64_t offset)
{
    uint64_t end;
    struct cut_position at = { 0 };
    read_line(walker, offset - 1, &at.offset);
    if (!walker->framer || is_too_far(walker))
        return at;
    walker->text_passed = 0;
    at.started = starts_record(walker, at.offset, &end) || record_starts_before(walker, at.offset);
    /* The line that starts the next record is not part of the length of this one. */
    for (uint64_t passed = walker->text_passed = 0;
         at.started && passed <= walker->job->limits.max_record;) {
        if (starts_record(walker, at.offset, &end) || end == at.offset) {
            walker->text_passed = 0;
            break;
        }
        at.offset = end;
        passed += walker->text_passed;
        walker->text_passed = passed > walker->job->limits.max_record ? passed + 1 : 0;
    }
    return at;
}

bool range_find_boundary(const struct job *job, const struct input *input, int fd, uint64_t offset,
                         struct cut_position *boundary, GError **error)
{
    *boundary = (struct cut_position){ 0 };
    if (offset == 0)
        return true;
    g_autoptr(GString) window = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) previous = g_string_new(NULL);
    struct walker walker = { job, input, fd,  framer_new(job->rules), window, line, previous,
                             0,   0,     NULL };
    *boundary = find_boundary(&walker, offset);
    framer_free(walker.framer);
    if (walker.error) {
        g_propagate_error(error, walker.error);
        return false;
    }
    return !is_too_far(&walker) || refuse_long_record(job, input, bytes_of(""), offset, error);
}

/* Advances the clock over the records that begin in [from, until). */
static bool run_clock(const struct job *job, const struct input *input, int fd, uint64_t from,
                      uint64_t until, struct midnights *midnights, struct clock *clock,
                      GError **error)
{
    struct cut_position start, end;
    if (!range_find_boundary(job, input, fd, from, &start, error) ||
        !range_find_boundary(job, input, fd, until, &end, error))
        return false;
    if (start.offset >= end.offset)
        return true;

    struct job unwatched = *job;
    unwatched.progress = NULL;
    struct cutter *cutter =
        cutter_new(&unwatched, input, fcntl(fd, F_DUPFD_CLOEXEC, 0),
                   &(struct cutter_options){ .from = start, .until = end.offset }, NULL);
    struct dater *dater = dater_new(job->rules, job_needs_time(job));
    struct records records;
    struct block block;
    records_init(&records, job->rules);
    block_init(&block);
    enum read_status status = READ_FAILED;
    for (; job_goes_on(job, error) && (status = cutter_next(cutter, &block, error)) == READ_BLOCK;
         block_reset(&block)) {
        midnights_attach(midnights, &block);
        records_load(&records, &block);
        dater_load(dater, &records);
        for (size_t i = 0; i < records.count; i++)
            dater_next(dater, records_at(&records, i), i, clock);
    }
    block_destroy(&block);
    records_destroy(&records);
    dater_free(dater);
    cutter_free(cutter);
    return status == READ_END;
}

static bool find_clock(const struct job *job, const struct input *input, int fd, uint64_t boundary,
                       struct midnights *midnights, struct clock *clock, GError **error)
{
    /* With `year`, the dates at the top of the file tell on which side of New Year a range lies. */
    clock->input = NULL;
    if (job->rules->time.first_year &&
        !run_clock(job, input, fd, 0, MIN(boundary, FIRST_LOOK_BACK), midnights, clock, error))
        return false;
    clock->input = NULL;

    uint64_t longest = job_needs_time(job) ? boundary : MIN(boundary, MAX_OPTIONAL_LOOK_BACK);
    for (uint64_t back = 0; !clock->input && back < longest;) {
        uint64_t until = boundary - back;
        back = MIN(4 * back + FIRST_LOOK_BACK, longest);
        if (!run_clock(job, input, fd, boundary - back, until, midnights, clock, error))
            return false;
    }
    return true;
}

bool range_find_clock(const struct job *job, const struct input *input, int fd, uint64_t boundary,
                      struct midnights *midnights, struct clock *clock, GError **error)
{
    /* A record that is too long fails the range that holds it, not those after it. */
    g_autoptr(GError) failure = NULL;
    if (find_clock(job, input, fd, boundary, midnights, clock, &failure) ||
        failure->code == ERROR_FAILED)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
