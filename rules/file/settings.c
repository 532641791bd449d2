/* [input], [output] and [layout]. Each document's settings replace those of the documents before
 * it, but masks, filters and layouts add up. */
#include "rules/file/reading.h"
#include "rules/time/calendar.h"

#include <iconv.h>

static bool build_record_start(struct reading *reading, struct ruleset *rules)
{
    const struct entry *start = entry_of(reading, RULEKEY_RECORD_START);
    if (!start && !entry_of(reading, RULEKEY_MULTILINE))
        return true;
    reading->sets_multiline = true;
    if (reading->document->is_preset && !start && !number_of(reading, RULEKEY_MULTILINE, false))
        return true;
    rules->multiline = number_of(reading, RULEKEY_MULTILINE, false);
    pattern_free(rules->record_start);
    rules->record_start = start ? read_pattern(reading, start, 0, 0) : NULL;
    return !start || rules->record_start;
}

static bool build_encoding(struct reading *reading, const struct entry *entry,
                           struct ruleset *rules)
{
    const char *value = entry->line->value, *glob = encoding_glob(value);
    g_autofree char *name = g_strndup(value, strcspn(value, " \t"));
    /* iconv takes "" for the locale's encoding, and NAME//IGNORE lets it drop bytes, so both are
     * refused. */
    iconv_t converter = *name && !strchr(name, '/') ? iconv_open("UTF-8", name) : (iconv_t)-1;
    if (converter == (iconv_t)-1)
        return refuse_value(reading, entry, 0,
                            "unknown encoding \"%s\"; `iconv -l` lists the names, such as GBK, "
                            "UTF-16 and CP1252",
                            name);
    iconv_close(converter);
    if (*glob) {
        input_choice_add_encoding(&rules->choice, name, glob);
    } else {
        g_free(rules->encoding);
        rules->encoding = g_steal_pointer(&name);
    }
    return true;
}

static bool build_encodings(struct reading *reading, struct ruleset *rules)
{
    g_autoptr(GHashTable) by_glob = g_hash_table_new(g_str_hash, g_str_equal);
    const struct entry *entry;
    for (size_t nth = 0; (entry = nth_entry(reading, RULEKEY_ENCODING, nth)); nth++) {
        char *glob = (char *)encoding_glob(entry->line->value);
        const struct entry *earlier = g_hash_table_lookup(by_glob, glob);
        if (earlier)
            return refuse_key(reading, entry,
                              "`encoding` is already set for these files in line %u; keep one of "
                              "the two, or name other files after it: GBK *-win.log",
                              earlier->line_number);
        g_hash_table_insert(by_glob, glob, (void *)entry);
        if (!build_encoding(reading, entry, rules))
            return false;
    }
    return true;
}

static void build_globs(const struct reading *reading, enum rule_key key, GPtrArray **globs)
{
    const struct entry *entry;
    for (size_t nth = 0; (entry = nth_entry(reading, key, nth)); nth++)
        input_choice_add_glob(globs, entry->line->value);
}

static bool build_masks(struct reading *reading, struct ruleset *rules)
{
    const struct entry *entry;
    for (size_t nth = 0; (entry = nth_entry(reading, RULEKEY_MASK, nth)); nth++) {
        struct pattern *mask = read_pattern(reading, entry, 0, 0);
        if (!mask)
            return false;
        rules->masks = g_renew(struct pattern *, rules->masks, rules->mask_count + 1);
        rules->masks[rules->mask_count++] = mask;
    }
    return true;
}

static bool build_time_match(struct reading *reading, struct time_settings *time)
{
    const struct entry *entry = entry_of(reading, RULEKEY_TIME_MATCH);
    if (!entry)
        return true;
    pattern_free(time->match);
    time->match = read_pattern(reading, entry, 0, 0);
    return time->match && (pattern_group_count(time->match) ||
                           refuse_value(reading, entry, 0,
                                        "`time-match` has no group; put ( ) around the timestamp"));
}

static bool check_time_format(struct reading *reading, const struct entry *entry)
{
    return strchr(entry->line->value, '%') ||
           refuse_value(reading, entry, 0,
                        "`time-format` has no %% field; write it as for strptime, such as "
                        "%%d.%%m.%%Y %%H:%%M:%%S");
}

static bool build_time_format(struct reading *reading, struct time_settings *time)
{
    const struct entry *entry = entry_of(reading, RULEKEY_TIME_FORMAT);
    if (!entry)
        return true;
    if (!check_time_format(reading, entry))
        return false;
    g_free(time->format);
    time->format = g_strdup(entry->line->value);
    return true;
}

static bool build_zone(struct reading *reading, struct time_settings *time)
{
    const struct entry *entry = entry_of(reading, RULEKEY_TIMEZONE);
    if (!entry)
        return true;
    const char *name = entry->line->value;
    g_clear_pointer(&time->zone, g_time_zone_unref);
    if (g_ascii_strcasecmp(name, "local") == 0)
        return true;
    bool from_utc =
        g_ascii_strncasecmp(name, "UTC", 3) == 0 || g_ascii_strncasecmp(name, "GMT", 3) == 0;
    if (from_utc && (name[3] == '+' || name[3] == '-'))
        return refuse_value(reading, entry, 0,
                            "POSIX reads the sign of \"%s\" the other way round from most people; "
                            "write the offset alone, such as +08:00 for east of Greenwich",
                            name);
    if (*name)
        time->zone = time_zone_new(from_utc && !name[3] ? "UTC" : name);
    return time->zone || refuse_value(reading, entry, 0, "unknown time zone \"%s\"; %s", name,
                                      time_zone_remedy());
}

static bool build_filters(struct reading *reading, struct ruleset *rules)
{
    const struct entry *entry;
    for (size_t nth = 0; (entry = nth_entry(reading, RULEKEY_FILTER, nth)); nth++) {
        rules->filters = g_renew(struct pattern_test, rules->filters, rules->filter_count + 1);
        if (!read_condition(reading, entry, NULL, 0, &rules->filters[rules->filter_count++]))
            return false;
    }
    return true;
}

static bool build_unmatched(struct reading *reading, struct ruleset *rules)
{
    static const struct template_scope scope = {
        .is_path = true,
        .fields = RECORD_USES,
    };
    const struct entry *entry = entry_of(reading, RULEKEY_UNMATCHED);
    if (!entry)
        return true;
    template_free(rules->unmatched);
    rules->unmatched = read_template(reading, entry, &scope);
    return rules->unmatched;
}

static bool build_max_unmatched(struct reading *reading, struct unmatched_limit *limit)
{
    const struct entry *entry = entry_of(reading, RULEKEY_MAX_UNMATCHED);
    if (!entry)
        return true;
    const char *text = entry->line->value;
    *limit =
        (struct unmatched_limit){ true, g_str_has_suffix(text, "%"), g_ascii_strtod(text, NULL) };
    return (g_regex_match_simple("^(\\d+|\\d*\\.?\\d+ ?%)$", text, G_REGEX_RAW, 0) &&
            !(limit->is_percent && limit->value > 100)) ||
           refuse_value(
               reading, entry, 0,
               "write a number of records such as 100, or a share up to 100%% such as 0.5%%");
}

bool build_settings(struct reading *reading, struct ruleset *rules)
{
    rules->reads_all_fields |= reading->document->reads_all_fields;
    rules->unwrap = number_of(reading, RULEKEY_UNWRAP, rules->unwrap);
    rules->time.first_year = (int)number_of(reading, RULEKEY_YEAR, rules->time.first_year);
    rules->newline = number_of(reading, RULEKEY_NEWLINE, rules->newline);
    rules->strips_colours = number_of(reading, RULEKEY_COLORS, rules->strips_colours);
    build_globs(reading, RULEKEY_INCLUDE, &rules->choice.include);
    build_globs(reading, RULEKEY_EXCLUDE, &rules->choice.exclude);
    return build_record_start(reading, rules) && build_encodings(reading, rules) &&
           build_masks(reading, rules) && build_time_match(reading, &rules->time) &&
           build_time_format(reading, &rules->time) && build_zone(reading, &rules->time) &&
           build_filters(reading, rules) && build_unmatched(reading, rules) &&
           build_max_unmatched(reading, &rules->max_unmatched);
}

static void add_layout(const struct reading *reading, struct ruleset *rules, struct layout *layout)
{
    struct layout_list *list = &rules->layouts;
    list->items = g_renew(struct layout *, list->items, list->count + 1);
    rules->layout_notes = g_renew(struct layout_note, rules->layout_notes, list->count + 1);
    GArray *examples = g_array_new(FALSE, FALSE, sizeof(struct example));
    read_examples(reading, RULEKEY_LAYOUT_EXAMPLE, true, examples);
    read_examples(reading, RULEKEY_LAYOUT_ESCAPED_EXAMPLE, true, examples);
    rules->layout_notes[list->count] =
        (struct layout_note){ g_strdup(reading->header.line->value), examples };
    list->items[list->count++] = layout;
}

bool build_layout(struct reading *reading, struct ruleset *rules)
{
    const char *name = reading->header.line->value;
    const struct entry *match = entry_of(reading, RULEKEY_LAYOUT_MATCH);
    const struct entry *format = entry_of(reading, RULEKEY_LAYOUT_TIME_FORMAT);
    if (!match)
        return refuse_key(reading, &reading->header,
                          "layout \"%s\" has no pattern; add one with named groups, such as "
                          "match = (?<time>\\S+) (?<level>\\w+) (?<message>.*)",
                          name);
    if (format && !check_time_format(reading, format))
        return false;

    g_autoptr(GError) cause = NULL;
    size_t offset = 0;
    struct layout *layout =
        layout_new(name, match->line->value, format ? format->line->value : NULL, &offset, &cause);
    if (!layout)
        return refuse_pattern(reading, match, 0, offset, cause);
    add_layout(reading, rules, layout);
    return !format || layout_has_time(layout) ||
           refuse_key(reading, format,
                      "`time-format` does nothing here; put (?<time>...) around the timestamp in "
                      "`match`");
}
