#include "core/suggest/fields.h"

#include "rules/expr/condition.h"
#include "rules/field/common_names.h"
#include "rules/presets/secrets.h"
#include "rules/time/calendar.h"

enum {
    MAX_FILES = 200,
    MAX_OTHER_FILES = 20,
    MAX_OTHER_FIELDS = 6,
    RECORDS_PER_FILE = 3, /* with fewer, another field is more likely an id */
    MAX_NAME_LENGTH = 40,
    MAX_VALUE_LENGTH = 120,
};

/* These are offered first, and on easier terms than the others. */
static const char *const usual_fields[] = { "level",   "status", "thread", "logger",
                                            "program", "host",   NULL };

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

/* Fit to be a folder, a part of a rule's name, and a term without quotes. */
static bool is_plain_name(struct bytes name)
{
    if (!name.len || name.len > MAX_NAME_LENGTH || !g_utf8_validate_len(name.data, name.len, NULL))
        return false;
    for (const char *at = name.data; at < name.data + name.len; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool is_inner = at > name.data && (g_ascii_isdigit(*at) || *at == '.' || *at == '-');
        if (!g_unichar_isalpha(c) && c != '_' && !is_inner)
            return false;
    }
    return true;
}

void keep_values(struct sample_line *line, struct fields *fields)
{
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count && line->values->len < MAX_SAMPLE_LINE_LENGTH; i++) {
        struct bytes name = list[i].name, value = list[i].value.text;
        if (list[i].value.source == FIELD_COMMON)
            value = bytes_equal(name, bytes_of("level")) ? common_level_as_spelled(fields)
                                                         : (struct bytes){ 0 };
        if (!value.len || list[i].is_alias || list[i].value.json_type == JSON_CONTAINER ||
            !is_plain_name(name))
            continue;
        value.len = strnlen(value.data, MIN(value.len, MAX_VALUE_LENGTH));
        bytes_append(line->values, name);
        g_string_append_c(line->values, '\0');
        bytes_append(line->values, value);
        g_string_append_c(line->values, '\0');
    }
}

/* What a field would do to the sample. */
struct spread {
    const char *name;
    size_t records, unfit; /* of those, with a number or a long text */
    GHashTable *values;    /* no more than it takes to be too many */
    const struct sample_line *example;
    const char *example_value;
};

static struct spread *spread_new(const char *name)
{
    struct spread *spread = g_new0(struct spread, 1);
    spread->name = name;
    spread->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return spread;
}

static void spread_free(void *data)
{
    struct spread *spread = data;
    g_hash_table_unref(spread->values);
    g_free(spread);
}

static size_t files_of(const struct spread *spread)
{
    return g_hash_table_size(spread->values);
}

static void spread_add(struct spread *spread, const struct sample_line *line, const char *value)
{
    if (!spread->records++) {
        spread->example = line;
        spread->example_value = value;
    }
    spread->unfit += g_ascii_isdigit(value[value[0] == '-']) || strlen(value) > MAX_NAME_LENGTH;
    if (files_of(spread) <= MAX_FILES)
        g_hash_table_add(spread->values, g_strdup(value));
}

/* In the order in which the names first occur. */
static GPtrArray *spreads_of(GPtrArray *lines)
{
    GPtrArray *spreads = g_ptr_array_new_with_free_func(spread_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < lines->len; i++) {
        const struct sample_line *line = lines->pdata[i];
        for (const char *name = line->values->str, *value; *name; name = strchr(value, '\0') + 1) {
            value = strchr(name, '\0') + 1;
            struct spread *spread = g_hash_table_lookup(by_name, name);
            if (!spread && spreads->len < MAX_LISTED_FIELDS) {
                g_ptr_array_add(spreads, spread = spread_new(name));
                g_hash_table_insert(by_name, (void *)name, spread);
            }
            if (spread)
                spread_add(spread, line, value);
        }
    }
    return spreads;
}

static struct spread *spread_by_day(GPtrArray *lines, const struct time_settings *time)
{
    struct spread *spread = spread_new("day");
    struct time_reader *reader = time_reader_new(time);
    struct year_clues clues = { .file_changed = timestamp_now(time->zone).seconds };
    for (size_t i = 0; i < lines->len; i++) {
        const struct sample_line *line = lines->pdata[i];
        struct timestamp found = time_reader_find(reader, line->text, &clues);
        if (!found.known)
            continue;
        spread->example = spread->records++ ? spread->example : line;
        g_hash_table_add(spread->values, g_strdup_printf("%" G_GINT64_FORMAT,
                                                         (found.seconds + found.utc_offset) / DAY));
    }
    time_reader_free(reader);
    return spread;
}

static struct suggestion *suggestion_for(const struct spread *spread, const char *placeholder)
{
    struct suggestion *suggestion = g_new(struct suggestion, 1);
    *suggestion = (struct suggestion){
        .type = SUGGESTION_FIELD,
        .name = g_strdelimit(g_strconcat("by-", spread->name, NULL), ".", '-'),
        .pattern = g_strdup("^"),
        .to = g_strdup_printf("%s/{%s}.log", spread->name, placeholder),
        .example = example_from(spread->example->text, USUAL_EXAMPLE),
        .records = spread->records,
        .files = files_of(spread),
    };
    return suggestion;
}

static gboolean has_same_name(const void *a, const void *b)
{
    return !g_ascii_strcasecmp(((const struct suggestion *)a)->name,
                               ((const struct suggestion *)b)->name);
}

static void offer(GPtrArray *suggestions, struct suggestion *suggestion)
{
    if (g_ptr_array_find_with_equal_func(suggestions, suggestion, has_same_name, NULL))
        suggestion_free(suggestion);
    else
        g_ptr_array_add(suggestions, suggestion);
}

static void offer_field(GPtrArray *suggestions, const struct spread *spread)
{
    /* As in the preset by-level, the files have the log's own spelling. */
    g_autofree char *placeholder =
        g_strconcat(strcmp(spread->name, "level") ? "." : ".@", spread->name, NULL);
    struct suggestion *suggestion = suggestion_for(spread, placeholder);
    GString *condition = g_string_new("has ");
    condition_append_name(condition, bytes_of(spread->name));
    suggestion->condition = g_string_free(condition, FALSE);
    offer(suggestions, suggestion);
}

/* Its values would become the names of files. */
static bool holds_secrets(const struct spread *spread)
{
    g_autofree char *pair = g_strconcat(spread->name, "=", spread->example_value, NULL);
    g_autoptr(GString) masked = text_without_secrets(bytes_of(pair));
    return strcmp(masked->str, pair) != 0;
}

static bool is_worth_offering(const struct spread *spread, size_t lines)
{
    g_autofree char *name = g_ascii_strdown(spread->name, -1);
    bool may_be_number = strstr(name, "status") || strstr(name, "code") || strstr(name, "version");
    return spread->records * 2 > lines && files_of(spread) >= 2 &&
           files_of(spread) <= MIN(MAX_OTHER_FILES, spread->records / RECORDS_PER_FILE) &&
           (may_be_number || spread->unfit * 2 < spread->records) && !holds_secrets(spread);
}

void suggest_fields(GPtrArray *lines, const struct time_settings *time, GPtrArray *suggestions)
{
    g_autoptr(GPtrArray) spreads = spreads_of(lines);
    for (const char *const *name = usual_fields; *name; name++)
        for (size_t i = 0; i < spreads->len; i++) {
            const struct spread *spread = spreads->pdata[i];
            if (strcmp(spread->name, *name) == 0 && spread->records * 10 > lines->len &&
                files_of(spread) >= 2 && files_of(spread) <= MAX_FILES)
                offer_field(suggestions, spread);
        }
    for (size_t i = 0, most = suggestions->len + MAX_OTHER_FIELDS;
         i < spreads->len && suggestions->len < most; i++)
        if (is_worth_offering(spreads->pdata[i], lines->len))
            offer_field(suggestions, spreads->pdata[i]);
    /* Offer a split by day even for one day, because later logs will have others. */
    struct spread *days = spread_by_day(lines, time);
    if (days->records * 2 > lines->len)
        offer(suggestions, suggestion_for(days, "time:%Y-%m-%d"));
    spread_free(days);
}
