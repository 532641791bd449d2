#include "tui/workbench/rulebook.h"

struct step {
    struct document *document;
    char *what;
};

static void step_free(void *data)
{
    struct step *step = data;
    document_free(step->document);
    g_free(step->what);
    g_free(step);
}

const struct ruleset *rulebook_compile(const struct document *document, struct rule_fault *fault)
{
    return rule_store_compile(&document, 1, fault, NULL);
}

static void set_document(struct rulebook *book, struct document *document)
{
    ruleset_unref(book->rules);
    book->document = document;
    book->rules = rulebook_compile(document, NULL);
}

static void replace_with_copy(struct document **slot, const struct document *document)
{
    document_free(*slot);
    *slot = document_copy(document);
}

/* Compiles the parts before they are merged, so that a mistake is reported where it was made. */
static bool merge_parts(struct rulebook *book, GPtrArray *parts, GError **error)
{
    book->rules =
        rule_store_compile((const struct document *const *)parts->pdata, parts->len, NULL, error);
    if (!book->rules)
        return false;
    g_clear_pointer(&book->rules, ruleset_unref);
    book->document = document_copy(parts->pdata[0]);
    for (guint i = 1; i < parts->len; i++)
        document_merge(book->document, parts->pdata[i]);
    const struct document *merged = book->document;
    book->rules = rule_store_compile(&merged, 1, NULL, error);
    return book->rules;
}

static bool open_parts(struct rulebook *book, const char *const *arguments, GPtrArray *parts,
                       GError **error)
{
    bool is_single = arguments[0] && !arguments[1];
    for (; *arguments; arguments++) {
        struct document *part =
            rule_store_open(*arguments, is_single, is_single ? &book->source : NULL, error);
        if (!part)
            return false;
        g_ptr_array_add(parts, part);
    }
    if (parts->len == 0)
        g_ptr_array_add(parts, document_new("new rule set", (struct bytes){ 0 }));
    if (book->source && book->source->origin != ORIGIN_NEW)
        book->stored = document_copy(parts->pdata[0]);
    return true;
}

bool rulebook_open(struct rulebook *book, const char *const *arguments,
                   const struct document *option_rules, GError **error)
{
    *book = (struct rulebook){ .undo = g_ptr_array_new_with_free_func(step_free),
                               .redo = g_ptr_array_new_with_free_func(step_free) };
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    bool opened = open_parts(book, arguments, parts, error);
    if (option_rules)
        g_ptr_array_add(parts, document_copy(option_rules));
    if (!opened || !merge_parts(book, parts, error)) {
        rulebook_clear(book);
        return false;
    }
    book->clean = document_copy(book->document);
    return true;
}

void rulebook_clear(struct rulebook *book)
{
    g_clear_pointer(&book->document, document_free);
    g_clear_pointer(&book->stored, document_free);
    g_clear_pointer(&book->clean, document_free);
    g_clear_pointer(&book->rules, ruleset_unref);
    g_clear_pointer(&book->source, rule_source_free);
    g_clear_pointer(&book->undo, g_ptr_array_unref);
    g_clear_pointer(&book->redo, g_ptr_array_unref);
}

bool rulebook_change(struct rulebook *book, struct document *document, const char *what,
                     struct rule_fault *fault)
{
    bool is_same = document_same_text(document, book->document);
    const struct ruleset *rules = is_same ? NULL : rulebook_compile(document, fault);
    if (!rules) {
        document_free(document);
        return is_same;
    }
    struct step *step = g_new(struct step, 1);
    *step = (struct step){ book->document, g_strdup(what) };
    g_ptr_array_add(book->undo, step);
    g_ptr_array_set_size(book->redo, 0);
    ruleset_unref(book->rules);
    book->document = document;
    book->rules = rules;
    return true;
}

static const char *step_history(struct rulebook *book, GPtrArray *from, GPtrArray *to)
{
    if (from->len == 0)
        return NULL;
    struct step *step = g_ptr_array_steal_index(from, from->len - 1);
    struct document *left = book->document;
    set_document(book, step->document);
    step->document = left;
    g_ptr_array_add(to, step);
    return step->what;
}

const char *rulebook_undo(struct rulebook *book)
{
    return step_history(book, book->undo, book->redo);
}

const char *rulebook_redo(struct rulebook *book)
{
    return step_history(book, book->redo, book->undo);
}

static void set_in_steps(GPtrArray *steps, enum rule_key key, const char *value)
{
    for (guint i = 0; i < steps->len; i++)
        document_set(((struct step *)steps->pdata[i])->document, NO_RULE, key, 0, value);
}

void rulebook_assume(struct rulebook *book, enum rule_key key, const char *value)
{
    set_in_steps(book->undo, key, value);
    set_in_steps(book->redo, key, value);
    document_set(book->clean, NO_RULE, key, 0, value);
    document_set(book->document, NO_RULE, key, 0, value);
    set_document(book, book->document);
}

bool rulebook_has_rules(const struct rulebook *book)
{
    return book->rules->rule_count || book->rules->unmatched;
}

bool rulebook_is_unsaved(const struct rulebook *book)
{
    return !document_same_text(book->document, book->clean);
}

bool rulebook_is_stored(const struct rulebook *book)
{
    return book->stored && document_same_text(book->document, book->stored);
}

bool rulebook_save(struct rulebook *book, const char *name, bool overwrite, GError **error)
{
    bool is_renamed = name && !(book->source && g_str_equal(name, book->source->name));
    struct rule_source *source = is_renamed ? rule_source_new(name) : book->source;
    bool saved = rule_store_save(source, book->document, overwrite, error);
    if (is_renamed)
        rule_source_free(saved ? book->source : source);
    if (!saved)
        return false;
    book->source = source;
    replace_with_copy(&book->stored, book->document);
    replace_with_copy(&book->clean, book->document);
    return true;
}
