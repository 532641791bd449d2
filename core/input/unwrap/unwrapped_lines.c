#include "core/input/unwrap/unwrapped_lines.h"

#include "core/input/records/records.h"

enum { MAX_JUDGED_STREAMS = 64 }; /* the lines of any more are left to the unwrapper */
enum { MAX_KEPT_TEXT = 8 << 20 }; /* what one huge line has inflated is not kept */

struct loader {
    struct unwrapped_lines lines;
    size_t room;
    enum unwrap_kind kind;
    struct records wrapped;
    struct json_fields *json;
    struct time_reader *runtime_clock; /* NULL if nobody wants times */
    struct framer *framer;             /* NULL if every line is a record */
};

struct unwrapped_lines *unwrapped_lines_new(const struct job *job)
{
    static const struct ruleset plain_lines;
    bool dates = job->shows_times || job_needs_time(job);
    struct loader *loader = g_new(struct loader, 1);
    *loader = (struct loader){
        .lines = { .text = g_string_new(NULL), .containers = g_string_new(NULL) },
        .kind = job->rules->unwrap,
        .json = json_fields_new(),
        .runtime_clock = dates ? time_reader_new(&plain_lines.time) : NULL,
        .framer = framer_new(job->rules),
    };
    records_init(&loader->wrapped, &plain_lines);
    return &loader->lines;
}

void unwrapped_lines_free(struct unwrapped_lines *lines)
{
    if (!lines)
        return;
    struct loader *loader = (struct loader *)lines;
    g_free(lines->at);
    g_free(lines->times);
    g_string_free(lines->text, TRUE);
    g_string_free(lines->containers, TRUE);
    records_destroy(&loader->wrapped);
    json_fields_free(loader->json);
    g_clear_pointer(&loader->runtime_clock, time_reader_free);
    framer_free(loader->framer);
    g_free(loader);
}

static void make_room(struct loader *loader, size_t count)
{
    struct unwrapped_lines *lines = &loader->lines;
    if (lines->text->allocated_len > MAX_KEPT_TEXT) {
        g_string_free(lines->text, TRUE);
        lines->text = g_string_new(NULL);
    }
    buffer_clear(lines->text);
    buffer_clear(lines->containers);
    if (count <= loader->room)
        return;
    loader->room = count + count / 8;
    lines->at = g_renew(struct unwrapped_line, lines->at, loader->room);
    if (loader->runtime_clock)
        lines->times = g_renew(struct timestamp, lines->times, loader->room);
}

static void remove_wrapping(struct loader *loader, size_t index)
{
    struct unwrapped_lines *lines = &loader->lines;
    struct wrapped_line line;
    lines->not_wrapped +=
        !wrapping_remove(loader->kind, records_at(&loader->wrapped, index), loader->json, &line);
    struct bytes text = line.text;
    bytes_append(lines->text, text);
    if (line.container.len)
        bytes_append(lines->containers, line.container);
    lines->at[index] = (struct unwrapped_line){
        .text_end = lines->text->len,
        .container_end = lines->containers->len,
        .offset = records_offset(&loader->wrapped, index),
        .stream = line.stream,
        /* Only JSON can hold a line end within a line. */
        .is_one_line = text.len && text.data[0] && text.data[text.len - 1] == '\n' &&
                       (loader->kind != UNWRAP_DOCKER || !memchr(text.data, '\n', text.len - 1)),
    };
    if (loader->runtime_clock)
        lines->times[index] = line.time.len ? time_reader_find(loader->runtime_clock, line.time,
                                                               &(struct year_clues){ 0 })
                                            : (struct timestamp){ 0 };
}

/* The last that one stream has had in the block. */
struct stream_end {
    size_t index;
    bool ends_line, is_whole_line;
};

/* Adds the stream to ends if it is new. NULL if they are full. */
static struct stream_end *find_stream(const struct unwrapped_lines *lines, size_t index,
                                      struct stream_end *ends, size_t *count)
{
    struct bytes container = unwrapped_container(lines, index);
    for (struct stream_end *end = ends; end < ends + *count; end++)
        if (lines->at[end->index].stream == lines->at[index].stream &&
            (!lines->containers->len ||
             bytes_equal(unwrapped_container(lines, end->index), container)))
            return end;
    if (*count == MAX_JUDGED_STREAMS)
        return NULL;
    ends[*count] = (struct stream_end){ .index = index };
    return &ends[(*count)++];
}

static void judge_starts(struct loader *loader)
{
    struct unwrapped_lines *lines = &loader->lines;
    struct lines *survey = &loader->wrapped.lines;
    if (loader->kind == UNWRAP_DOCKER) /* escapes may have stood for anything */
        lines_find(survey, bytes_in(lines->text));
    bool is_plain = !survey->may_hide && !survey->has_nul;

    struct stream_end ends[MAX_JUDGED_STREAMS];
    for (size_t i = 0, stream_count = 0; i < lines->count; i++) {
        struct stream_end *end = find_stream(lines, i, ends, &stream_count);
        if (!end)
            continue;
        struct unwrapped_line *line = &lines->at[i];
        struct bytes text = unwrapped_text(lines, i, i + 1);
        if (line->is_one_line && end->is_whole_line) {
            line->is_judged = true;
            line->is_adjacent = end->index + 1 == i;
            line->start = line->is_adjacent && line[-1].is_judged
                              ? framer_test_next(loader->framer, text, is_plain)
                              : framer_test(loader->framer, text,
                                            unwrapped_text(lines, end->index, end->index + 1));
        }
        *end = (struct stream_end){ .index = i,
                                    .ends_line = text.len && text.data[text.len - 1] == '\n',
                                    .is_whole_line = line->is_one_line && end->ends_line };
    }
}

bool unwrapped_lines_load(struct unwrapped_lines *lines, const struct block *block, GError **error)
{
    struct loader *loader = (struct loader *)lines;
    records_load(&loader->wrapped, block);
    make_room(loader, loader->wrapped.count);
    lines->offset = block->offset;
    lines->count = loader->wrapped.count;
    lines->nuls_skipped = loader->wrapped.nuls_skipped;
    lines->not_wrapped = 0;
    for (size_t i = 0; i < lines->count; i++)
        remove_wrapping(loader, i);
    if (!block_check(block, error))
        return false;
    if (loader->framer)
        judge_starts(loader);
    return true;
}
