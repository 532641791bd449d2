/* The form has a row for each key in the parser's table, so it needs no change for a new one. */
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

enum { NAME_WIDTH = 18 };

/* The keys of one rule, or with NO_RULE those of [input] and [output]. */
struct form {
    struct document *work; /* the edited text; it reaches the rulebook only when it compiles */
    size_t rule;
    char *mistake;
};

static struct form *form_of(const struct bench *bench)
{
    return bench->sheet.state;
}

/* One value of one key; RULEKEY_NONE stands for the rule's name. */
struct field {
    enum rule_key key;
    size_t nth;
};

static GArray *list_fields(const struct form *form)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(struct field));
    if (form->rule != NO_RULE)
        g_array_append_vals(fields, &(struct field){ RULEKEY_NONE, 0 }, 1);
    for (enum rule_key key = 0; key < RULEKEY_COUNT; key++) {
        if ((rule_keys[key].section == SECTION_RULE) != (form->rule != NO_RULE))
            continue;
        size_t count = document_value_count(form->work, form->rule, key);
        for (size_t nth = 0; nth < MAX(count, 1); nth++)
            g_array_append_vals(fields, &(struct field){ key, nth }, 1);
    }
    return fields;
}

static struct field selected_field(const struct bench *bench)
{
    g_autoptr(GArray) fields = list_fields(form_of(bench));
    return g_array_index(fields, struct field, MIN(bench->sheet.selected, fields->len - 1));
}

static const char *value_of(const struct form *form, struct field field)
{
    if (field.key == RULEKEY_NONE)
        return document_rule_name(form->work, form->rule);
    return document_value(form->work, form->rule, field.key, field.nth);
}

static const char *choice_of(enum rule_key key, size_t index)
{
    bool has_choices = key != RULEKEY_NONE &&
                       (rule_keys[key].kind == VALUE_SWITCH || rule_keys[key].kind == VALUE_CHOICE);
    return has_choices ? rule_key_choice(key, index, rule_store_vocabulary()) : NULL;
}

static void add_field(struct page *page, const struct form *form, struct field field)
{
    bool is_name = field.key == RULEKEY_NONE;
    const char *value = value_of(form, field);
    struct ribbon *row = page_add_item(page);
    ribbon_addf(row, value ? STRONG : PLAIN, "%s ", is_name ? "name" : rule_keys[field.key].name);
    ribbon_fill(row, PLAIN, " ", NAME_WIDTH);
    if (value)
        ribbon_add(row, bold(INK_ACCENT), value);
    else if (rule_keys[field.key].usual)
        ribbon_add(row, FAINT, rule_keys[field.key].usual);
    if (!choice_of(field.key, 0) || rule_keys[field.key].kind == VALUE_SWITCH)
        return;
    ribbon_fill(row, PLAIN, " ", 2 * NAME_WIDTH - 4);
    for (size_t i = 0; choice_of(field.key, i); i++)
        ribbon_addf(row, FAINT, "%s%s", i ? " | " : " ", choice_of(field.key, i));
}

static void compose(const struct bench *bench, struct page *page)
{
    const struct form *form = form_of(bench);
    if (form->rule == NO_RULE)
        ribbon_add(page->title, STRONG, "Settings");
    else
        ribbon_addf(page->title, bold(rule_ink(form->rule)), "Rule %zu", form->rule + 1);
    g_autoptr(GArray) fields = list_fields(form);
    for (guint i = 0; i < fields->len; i++)
        add_field(page, form, g_array_index(fields, struct field, i));
    enum rule_key key = selected_field(bench).key;
    ribbon_add(page->footnote, PLAIN,
               key == RULEKEY_NONE ? "The rule's name in reports, and the value of {rule}"
                                   : rule_keys[key].help);
    if (form->mistake)
        ribbon_addf(page->footnote, inked(INK_BAD), ". Not in effect yet: %s", form->mistake);
}

static void close_form(struct bench *bench)
{
    if (form_of(bench)->mistake)
        bench_say(bench, INK_WARNING, "The last changes were left out: %s",
                  form_of(bench)->mistake);
}

static void form_free(void *data)
{
    struct form *form = data;
    document_free(form->work);
    g_free(form->mistake);
    g_free(form);
}

static const struct sheet_kind form_kind = { IN_FORM, .compose = compose, .close = close_form,
                                             .free_state = form_free };

bool form_is_open(const struct bench *bench)
{
    return bench->sheet.kind == &form_kind;
}

/* Opens with `first` selected or, with RULEKEY_NONE, the first key that has a value. */
static void open_form(struct bench *bench, size_t rule, enum rule_key first)
{
    sheet_open(bench, &form_kind);
    bench->sheet.state = g_new(struct form, 1);
    *form_of(bench) = (struct form){ .work = document_copy(bench->book.document), .rule = rule };
    g_autoptr(GArray) fields = list_fields(form_of(bench));
    for (guint i = fields->len; i-- > 0;) {
        struct field field = g_array_index(fields, struct field, i);
        bool is_set = field.key != RULEKEY_NONE && value_of(form_of(bench), field);
        if (first == RULEKEY_NONE ? is_set : field.key == first)
            bench->sheet.selected = i;
    }
}

void edit_selected_rule(struct bench *bench)
{
    if (bench_selected_rule(bench))
        open_form(bench, bench->selected, RULEKEY_NONE);
    else
        open_form(bench, NO_RULE, RULEKEY_UNMATCHED);
}

void edit_settings(struct bench *bench)
{
    bool needs_encoding = preview_status(bench->preview).refusal;
    open_form(bench, NO_RULE, needs_encoding ? RULEKEY_ENCODING : RULEKEY_MULTILINE);
}

void form_take(struct bench *bench, struct document *document, const char *what)
{
    struct form *form = form_of(bench);
    struct rule_fault fault;
    const struct ruleset *rules = rulebook_compile(document, &fault);
    if (ruleset_groups_lines(bench->book.rules) && rules && !ruleset_groups_lines(rules))
        bench->may_choose_multiline = false;
    document_free(form->work);
    g_free(form->mistake);
    form->work = document;
    form->mistake = rules ? NULL : g_strdup(fault.reason);
    if (rules)
        bench_change(bench, document_copy(document), what);
    ruleset_unref(rules);
}

/* NULL removes the value. */
static void set_field(struct bench *bench, struct field field, const char *value)
{
    size_t rule = form_of(bench)->rule;
    struct document *document = document_copy(form_of(bench)->work);
    if (value)
        document_set(document, rule, field.key, field.nth, value);
    else
        document_remove(document, rule, field.key, field.nth);
    if (field.key == RULEKEY_DROP && value)
        document_remove(document, rule, RULEKEY_TO, 0);
    g_autofree char *what = g_strdup_printf("setting %s", rule_keys[field.key].name);
    form_take(bench, document, what);
}

/* Cycles to the next choice. The default is expressed by removing the key. */
static void next_choice(struct bench *bench, struct field field)
{
    const char *usual = rule_keys[field.key].usual, *value = value_of(form_of(bench), field);
    const char *present = value ? value : usual;
    size_t next = 0;
    for (size_t i = 0; present && choice_of(field.key, i); i++)
        if (g_ascii_strcasecmp(choice_of(field.key, i), present) == 0)
            next = i + 1;
    const char *choice = choice_of(field.key, next);
    if (!choice && usual)
        choice = choice_of(field.key, 0);
    set_field(bench, field, g_strcmp0(choice, usual) ? choice : NULL);
}

static void check_name(struct bench *bench, const char *text)
{
    size_t holder = document_find_rule(form_of(bench)->work, text);
    if (!text[strspn(text, " ")])
        prompt_object(bench, "a rule needs a name", SIZE_MAX);
    else if (holder != NO_RULE && holder != form_of(bench)->rule)
        prompt_object(bench, "another rule has this name", SIZE_MAX);
}

static void rename_rule(struct bench *bench, const char *text)
{
    struct document *document = document_copy(form_of(bench)->work);
    document_rename_rule(document, form_of(bench)->rule, text);
    form_take(bench, document, "renaming a rule");
}

static void type_field(struct bench *bench, struct field field)
{
    entry_begin(bench, (struct entry_request){ document_copy(form_of(bench)->work),
                                               form_of(bench)->rule, field.nth, .key = field.key });
}

void form_change(struct bench *bench)
{
    static const struct prompt_kind name = { .change = check_name, .accept = rename_rule };
    struct field field = selected_field(bench);
    if (field.key == RULEKEY_NONE)
        prompt_open(bench, (struct prompt_request){ &name, "name", value_of(form_of(bench), field),
                                                    .history = HISTORY_OTHER });
    else if (choice_of(field.key, 0))
        next_choice(bench, field);
    else
        type_field(bench, field);
}

void form_add(struct bench *bench)
{
    enum rule_key key = selected_field(bench).key;
    if (key != RULEKEY_NONE && rule_keys[key].repeats)
        type_field(bench, (struct field){ key, document_value_count(form_of(bench)->work,
                                                                    form_of(bench)->rule, key) });
    else
        bench_say(bench, INK_PLAIN, "This key has only one value; Enter changes it");
}

void form_remove(struct bench *bench)
{
    struct field field = selected_field(bench);
    if (field.key != RULEKEY_NONE)
        set_field(bench, field, NULL);
}
