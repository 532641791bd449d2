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
    return framer_test_visible(framer, visible_text(without_hole(line), framer->scratch));
}
