#include "core/input/records/framer.h"

struct framer {
    const struct pattern *start;
    struct matcher *matcher;
    struct time_reader *time_reader;
    GString *scratch;
};

struct framer *framer_new(const struct ruleset *rules)
{
    if (!ruleset_groups_lines(rules))
        return NULL;
    struct framer *framer = g_new0(struct framer, 1);
    framer->start = rules->record_start;
    framer->scratch = g_string_new(NULL);
    if (framer->start)
        framer->matcher = matcher_new();
    else
        framer->time_reader = time_reader_new(&rules->time);
    return framer;
}

void framer_free(struct framer *framer)
{
    if (!framer)
        return;
    matcher_free(framer->matcher);
    time_reader_free(framer->time_reader);
    g_string_free(framer->scratch, TRUE);
    g_free(framer);
}

enum match_result framer_test_visible(struct framer *framer, struct bytes text)
{
    if (!framer->start)
        return time_reader_starts_record(framer->time_reader, text) ? MATCH_YES : MATCH_NO;
    matcher_aim_at_line(framer->matcher, text);
    return matcher_find(framer->matcher, framer->start);
}

enum match_result framer_test(struct framer *framer, struct bytes line)
{
    return framer_test_visible(framer, visible_text(without_leading_nuls(line), framer->scratch));
}

bool framer_first_line_continues(struct framer *framer, struct bytes text)
{
    return framer_test(framer, bytes_slice(text, 0, bytes_first_line(text).len + 1)) != MATCH_YES;
}

size_t framer_last_start(struct framer *framer, struct bytes text)
{
    for (size_t end = text.len; end > 0;) {
        const char *before = memrchr(text.data, '\n', end - 1);
        size_t start = before ? (size_t)(before + 1 - text.data) : 0;
        if (framer_test(framer, bytes_slice(text, start, end)) == MATCH_YES)
            return start;
        end = start;
    }
    return text.len;
}

void append_without_leading_nuls(GString *out, struct bytes lines)
{
    while (lines.len) {
        size_t len = MIN(bytes_first_line(lines).len + 1, lines.len);
        bytes_append(out, without_leading_nuls(bytes_slice(lines, 0, len)));
        lines = bytes_slice(lines, len, lines.len);
    }
}
