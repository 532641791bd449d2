#include "rules/file/reading.h"

#include "rules/base/error.h"
#include "rules/base/nearest.h"
#include "rules/base/size.h"

#include <inttypes.h>

enum { MAX_NEIGHBOURS = 1000000 };
enum { MAX_QUOTED_CONDITION = 200 };

const struct entry *nth_entry(const struct reading *reading, enum rule_key key, size_t nth)
{
    const GArray *entries = reading->entries[key];
    return entries && nth < entries->len ? &g_array_index(entries, struct entry, nth) : NULL;
}

uint64_t number_of(const struct reading *reading, enum rule_key key, uint64_t otherwise)
{
    const struct entry *entry = entry_of(reading, key);
    return entry ? entry->number : otherwise;
}

void forget_entries(struct reading *reading, enum section_kind kind)
{
    for (enum rule_key key = 0; key < RULEKEY_NONE; key++)
        if (rule_keys[key].section == kind && reading->entries[key])
            g_array_set_size(reading->entries[key], 0);
}

void reading_clear(struct reading *reading)
{
    for (enum rule_key key = 0; key < RULEKEY_NONE; key++)
        g_clear_pointer(&reading->entries[key], g_array_unref);
}

static unsigned column_of(struct bytes text, size_t start, size_t byte)
{
    unsigned column = 1;
    for (size_t i = start; i < MIN(byte, text.len); i++)
        column += (text.data[i] & 0xc0) != 0x80;
    return column;
}

static struct place place_at(const struct reading *reading, const struct entry *entry, size_t byte)
{
    const struct file_line *line = entry->line;
    if (reading->document->holds_options) {
        const char *option = line->key == RULEKEY_NONE ? NULL : rule_keys[line->key].option;
        return (struct place){ option ? option : reading->file, 0, 0 };
    }
    return (struct place){ reading->file, entry->line_number, column_of(line->text, 0, byte) };
}

struct place place_of(const struct reading *reading, const struct entry *entry)
{
    return place_at(reading, entry, entry->line->value_start);
}

G_GNUC_PRINTF(4, 0)
static bool refuse_at(struct reading *reading, const struct entry *entry, size_t byte,
                      const char *format, va_list arguments)
{
    const struct file_line *line = entry->line;
    struct place place = place_at(reading, entry, byte);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    g_autofree char *where = place_text(place);
    if (reading->fault) {
        size_t offset = byte - MIN(byte, line->value_start);
        *reading->fault = (struct rule_fault){
            .document = reading->document_index,
            .rule = reading->rule,
            .key = line->key,
            .nth = entry->nth,
            .offset = line->value ? MIN(offset, strlen(line->value)) : 0,
            .line = place.line,
            .column = place.column,
        };
        g_strlcpy(reading->fault->reason, reason, sizeof reading->fault->reason);
    }
    if (!place.line && line->value && line->key == RULEKEY_FILTER)
        return fail(reading->error, ERROR_USAGE, "%s '%.*s%s', column %u: %s", where,
                    MAX_QUOTED_CONDITION, line->value,
                    strlen(line->value) > MAX_QUOTED_CONDITION ? "..." : "",
                    column_of(line->text, line->value_start, byte), reason);
    if (!place.line && line->value)
        return fail(reading->error, ERROR_USAGE, "%s '%s': %s", where, line->value, reason);
    return fail(reading->error, ERROR_USAGE, "%s: %s", where, reason);
}

bool refuse_value(struct reading *reading, const struct entry *entry, size_t offset,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    refuse_at(reading, entry, entry->line->value_start + offset, format, arguments);
    va_end(arguments);
    return false;
}

bool refuse_key(struct reading *reading, const struct entry *entry, const char *format, ...)
{
    const struct file_line *line = entry->line;
    size_t byte = line->problem ? line->problem_at : (size_t)(line->word.data - line->text.data);
    va_list arguments;
    va_start(arguments, format);
    refuse_at(reading, entry, byte, format, arguments);
    va_end(arguments);
    return false;
}

static const char *pattern_remedy(const struct entry *entry, const char *source, size_t offset)
{
    if (g_str_has_suffix(source, "\\") && offset == strlen(source))
        return "write \\x20 for a space at the end, or \\\\ for a backslash";
    if (*source == '*' && offset <= 1)
        return "this is a regular expression, in which .* stands for any text";
    if (entry->line->key == RULEKEY_MATCH)
        return "put \\ before a character that stands for itself, or use `contains`";
    return "put \\ before a character that stands for itself";
}

bool refuse_pattern(struct reading *reading, const struct entry *entry, size_t start, size_t offset,
                    const GError *cause)
{
    return refuse_value(reading, entry, start + offset, "%s; %s", cause->message,
                        pattern_remedy(entry, entry->line->value + start, offset));
}

struct pattern *read_pattern(struct reading *reading, const struct entry *entry, size_t start,
                             unsigned flags)
{
    g_autoptr(GError) cause = NULL;
    size_t offset = 0;
    struct pattern *pattern = pattern_compile(entry->line->value + start, flags, &offset, &cause);
    if (!pattern)
        refuse_pattern(reading, entry, start, offset, cause);
    return pattern;
}

struct template *read_template(struct reading *reading, const struct entry *entry,
                               const struct template_scope *scope)
{
    g_autoptr(GError) cause = NULL;
    size_t offset = 0;
    struct template *template = template_compile(entry->line->value, scope, &offset, &cause);
    if (!template)
        refuse_value(reading, entry, offset, "%s", cause->message);
    return template;
}

bool read_condition(struct reading *reading, const struct entry *entry,
                    const struct field_scope *scope, unsigned flags, struct pattern_test *test)
{
    g_autoptr(GError) cause = NULL;
    size_t offset = 0;
    *test = (struct pattern_test){
        .kind = TEST_WHERE,
        .condition = condition_compile(entry->line->value, scope, flags, &offset, &cause),
        .first_slot = SIZE_MAX,
        .place = place_of(reading, entry),
    };
    return test->condition || refuse_value(reading, entry, offset, "%s", cause->message);
}

void read_examples(const struct reading *reading, enum rule_key key, bool taken, GArray *examples)
{
    bool is_escaped = rule_keys[key].kind == VALUE_ESCAPED_TEXT;
    const struct entry *entry;
    for (size_t nth = 0; (entry = nth_entry(reading, key, nth)); nth++) {
        struct example example = { g_string_new(NULL), taken, place_of(reading, entry) };
        (is_escaped ? append_unescaped : bytes_append)(example.text, bytes_of(entry->line->value));
        g_array_append_val(examples, example);
    }
}

char *list_choices(const struct reading *reading, enum rule_key key, unsigned trait)
{
    GString *list = g_string_new(NULL);
    const char *choice;
    for (size_t i = 0; (choice = rule_key_choice(key, i, reading->vocabulary)); i++)
        if (!trait || vocabulary_choices(reading->vocabulary, key)[i].traits & trait)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", choice);
    const char *comma = strrchr(list->str, ',');
    if (comma) {
        gssize at = comma - list->str;
        g_string_insert(g_string_erase(list, at, 1), at, " or");
    }
    return g_string_free(list, FALSE);
}

static bool read_choice(struct reading *reading, struct entry *entry)
{
    static const char *const other_switches[] = { "false", "true", "off", "on", "0", "1" };
    enum rule_key key = entry->line->key;
    const char *value = entry->line->value, *choice;
    for (size_t i = 0; rule_keys[key].kind == VALUE_SWITCH && i < G_N_ELEMENTS(other_switches); i++)
        if (g_ascii_strcasecmp(value, other_switches[i]) == 0)
            value = rule_key_choice(key, i % 2, reading->vocabulary);
    for (; (choice = rule_key_choice(key, entry->number, reading->vocabulary)); entry->number++)
        if (g_ascii_strcasecmp(value, choice) == 0)
            return true;

    g_autofree char *choices = list_choices(reading, key, 0);
    return refuse_value(reading, entry, 0, "`%s` cannot be \"%s\"; write %s", rule_keys[key].name,
                        value, choices);
}

static bool read_number(struct reading *reading, struct entry *entry)
{
    enum rule_key key = entry->line->key;
    uint64_t least = 1, most = INT32_MAX;
    if (key == RULEKEY_YEAR)
        least = 1000, most = 9999;
    else if (key == RULEKEY_BEFORE || key == RULEKEY_AFTER)
        least = 0, most = MAX_NEIGHBOURS;
    return g_ascii_string_to_unsigned(entry->line->value, 10, least, most, &entry->number, NULL) ||
           refuse_value(reading, entry, 0,
                        "`%s` cannot be \"%s\"; write a whole number from %" PRIu64 " to %" PRIu64
                        ", in digits alone",
                        rule_keys[key].name, entry->line->value, least, most);
}

static bool read_value(struct reading *reading, struct entry *entry)
{
    const struct file_line *line = entry->line;
    const struct rule_key_info *key = &rule_keys[line->key];
    bool is_free_text =
        key->kind == VALUE_PATH || key->kind == VALUE_TEMPLATE || key->kind == VALUE_STRING;
    if (!line->spelled.len && key->kind != VALUE_ESCAPED_TEXT)
        return refuse_value(reading, entry, 0, "`%s` has no value; give one%s, or delete the line",
                            key->name,
                            is_free_text ? " (in quotes, if it begins with a space, # or ;)" : "");
    if (key->kind == VALUE_SWITCH || key->kind == VALUE_CHOICE)
        return read_choice(reading, entry);
    if (key->kind == VALUE_NUMBER)
        return read_number(reading, entry);
    if (key->kind == VALUE_SIZE && !size_parse(line->value, &entry->number))
        return refuse_value(reading, entry, 0, "\"%s\" is no size; write one such as 500K or 1.5G",
                            line->value);
    return true;
}

static const char *nearest_key(struct bytes word)
{
    /* What other tools call our keys. */
    static const char *const synonyms[][2] = {
        { "regex", "match" },     { "pattern", "match" },    { "file", "to" },
        { "output", "to" },       { "path", "to" },          { "dest", "to" },
        { "destination", "to" },  { "charset", "encoding" }, { "filter", "where" },
        { "condition", "where" }, { "if", "where" },
    };
    const char *names[RULEKEY_COUNT + G_N_ELEMENTS(synonyms)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        names[i] = i < RULEKEY_COUNT ? rule_keys[i].name : synonyms[i - RULEKEY_COUNT][0];
    const char *nearest = nearest_word(word, names, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (nearest == synonyms[i][0])
            return synonyms[i][1];
    return nearest;
}

static bool refuse_unknown_key(struct reading *reading, const struct section *section,
                               const struct entry *entry)
{
    struct bytes word = entry->line->word;
    const char *nearest = nearest_key(word);
    if (nearest)
        return refuse_key(reading, entry, "unknown key `%.*s`; did you mean `%s`?", (int)word.len,
                          word.data, nearest);
    g_autoptr(GString) known = g_string_new(NULL);
    for (enum rule_key key = 0; key < RULEKEY_NONE; key++)
        if (section->header ? section_is(section, rule_keys[key].section)
                            : key < RULEKEY_COUNT && key != RULEKEY_FILTER)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", rule_keys[key].name);
    return refuse_key(reading, entry, "unknown key `%.*s`; the keys are %s", (int)word.len,
                      word.data, known->str);
}

static bool read_entry(struct reading *reading, const struct section *section, struct entry *entry)
{
    enum rule_key id = entry->line->key;
    if (id == RULEKEY_NONE)
        return refuse_unknown_key(reading, section, entry);
    const struct rule_key_info *key = &rule_keys[id];
    if (id == RULEKEY_EXCLUDE && section_is(section, SECTION_RULE))
        return refuse_key(
            reading, entry,
            "`exclude` leaves out files, under [input]; in a rule, did you mean `unless`?");
    if (!section_is(section, key->section))
        return refuse_key(reading, entry, "`%s` is in the wrong place; put it under [%s%s]",
                          key->name, section_names[key->section],
                          key->section >= SECTION_RULE ? " NAME" : "");
    if (entry->nth && !key->repeats)
        return refuse_key(reading, entry, "`%s` is already set in line %u; keep one of the two%s",
                          key->name, entry_of(reading, id)->line_number,
                          key->section == SECTION_RULE ? ", or start another [rule NAME]" : "");
    if (!read_value(reading, entry))
        return false;
    if (!reading->entries[id])
        reading->entries[id] = g_array_new(FALSE, FALSE, sizeof *entry);
    g_array_append_val(reading->entries[id], *entry);
    return true;
}

static bool read_header(struct reading *reading, const struct entry *entry)
{
    const struct file_line *line = entry->line;
    reading->header = *entry;
    if (line->section == SECTION_KIND_COUNT) {
        const char *nearest = nearest_word(line->word, section_names, SECTION_KIND_COUNT);
        int len = (int)(line->spelled.data + line->spelled.len - line->word.data);
        if (nearest == section_names[SECTION_INPUT] || nearest == section_names[SECTION_OUTPUT])
            return refuse_key(reading, entry, "unknown section [%.*s]; did you mean [%s]?", len,
                              line->word.data, nearest);
        return refuse_key(
            reading, entry,
            "unknown section [%.*s]; write [input], [output], [layout NAME] or [rule NAME]", len,
            line->word.data);
    }
    bool is_named = line->section == SECTION_RULE || line->section == SECTION_LAYOUT;
    if (is_named && !*line->value)
        return refuse_value(reading, entry, 0, "the %s has no name; write [%s NAME]",
                            section_names[line->section], section_names[line->section]);
    if (!is_named && line->spelled.len)
        return refuse_value(reading, entry, 0, "this section takes no name; write [%s]",
                            section_names[line->section]);
    return true;
}

static bool read_lines(struct reading *reading, const struct section *section,
                       const GPtrArray *lines, unsigned *line_number)
{
    for (size_t i = 0; i < lines->len; i++) {
        const struct file_line *line = line_at(lines, i);
        const GArray *earlier = line->key == RULEKEY_NONE ? NULL : reading->entries[line->key];
        struct entry entry = { line, ++*line_number, earlier ? earlier->len : 0, 0 };
        if (line->problem)
            return refuse_key(reading, &entry, "%s", line->problem);
        if (line->kind == LINE_HEADER && !read_header(reading, &entry))
            return false;
        if (line->kind == LINE_ENTRY && !read_entry(reading, section, &entry))
            return false;
    }
    return true;
}

bool read_section(struct reading *reading, const struct section *section, unsigned *line_number)
{
    return read_lines(reading, section, section->block, line_number) &&
           read_lines(reading, section, section->gap, line_number);
}
