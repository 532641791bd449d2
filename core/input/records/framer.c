#include "core/input/records/framer.h"

#include "rules/base/chunk.h"
#include "rules/field/layout_start.h"
#include "rules/text/plain_line.h"

enum { MIN_TEAR = 8 }; /* fewer NULs are data */
enum { MATCHES_PER_LESSON = 256 };

struct framer {
    const struct pattern *start;
    struct matcher *matcher;
    /* Bytes that make `start` match whatever follows them, such as a day's date. */
    char sure_start[CHUNK_SIZE];
    unsigned sure_bits, matches;
    struct start_finder *finder;
    struct bytes last; /* as rules see it; in its block or in scratch[turn] */
    GString *scratch[2];
    bool turn;
};

struct framer *framer_new(const struct ruleset *rules)
{
    if (!ruleset_groups_lines(rules))
        return NULL;
    struct framer *framer = g_new(struct framer, 1);
    *framer = (struct framer){ .start = rules->record_start,
                               .scratch = { g_string_new(NULL), g_string_new(NULL) } };
    if (framer->start)
        framer->matcher = matcher_new();
    else
        framer->finder = start_finder_new(&rules->layouts, &rules->time, rules->keeps_traces);
    return framer;
}

void framer_free(struct framer *framer)
{
    if (!framer)
        return;
    matcher_free(framer->matcher);
    start_finder_free(framer->finder);
    g_string_free(framer->scratch[0], TRUE);
    g_string_free(framer->scratch[1], TRUE);
    g_free(framer);
}

static struct bytes see(struct framer *framer, struct bytes line)
{
    framer->turn = !framer->turn;
    return visible_text(line, framer->scratch[framer->turn]);
}

static bool is_whole_and_plain(struct bytes line)
{
    return is_surely_plain(without_line_end(line)) && line.data[line.len - 1] == '\n';
}

/* Not all callers part a line at its NULs, so only what follows the last of them can count. */
static struct bytes see_as_previous(struct framer *framer, struct bytes line)
{
    if (is_whole_and_plain(line))
        return without_line_end(line);
    const char *nul = memrchr(line.data, '\0', line.len);
    if (line.data[line.len - 1] != '\n')
        return SOME_LINE;
    return see(framer, bytes_slice(line, nul ? (size_t)(nul + 1 - line.data) : 0, line.len));
}

static void learn_sure_start(struct framer *framer, struct bytes text)
{
    struct bytes found = matcher_group(framer->matcher, 0);
    size_t end = found.data + found.len - text.data;
    /* A pattern that ends in \b or \d+ looks at one more byte. */
    for (size_t len = end; len <= MIN(end + 1, CHUNK_SIZE); len++) {
        matcher_aim_at_line(framer->matcher, bytes_slice(text, 0, len));
        if (matcher_must_begin(framer->matcher, framer->start)) {
            memcpy(framer->sure_start, text.data, len);
            framer->sure_bits = (1U << len) - 1;
            return;
        }
    }
}

static __attribute__((noinline)) enum match_result match_start(struct framer *framer,
                                                               struct bytes text)
{
    matcher_aim_at_line(framer->matcher, text);
    enum match_result result = matcher_find(framer->matcher, framer->start);
    if (result == MATCH_YES && text.len >= CHUNK_SIZE &&
        ++framer->matches % MATCHES_PER_LESSON == 0)
        learn_sure_start(framer, text);
    return result;
}

static inline enum match_result test(struct framer *framer, struct bytes text,
                                     struct bytes previous)
{
    if (!framer->start)
        return start_finder_test(framer->finder, text, previous);
    if (framer->sure_bits && text.len >= CHUNK_SIZE &&
        !(~chunk_bits(chunk_at(text.data) == chunk_at(framer->sure_start)) & framer->sure_bits))
        return MATCH_YES;
    return match_start(framer, text);
}

static __attribute__((noinline)) enum match_result test_odd_line(struct framer *framer,
                                                                 struct bytes line)
{
    struct bytes previous = framer->last;
    if (line.data[line.len - 1] == '\n' && !memchr(line.data, '\0', line.len))
        return test(framer, framer->last = see(framer, line), previous);
    struct bytes text = without_leading_nuls(line);
    enum match_result result =
        test(framer, see(framer, bytes_slice(text, 0, torn_length(text))), previous);
    framer->last = see_as_previous(framer, line);
    return result;
}

enum match_result framer_test_next(struct framer *framer, struct bytes line, bool is_plain)
{
    if (G_UNLIKELY(!is_plain))
        return test_odd_line(framer, line);
    struct bytes previous = framer->last;
    return test(framer, framer->last = without_line_end(line), previous);
}

enum match_result framer_test(struct framer *framer, struct bytes line, struct bytes previous)
{
    framer->last = previous.len && !framer->start ? see_as_previous(framer, previous) : previous;
    return framer_test_next(framer, line, is_whole_and_plain(line));
}

bool framer_first_line_continues(struct framer *framer, struct bytes text)
{
    return framer_test(framer, bytes_slice(text, 0, bytes_first_line(text).len + 1),
                       (struct bytes){ 0 }) != MATCH_YES;
}

struct bytes last_line(struct bytes lines, struct bytes otherwise)
{
    if (!lines.len)
        return otherwise;
    const char *before = memrchr(lines.data, '\n', lines.len - 1);
    return bytes_slice(lines, before ? (size_t)(before + 1 - lines.data) : 0, lines.len);
}

size_t framer_last_start(struct framer *framer, struct bytes text, struct bytes previous)
{
    struct bytes line = last_line(text, previous);
    for (size_t end = text.len; end > 0;) {
        end -= line.len;
        struct bytes before = last_line(bytes_slice(text, 0, end), previous);
        if (framer_test(framer, line, before) == MATCH_YES)
            return end;
        line = before;
    }
    return text.len;
}

bool framer_needs_line(struct framer *framer, struct bytes line)
{
    return framer_test(framer, bytes_of("{\n"), line) !=
           framer_test(framer, bytes_of("{\n"), SOME_LINE);
}

size_t torn_length(struct bytes line)
{
    size_t at = line.len - without_leading_nuls(line).len;
    for (const char *nul; (nul = memchr(line.data + at, '\0', line.len - at));) {
        size_t start = nul - line.data;
        struct bytes rest = without_leading_nuls(bytes_slice(line, start, line.len));
        at = line.len - rest.len;
        if (at - start >= MIN_TEAR && without_line_end(rest).len)
            return start;
    }
    return line.len;
}

size_t append_without_holes(GString *out, struct bytes lines)
{
    size_t dropped = 0;
    while (lines.len) {
        struct bytes line = { lines.data, MIN(bytes_first_line(lines).len + 1, lines.len) };
        lines = bytes_slice(lines, line.len, lines.len);
        while (line.len) {
            struct bytes part = bytes_slice(line, 0, torn_length(line)),
                         text = without_leading_nuls(part);
            line = bytes_slice(line, part.len, line.len);
            dropped += part.len - text.len;
            bytes_append(out, text);
            if (text.len && text.data[text.len - 1] != '\n')
                g_string_append_c(out, '\n');
        }
    }
    return dropped;
}
