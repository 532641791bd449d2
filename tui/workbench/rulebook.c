#include "tui/workbench/rulebook.h"

#include "core/store/own_sets.h"
#include "core/store/recent.h"

/* Which set the rulebook holds, as in struct rulebook. */
struct identity {
    struct rule_source *source;
    struct document *stored, *clean;
};

struct step {
    struct document *document;
    char *what;
    size_t selected;
    struct identity identity; /* if another set was opened; else its `clean` is NULL */
};

static void step_free(void *data)
{
    struct step *step = data;
    document_free(step->document);
    g_free(step->what);
    rule_source_free(step->identity.source);
    document_free(step->identity.stored);
    document_free(step->identity.clean);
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

static void note_use(struct rulebook *book)
{
    if (!book->source || !book->source->on_disk ||
        !g_file_test(book->source->path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autofree char *path = g_canonicalize_filename(book->source->path, NULL);
    recent_remember(book->used, path);
}

void rulebook_record_use(const struct rulebook *book)
{
    recent_add(USED_SETS, book->used);
}

bool rulebook_open(struct rulebook *book, const char *const *arguments,
                   const struct document *option_rules, GError **error)
{
    *book = (struct rulebook){ .undo = g_ptr_array_new_with_free_func(step_free),
                               .redo = g_ptr_array_new_with_free_func(step_free),
                               .used = g_ptr_array_new_with_free_func(g_free) };
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    bool opened = open_parts(book, arguments, parts, error);
    if (option_rules)
        g_ptr_array_add(parts, document_copy(option_rules));
    if (!opened || !merge_parts(book, parts, error)) {
        rulebook_clear(book);
        return false;
    }
    book->clean = document_copy(book->document);
    note_use(book);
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
    g_clear_pointer(&book->used, g_ptr_array_unref);
}

/* Takes over document and rules. */
static struct step *add_step(struct rulebook *book, struct document *document,
                             const struct ruleset *rules, const char *what, size_t selected)
{
    struct step *step = g_new(struct step, 1);
    *step = (struct step){ book->document, g_strdup(what), .selected = selected };
    g_ptr_array_add(book->undo, step);
    g_ptr_array_set_size(book->redo, 0);
    ruleset_unref(book->rules);
    book->document = document;
    book->rules = rules;
    return step;
}

bool rulebook_change(struct rulebook *book, struct document *document, const char *what,
                     size_t selected, struct rule_fault *fault)
{
    bool is_same = document_same_text(document, book->document);
    const struct ruleset *rules = is_same ? NULL : rulebook_compile(document, fault);
    if (rules)
        add_step(book, document, rules, what, selected);
    else
        document_free(document);
    return rules || is_same;
}

static void swap_identity(struct rulebook *book, struct identity *other)
{
    struct identity own = { book->source, book->stored, book->clean };
    book->source = other->source;
    book->stored = other->stored;
    book->clean = other->clean;
    *other = own;
}

void rulebook_replace(struct rulebook *book, struct rulebook *other, const char *what,
                      size_t selected)
{
    struct step *step = add_step(book, g_steal_pointer(&other->document),
                                 g_steal_pointer(&other->rules), what, selected);
    swap_identity(other, &step->identity);
    swap_identity(book, &step->identity);
    rulebook_clear(other);
    note_use(book);
}

/* The rule that a step has brought back or, if there is not just one, NO_RULE. */
static size_t restored_rule(const struct document *now, const struct document *before)
{
    size_t count = document_rule_count(before), rule = 0;
    if (document_rule_count(now) != count + 1)
        return NO_RULE;
    while (rule < count &&
           g_str_equal(document_rule_name(now, rule), document_rule_name(before, rule)))
        rule++;
    return rule;
}

static const char *step_history(struct rulebook *book, GPtrArray *from, GPtrArray *to,
                                size_t *selected)
{
    if (from->len == 0)
        return NULL;
    struct step *step = g_ptr_array_steal_index(from, from->len - 1);
    struct document *left = book->document;
    set_document(book, step->document);
    step->document = left;
    if (step->identity.clean)
        swap_identity(book, &step->identity);
    size_t restored = restored_rule(book->document, left), was_selected = *selected;
    *selected = restored != NO_RULE ? restored : step->selected;
    step->selected = was_selected;
    g_ptr_array_add(to, step);
    return step->what;
}

const char *rulebook_undo(struct rulebook *book, size_t *selected)
{
    return step_history(book, book->undo, book->redo, selected);
}

const char *rulebook_redo(struct rulebook *book, size_t *selected)
{
    return step_history(book, book->redo, book->undo, selected);
}

/* Stops where another set was opened, since that one means what it says. */
static void set_in_steps(GPtrArray *steps, enum rule_key key, const char *value)
{
    for (guint i = steps->len; i-- > 0;) {
        struct step *step = steps->pdata[i];
        if (step->identity.clean)
            return;
        document_set(step->document, NO_RULE, key, 0, value);
    }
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
    note_use(book);
    return true;
}
