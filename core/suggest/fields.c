#include "core/suggest/fields.h"

#include "rules/presets/secrets.h"
#include "rules/text/log_level.h"
#include "rules/time/calendar.h"

enum { MAX_FILES = 200, HEADER_REACH = 400 };

#define JSON_FIELD(keys, name) "\"(?:" keys ")\": ?\"(?<" name ">[^\"]+)"
#define PAIR_FIELD(keys, name) "\\b(?:" keys ")=\"?(?<" name ">[^\\s\"]+)"
#define AFTER_SYSLOG_TIME "\\d:\\d\\d:\\d\\d\\S* (?![A-Z]+ )"

/* For each field, the ways in which logs write it. The first that fits the sample is offered. */
static const struct split_candidate {
    const char *name;
    const char *patterns[8];
} split_candidates[] = {
    { "level",
      { JSON_FIELD("level|severity|levelname|log\\.level", "level"),
        PAIR_FIELD("level|lvl|severity", "level"),
        "\\b(?<level>TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)\\b",
        "[\\[:](?<level>debug|info|notice|warn|warning|error|crit|alert|emerg)\\]",
        "\\d,? +(?<level>Trace|Debug|Info|Warn|Warning|Error|Fatal)\\b",
        "^(?<level>[IWEF])\\d{4,8}\\s", "\\d (?<level>[VDIWEF])[ /]" } },
    { "thread",
      { JSON_FIELD("thread|thread_name|threadName", "thread"), PAIR_FIELD("thread", "thread"),
        "(?:\\d|[A-Z]{4}|-) +\\[ *(?<thread>[A-Za-z][^]]*)\\]\\s" } },
    { "logger",
      { JSON_FIELD("logger|logger_name|loggerName|component", "logger"),
        PAIR_FIELD("logger|component", "logger"),
        "(?:[A-Z]{4}|\\]) +(?<logger>[a-z]\\w*\\.[\\w.$]+)[: ]",
        "(?:[A-Z]{4}|\\]|\\d -) +(?<logger>[A-Za-z][\\w.$]*) +-\\s",
        "\\d [VDIWEF] (?<logger>[\\w.]+) *:", "\\d\\|(?<logger>[A-Za-z][\\w.]*)\\|" } },
    { "program",
      { AFTER_SYSLOG_TIME "[\\w.@/-]+ (?<program>[\\w./-]+)(?:\\(\\w+\\))?(?:\\[\\d+\\])?:\\s" } },
    { "host",
      { JSON_FIELD("host|hostname", "host"), PAIR_FIELD("host|hostname", "host"),
        AFTER_SYSLOG_TIME "(?<host>[A-Za-z][\\w.@/-]*) [^\\s:]+:\\s",
        "^(?<host>\\S+) \\S+ \\S+ \\[\\d\\d/" } },
};

char *example_from(struct bytes text, size_t most)
{
    g_autoptr(GString) masked = text_without_secrets(text);
    g_autofree char *valid = g_utf8_make_valid(masked->str, (gssize)masked->len);
    GString *example = g_string_new(NULL);
    for (const char *at = valid; *at && example->len < most; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool is_plain = c == ' ' || (g_unichar_isgraph(c) && !g_unichar_isspace(c));
        g_string_append_unichar(example, is_plain ? c : c == '\t' ? ' ' : 0xfffd);
    }
    return g_strstrip(g_string_free(example, FALSE));
}

/* What a field would do to the sample. */
struct spread {
    size_t records;
    GHashTable *values;
    const struct sample_line *example;
};

static struct spread spread_new(void)
{
    return (struct spread){ .values =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

static void spread_add(struct spread *spread, const struct sample_line *line, char *value)
{
    spread->example = spread->records++ ? spread->example : line;
    g_hash_table_add(spread->values, value);
}

static struct spread spread_by_pattern(GPtrArray *lines, const char *source, bool is_level)
{
    struct spread spread = spread_new();
    struct pattern *pattern = pattern_compile(source, 0, NULL, NULL);
    struct matcher *matcher = matcher_new();
    for (size_t i = 0; i < lines->len; i++) {
        const struct sample_line *line = lines->pdata[i];
        /* A field is in the header, unless the line is all fields. */
        size_t reach = line->in_field || line->start == 0 ? line->text.len : HEADER_REACH;
        matcher_aim(matcher, bytes_slice(line->text, 0, MIN(reach, line->text.len)));
        if (matcher_find(matcher, pattern) != MATCH_YES)
            continue;
        struct bytes value = matcher_group(matcher, 1);
        if (is_level || !is_log_level(value))
            spread_add(&spread, line, g_strndup(value.data, value.len));
    }
    matcher_free(matcher);
    pattern_free(pattern);
    return spread;
}

static struct spread spread_by_day(GPtrArray *lines, const struct time_settings *time)
{
    struct spread spread = spread_new();
    struct time_reader *reader = time_reader_new(time);
    struct year_clues clues = { .file_changed = timestamp_now(time->zone).seconds };
    for (size_t i = 0; i < lines->len; i++) {
        const struct sample_line *line = lines->pdata[i];
        struct timestamp found = time_reader_find(reader, line->text, &clues);
        if (found.known)
            spread_add(
                &spread, line,
                g_strdup_printf("%" G_GINT64_FORMAT, (found.seconds + found.utc_offset) / DAY));
    }
    time_reader_free(reader);
    return spread;
}

/* Consumes spread. NULL unless most lines have the field and it makes a fitting number of files. */
static struct suggestion *offer(struct spread spread, size_t lines, size_t fewest, size_t most)
{
    size_t files = g_hash_table_size(spread.values);
    g_hash_table_unref(spread.values);
    if (spread.records * 2 <= lines || files < fewest || files > most)
        return NULL;
    struct suggestion *suggestion = g_new(struct suggestion, 1);
    *suggestion = (struct suggestion){ .type = SUGGESTION_FIELD,
                                       .example = example_from(spread.example->text, USUAL_EXAMPLE),
                                       .records = spread.records,
                                       .files = files };
    return suggestion;
}

static void add_named(GPtrArray *suggestions, struct suggestion *suggestion, const char *name,
                      const char *pattern, const char *group)
{
    suggestion->name = g_strconcat("by-", name, NULL);
    suggestion->pattern = g_strdup(pattern);
    suggestion->to = g_strdup_printf("%s/{%s}.log", name, group);
    g_ptr_array_add(suggestions, suggestion);
}

void suggest_fields(GPtrArray *lines, const struct time_settings *time, GPtrArray *suggestions)
{
    for (const struct split_candidate *split_candidate = split_candidates;
         split_candidate < split_candidates + G_N_ELEMENTS(split_candidates); split_candidate++) {
        struct suggestion *found = NULL;
        for (const char *const *source = split_candidate->patterns; *source && !found; source++) {
            struct spread spread =
                spread_by_pattern(lines, *source, split_candidate == split_candidates);
            if ((found = offer(spread, lines->len, 2, MAX_FILES)))
                add_named(suggestions, found, split_candidate->name, *source,
                          split_candidate->name);
        }
    }
    /* Offer a split by day even for one day, because later logs will have others. */
    struct suggestion *by_day = offer(spread_by_day(lines, time), lines->len, 1, SIZE_MAX);
    if (by_day)
        add_named(suggestions, by_day, "day", "^", "time:%Y-%m-%d");
}
