/* Reading and editing the values of a document. */
#include "rules/file/sections.h"

#include "rules/file/rule_names.h"
#include "rules/file/spelling.h"

/* The nth value of a key. If there are not that many, section is the last that could hold it. */
struct search {
    struct section *section;
    size_t index; /* in the section's block */
    size_t passed;
    bool found;
};

static void search_section(struct search *search, struct section *section, enum rule_key key,
                           size_t nth)
{
    search->section = section;
    for (search->index = 0; search->index < section->block->len; search->index++) {
        if (line_at(section->block, search->index)->key != key)
            continue;
        search->found = search->passed == nth;
        if (search->found)
            return;
        search->passed++;
    }
}

static struct search find_value(const struct document *document, size_t rule, enum rule_key key,
                                size_t nth)
{
    struct search search = { 0 };
    if (rule_keys[key].section == SECTION_RULE) {
        search_section(&search, document->rules->pdata[rule], key, nth);
        return search;
    }
    for (size_t i = 0; i < document->sections->len && !search.found; i++)
        if (section_is(document->sections->pdata[i], rule_keys[key].section))
            search_section(&search, document->sections->pdata[i], key, nth);
    return search;
}

size_t document_value_count(const struct document *document, size_t rule, enum rule_key key)
{
    return find_value(document, rule, key, SIZE_MAX).passed;
}

const char *document_value(const struct document *document, size_t rule, enum rule_key key,
                           size_t nth)
{
    struct search search = find_value(document, rule, key, nth);
    return search.found ? line_at(search.section->block, search.index)->value : NULL;
}

static struct section *section_for(struct document *document, size_t rule, enum rule_key key)
{
    struct section *section = find_value(document, rule, key, SIZE_MAX).section;
    if (section)
        return section;
    size_t position = 1;
    while (position < document->sections->len &&
           section_is(document->sections->pdata[position], SECTION_INPUT))
        position++;
    return document_insert_section(document, position, rule_keys[key].section, NULL);
}

/* A new line follows the key's other values, or else the keys that the table lists before it. */
static size_t line_to_follow(const struct section *section, enum rule_key key)
{
    size_t index = 0;
    for (size_t i = 0; i < section->block->len; i++) {
        const struct file_line *line = line_at(section->block, i);
        bool follows_same_key = line_at(section->block, index)->key == key;
        if (line == section->header || line->key == key || (line->key < key && !follows_same_key))
            index = i;
    }
    return index;
}

static struct bytes indentation(const struct section *section)
{
    for (size_t i = 0; i < section->block->len; i++) {
        const struct file_line *line = line_at(section->block, i);
        if (line->kind == LINE_ENTRY)
            return bytes_slice(line->text, 0, line->word.data - line->text.data);
    }
    return bytes_of("");
}

enum rule_key document_add(struct document *document, size_t rule, enum rule_key key,
                           struct bytes value)
{
    g_autoptr(GString) spelled = g_string_new(NULL);
    key = spell_value(key, value, spelled);
    struct section *section = section_for(document, rule, key);
    g_autoptr(GString) text = g_string_new(NULL);
    bytes_append(text, indentation(section));
    g_string_append_printf(text, "%s = %s", rule_keys[key].name, spelled->str);
    g_ptr_array_insert(section->block, (int)line_to_follow(section, key) + 1,
                       file_line_new(bytes_in(text), document->line_end, rule_keys[key].section));
    return key;
}

enum rule_key document_set(struct document *document, size_t rule, enum rule_key key, size_t nth,
                           const char *value)
{
    struct search search = find_value(document, rule, key, nth);
    if (!search.found)
        return document_add(document, rule, key, bytes_of(value));
    const struct file_line *line = line_at(search.section->block, search.index);
    if (*value && !line->problem && strcmp(line->value, value) == 0)
        return key;

    g_autoptr(GString) spelled = g_string_new(line->spelled.len ? "" : " ");
    enum rule_key used = spell_value(key, bytes_of(value), spelled);
    if (used != key && line_to_follow(search.section, used) > search.index) {
        /* The new `match` goes last, since the first one gives the numbered groups. */
        document_add(document, rule, key, bytes_of(value));
        document_remove(document, rule, key, nth);
        return used;
    }
    section_splice(search.section, search.index, line->spelled, bytes_in(spelled));
    if (used != key)
        section_splice(search.section, search.index,
                       line_at(search.section->block, search.index)->word,
                       bytes_of(rule_keys[used].name));
    return used;
}

void document_remove(struct document *document, size_t rule, enum rule_key key, size_t nth)
{
    struct search search = find_value(document, rule, key, nth);
    if (!search.found)
        return;
    g_ptr_array_remove_index(search.section->block, search.index);
    if (rule_keys[key].section != SECTION_RULE && search.section->block->len == 1)
        document_delete_section(document, search.section);
}

void document_override(struct document *document, enum rule_key key, const char *value)
{
    size_t replaced = rule_keys[key].repeats ? SIZE_MAX : 0;
    const char *old;
    for (size_t nth = 0;
         key == RULEKEY_ENCODING && (old = document_value(document, NO_RULE, key, nth)); nth++) {
        if (g_str_equal(encoding_glob(old), encoding_glob(value)))
            replaced = nth;
    }
    document_set(document, NO_RULE, key, replaced, value);
}

static void merge_settings(struct document *document, const struct document *other)
{
    bool multiline = document_value(other, NO_RULE, RULEKEY_MULTILINE, 0);
    bool record_start = document_value(other, NO_RULE, RULEKEY_RECORD_START, 0);
    bool keeps_own = other->is_preset &&
                     g_strcmp0(document_value(other, NO_RULE, RULEKEY_MULTILINE, 0), "no") == 0 &&
                     (document_value(document, NO_RULE, RULEKEY_MULTILINE, 0) ||
                      document_value(document, NO_RULE, RULEKEY_RECORD_START, 0));
    for (enum rule_key key = 0; rule_keys[key].section != SECTION_RULE; key++) {
        if (keeps_own && key == RULEKEY_MULTILINE)
            continue;
        const char *value;
        for (size_t nth = 0; (value = document_value(other, NO_RULE, key, nth)); nth++)
            document_override(document, key, value);
    }
    if (multiline != record_start && !keeps_own)
        document_remove(document, NO_RULE, multiline ? RULEKEY_RECORD_START : RULEKEY_MULTILINE, 0);
}

static void copy_block(const struct document *document, struct section *section,
                       const struct section *original)
{
    g_ptr_array_set_size(section->block, 0);
    for (size_t i = 0; i < original->block->len; i++) {
        const struct file_line *line = line_at(original->block, i);
        g_ptr_array_add(section->block,
                        file_line_new(line->text, document->line_end, kind_of_section(original)));
        if (line == original->header)
            section->header = line_at(section->block, i);
    }
}

static void merge_layouts(struct document *document, const struct document *other)
{
    for (size_t i = 0; i < other->sections->len; i++)
        if (section_is(other->sections->pdata[i], SECTION_LAYOUT))
            copy_block(
                document,
                document_insert_section(document, document->sections->len, SECTION_LAYOUT, NULL),
                other->sections->pdata[i]);
}

void document_merge(struct document *document, const struct document *other)
{
    merge_settings(document, other);
    merge_layouts(document, other);

    g_autoptr(GHashTable) own = rule_names_new();
    g_autoptr(GHashTable) all = rule_names_new();
    rule_names_reserve(own, document);
    rule_names_reserve(all, document);
    rule_names_reserve(all, other);
    size_t first = other->holds_options ? 0 : document_rule_count(document);
    for (size_t i = 0; i < document_rule_count(other); i++) {
        const char *name = document_rule_name(other, i);
        document_insert_rule(document, first + i, name);
        copy_block(document, document->rules->pdata[first + i], other->rules->pdata[i]);
        if (g_hash_table_contains(own, name)) {
            g_autofree char *distinct = rule_names_claim(all, name);
            document_rename_rule(document, first + i, distinct);
        }
    }
}
