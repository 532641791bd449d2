/* Lines of a log through the built-in layouts and the test for a record's start. The index must
 * rule out no layout that matches, and every part must lie in its record. */
#include "rules/field/layout_index.h"
#include "rules/field/layout_start.h"
#include "rules/text/visible.h"
#include "tests/fuzz/fuzz.h"

static void assert_within(struct bytes record, struct bytes part)
{
    g_assert_true(!part.data ||
                  (part.data >= record.data && part.data + part.len <= record.data + record.len));
}

static void find_layout(struct layout_matcher *layouts, struct bytes record)
{
    const struct layout_match *match = layout_find(layouts, record);
    g_assert_cmpuint(match->header_len, <=, record.len);
    assert_within(record, match->message);
    for (size_t i = 0; i < match->part_count; i++)
        assert_within(record, match->parts[i].value);
}

static void check_index(struct matcher *matcher, struct bytes text, enum time_mark mark)
{
    const uint8_t *candidate = layout_index_find(matcher, text, mark);
    matcher_aim(matcher, text);
    for (size_t i = 0; i < built_in_layout_count(); i++) {
        if (*candidate == i)
            candidate++;
        else if (!built_in_layout_has_format(i) && built_in_layout_accepts(i, mark))
            g_assert_cmpint(matcher_find(matcher, built_in_layout(i)->match), !=, MATCH_YES);
    }
}

void fuzz(struct bytes data)
{
    static const struct time_settings settings;
    static struct layout_matcher *layouts;
    static struct start_finder *finder;
    static struct matcher *matcher;
    if (!layouts) {
        matcher = matcher_new();
        layouts = layout_matcher_new(NULL);
        finder = start_finder_new(NULL, &settings, false);
    }
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct bytes text = visible_text(data, scratch), previous = { 0 };
    find_layout(layouts, text);
    check_index(matcher, text, MARK_SYSLOG_TIME);
    for (size_t at = 0; at < text.len; at += previous.len + 1) {
        struct bytes line = bytes_first_line(bytes_slice(text, at, text.len));
        start_finder_test(finder, line, previous);
        previous = line;
    }
}
