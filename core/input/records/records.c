#include "core/input/records/records.h"

void records_init(struct records *records, const struct ruleset *rules)
{
    *records = (struct records){ .undecided = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                 .framer = framer_new(rules),
                                 .without_holes = g_string_new(NULL),
                                 .block_offsets = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
}

void records_destroy(struct records *records)
{
    g_array_unref(records->undecided);
    framer_free(records->framer);
    lines_destroy(&records->lines);
    g_string_free(records->without_holes, TRUE);
    g_array_unref(records->block_offsets);
}

static void add_undecided(struct records *records, uint32_t index)
{
    GArray *undecided = records->undecided;
    if (!undecided->len || g_array_index(undecided, uint32_t, undecided->len - 1) != index)
        g_array_append_val(undecided, index);
}

static void follow_marks(struct records *records, const GArray *marks)
{
    for (guint i = 0; i < marks->len; i++) {
        const struct mark *mark = &g_array_index(marks, struct mark, i);
        records->starts[i + 1] = mark->end;
        if (mark->undecided)
            add_undecided(records, i);
    }
    records->count = marks->len;
}

/* Thins the line starts out to the record starts, in place. */
static void group_lines(struct records *records, bool in_a_record)
{
    uint32_t *starts = records->starts;
    bool plain = !records->may_hide && !records->lines.has_nul;
    const struct block *block = records->block;
    struct bytes before = block->offset == block->padding ? (struct bytes){ 0 } : SOME_LINE;
    size_t count = 0;
    for (size_t i = 0; i < records->line_count; i++) {
        struct bytes line = records_at(records, i);
        enum match_result result = i ? framer_test_next(records->framer, line, plain)
                                     : framer_test(records->framer, line, before);
        if (result == MATCH_YES) {
            records->started++;
            in_a_record = true;
        }
        if (result == MATCH_YES || !in_a_record || i == 0)
            starts[count++] = starts[i];
        if (result == MATCH_GAVE_UP)
            add_undecided(records, count - 1);
    }
    starts[count] = starts[records->line_count];
    records->count = count;
}

static void part_torn_lines(struct records *records)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < records->line_count; i++) {
        for (uint32_t at = records->starts[i], end = records->starts[i + 1]; at < end;) {
            at += torn_length(bytes_slice(records->text, at, end));
            g_array_append_val(ends, at);
        }
    }
    if (ends->len == records->line_count)
        return;
    lines_reserve(&records->lines, ends->len);
    records->starts = records->lines.starts;
    memcpy(records->starts + 1, ends->data, ends->len * sizeof(uint32_t));
    records->count = records->line_count = ends->len;
}

static void drop_holes(struct records *records)
{
    g_array_append_vals(records->block_offsets, records->starts, records->count + 1);
    const uint32_t *offsets = (const uint32_t *)records->block_offsets->data;
    GString *copy = records->without_holes;
    buffer_clear(copy);
    for (size_t i = 0; i < records->count; i++) {
        records->nuls_skipped +=
            append_without_holes(copy, bytes_slice(records->text, offsets[i], offsets[i + 1]));
        records->starts[i + 1] = copy->len;
    }
    records->text = bytes_in(copy);
}

void records_load(struct records *records, const struct block *block)
{
    lines_find(&records->lines, block->text);
    records->block = block;
    records->text = block->text;
    records->starts = records->lines.starts;
    records->count = records->line_count = records->lines.count;
    records->may_hide = records->lines.may_hide;
    records->started = records->nuls_skipped = 0;
    records->undecided->len = records->block_offsets->len = 0;

    if (block->marks->len) {
        lines_reserve(&records->lines, block->marks->len);
        records->starts = records->lines.starts;
        follow_marks(records, block->marks);
        return;
    }
    if (records->lines.has_nul)
        part_torn_lines(records);
    if (records->framer)
        group_lines(records, !block->before_first_start);
    records->started += block->continues != NULL;
    if (records->lines.has_nul)
        drop_holes(records);
}

size_t records_offset(const struct records *records, size_t index)
{
    return records->block_offsets->len ? g_array_index(records->block_offsets, uint32_t, index)
                                       : records->starts[index];
}
