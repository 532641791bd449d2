#include "tui/workbench/conditions.h"

#include "rules/expr/condition.h"
#include "rules/text/visible.h"
#include "tui/workbench/state.h"

enum { MAX_NAMES = 2000, MAX_VALUES = 100, MAX_VALUE_LENGTH = 80, MAX_RECORD_LENGTH = 16 << 10 };

struct seen_word {
    char *text; /* as it is typed in a condition */
    uint64_t records;
    GHashTable *values; /* struct seen_word * by the log's text; NULL in a value */
};

struct seen_fields {
    GHashTable *names; /* struct seen_word * by name */
};

static void word_free(void *data)
{
    struct seen_word *word = data;
    g_free(word->text);
    g_clear_pointer(&word->values, g_hash_table_unref);
    g_free(word);
}

static GHashTable *words_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, word_free);
}

struct seen_fields *seen_fields_new(void)
{
    struct seen_fields *seen = g_new(struct seen_fields, 1);
    seen->names = words_new();
    return seen;
}

void seen_fields_free(struct seen_fields *seen)
{
    g_hash_table_unref(seen->names);
    g_free(seen);
}

static void append_value(GString *out, struct bytes value)
{
    g_autoptr(GString) text = g_string_new_len(value.data, (gssize)value.len);
    bool is_bare = !strpbrk(text->str, " \"'\\[]()*+?|^$&,=!<>~");
    g_string_replace(text, "\"", "\"\"", 0);
    g_string_append_printf(out, is_bare ? "%s" : "\"%s\"", text->str);
}

/* NULL if the table is full, or text is nothing that one would type. */
static struct seen_word *count_word(GHashTable *words, size_t limit, struct bytes text,
                                    void (*spell)(GString *, struct bytes))
{
    char key[MAX_VALUE_LENGTH + 1] = "";
    if (!text.len || text.len > MAX_VALUE_LENGTH)
        return NULL;
    memcpy(key, text.data, text.len);
    struct seen_word *word = g_hash_table_lookup(words, key);
    if (!word && g_hash_table_size(words) < limit && g_utf8_validate_len(key, text.len, NULL) &&
        !strpbrk(key, "\n\r\t")) {
        GString *spelled = g_string_new(NULL);
        spell(spelled, text);
        word = g_new0(struct seen_word, 1);
        word->text = g_string_free(spelled, FALSE);
        g_hash_table_insert(words, g_strdup(key), word);
    }
    if (word)
        word->records++;
    return word;
}

static void learn(struct seen_fields *seen, struct fields *fields, struct bytes record)
{
    size_t count = 0;
    fields_load(fields, record);
    const struct listed_field *list =
        record.len <= MAX_RECORD_LENGTH ? fields_list(fields, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct seen_word *name =
            count_word(seen->names, MAX_NAMES, list[i].name, condition_append_name);
        if (name && !name->values)
            name->values = words_new();
        if (name)
            count_word(name->values, MAX_VALUES, list[i].value.text, append_value);
    }
}

static void learn_lines(struct seen_fields *seen, struct fields *fields, struct bytes text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (text = visible_text(text, scratch); text.len;) {
        struct bytes line = bytes_first_line(text);
        text = bytes_slice(text, MIN(line.len + 1, text.len), text.len);
        learn(seen, fields, line);
    }
}

void seen_fields_update(struct workbench *workbench, unsigned changes)
{
    const struct window *window = preview_window(workbench->preview);
    const struct hints *hints = preview_hints(workbench->preview);
    if (!(changes & (CHANGED_WINDOW | CHANGED_HINTS)))
        return;
    guint known = g_hash_table_size(workbench->seen_fields->names);
    struct fields *fields = fields_new(NULL);
    for (size_t i = 0; changes & CHANGED_WINDOW && window && i < window->count; i++)
        learn(workbench->seen_fields, fields, window->rows[i].text);
    if (changes & CHANGED_HINTS && hints)
        learn_lines(workbench->seen_fields, fields, bytes_in(hints->lines));
    fields_free(fields);
    if (workbench->prompt.contexts & IN_CONDITION_PROMPT &&
        known != g_hash_table_size(workbench->seen_fields->names)) {
        workbench->prompt.has_changed = true;
        prompt_refresh(workbench);
    }
}

static bool is_seen(const struct workbench *workbench, const struct term *term)
{
    return field_is_builtin(term->field) || field_is_time(term->field) ||
           g_hash_table_contains(workbench->seen_fields->names, field_name(term->field));
}

bool reads_as_condition(const struct workbench *workbench, const char *text)
{
    struct condition *condition = condition_compile(text, NULL, 0, NULL, NULL);
    const GPtrArray *terms =
        condition && !condition_looks_like_pattern(condition) ? condition_terms(condition) : NULL;
    bool is_one = false;
    for (guint i = 0; terms && i < terms->len; i++)
        is_one |= is_seen(workbench, terms->pdata[i]);
    condition_free(condition);
    return is_one;
}

void check_condition(struct workbench *workbench, const char *text)
{
    g_autoptr(GError) error = NULL;
    size_t offset;
    condition_free(condition_compile(text, NULL, 0, &offset, &error));
    if (error)
        prompt_reject(workbench, error->message, offset);
}

static int by_records(const void *a, const void *b)
{
    const struct seen_word *one = a, *other = b;
    if (one->records != other->records)
        return one->records > other->records ? -1 : 1;
    /* Names such as @layout are for those who look for them. */
    if ((*one->text == '@') != (*other->text == '@'))
        return *one->text == '@' ? 1 : -1;
    return strcmp(one->text, other->text);
}

static void offer(GHashTable *words, size_t from, struct completions *completions)
{
    g_autoptr(GList) list = g_list_sort(g_hash_table_get_values(words), by_records);
    completions->from = from;
    for (const GList *each = list; each; each = each->next)
        g_ptr_array_add(completions->words, g_strdup(((struct seen_word *)each->data)->text));
}

void complete_field_name(const struct workbench *workbench, const char *text,
                         struct completions *completions)
{
    size_t from = strlen(text);
    while (from && !strchr(" (,", text[from - 1]))
        from--;
    offer(workbench->seen_fields->names, from, completions);
}

static void offer_values(const struct workbench *workbench, const char *name, size_t from,
                         struct completions *completions)
{
    static const enum log_level levels[] = { LEVEL_ERROR, LEVEL_WARN,  LEVEL_INFO,
                                             LEVEL_DEBUG, LEVEL_FATAL, LEVEL_TRACE };
    const struct seen_word *word = g_hash_table_lookup(workbench->seen_fields->names, name);
    if (word && !g_str_equal(name, "level")) {
        offer(word->values, from, completions);
        return;
    }
    /* The level that one asks for is seldom on the screen. */
    completions->from = from;
    for (size_t i = 0; word && i < G_N_ELEMENTS(levels); i++)
        g_ptr_array_add(completions->words, g_strdup(log_level_name(levels[i])));
}

void complete_condition(const struct workbench *workbench, const char *text,
                        struct completions *completions)
{
    static const char at_value[] = "([\\w.@-]+) *(?:[=!<>]=?|in *\\((?:[^()]*,)?) *"
                                   "(\"[^\"]*|[^ \"(),=]*)$";
    static const char at_name[] = "(?i)(?:^|[(&|]|\\b(?:and|or|not|has) ) *[\\w.@-]*$";
    struct pattern *value = pattern_compile(at_value, 0, NULL, NULL),
                   *name = pattern_compile(at_name, 0, NULL, NULL);
    struct matcher *matcher = matcher_new();
    matcher_aim(matcher, bytes_of(text));
    if (matcher_find(matcher, value) == MATCH_YES) {
        struct bytes field = matcher_group(matcher, 1);
        g_autofree char *key = g_strndup(field.data, field.len);
        offer_values(workbench, key, (size_t)(matcher_group(matcher, 2).data - text), completions);
    } else if (matcher_find(matcher, name) == MATCH_YES) {
        complete_field_name(workbench, text, completions);
    }
    matcher_free(matcher);
    pattern_free(name);
    pattern_free(value);
}
