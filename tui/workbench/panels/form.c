/* The form has a row for each key in the parser's table, so it needs no change for a new one. */
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

enum { NAME_WIDTH = 18 };

/* The keys of one rule, or with NO_RULE those of [input] and [output]. */
struct form {
    struct document *work; /* the edited text; it reaches the rulebook only when it compiles */
    size_t rule;
    char *mistake;
};

static struct form *form_of(const struct workbench *workbench)
{
    return workbench->panel.state;
}

/* One value of one key; RULEKEY_NONE stands for the rule's name. */
struct form_row {
    enum rule_key key;
    size_t nth;
};

static GArray *list_form_rows(const struct form *form)
{
    GArray *form_rows = g_array_new(FALSE, FALSE, sizeof(struct form_row));
    if (form->rule != NO_RULE)
        g_array_append_vals(form_rows, &(struct form_row){ RULEKEY_NONE, 0 }, 1);
    for (enum rule_key key = 0; key < RULEKEY_COUNT; key++) {
        if ((rule_keys[key].section == SECTION_RULE) != (form->rule != NO_RULE))
            continue;
        size_t count = document_value_count(form->work, form->rule, key);
        for (size_t nth = 0; nth < MAX(count, 1); nth++)
            g_array_append_vals(form_rows, &(struct form_row){ key, nth }, 1);
    }
    return form_rows;
}

static struct form_row selected_form_row(const struct workbench *workbench)
{
    g_autoptr(GArray) form_rows = list_form_rows(form_of(workbench));
    return g_array_index(form_rows, struct form_row,
                         MIN(workbench->panel.selected, form_rows->len - 1));
}

static const char *value_of(const struct form *form, struct form_row form_row)
{
    if (form_row.key == RULEKEY_NONE)
        return document_rule_name(form->work, form->rule);
    return document_value(form->work, form->rule, form_row.key, form_row.nth);
}

static const char *choice_of(enum rule_key key, size_t index)
{
    bool has_choices = key != RULEKEY_NONE &&
                       (rule_keys[key].kind == VALUE_SWITCH || rule_keys[key].kind == VALUE_CHOICE);
    return has_choices ? rule_key_choice(key, index, rule_store_vocabulary()) : NULL;
}

static void add_form_row(struct page *page, const struct form *form, struct form_row form_row)
{
    bool is_name = form_row.key == RULEKEY_NONE;
    const char *value = value_of(form, form_row);
    struct styled_line *row = page_add_item(page);
    styled_line_addf(row, value ? STRONG : PLAIN, "%s ",
                     is_name ? "name" : rule_keys[form_row.key].name);
    styled_line_fill(row, PLAIN, " ", NAME_WIDTH);
    if (value)
        styled_line_add(row, bold(COLOUR_ACCENT), value);
    else if (rule_keys[form_row.key].usual)
        styled_line_add(row, FAINT, rule_keys[form_row.key].usual);
    if (!choice_of(form_row.key, 0) || rule_keys[form_row.key].kind == VALUE_SWITCH)
        return;
    styled_line_fill(row, PLAIN, " ", 2 * NAME_WIDTH - 4);
    for (size_t i = 0; choice_of(form_row.key, i); i++)
        styled_line_addf(row, FAINT, "%s%s", i ? " | " : " ", choice_of(form_row.key, i));
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const struct form *form = form_of(workbench);
    if (form->rule == NO_RULE)
        styled_line_add(page->title, STRONG, "Settings");
    else
        styled_line_addf(page->title,
                         bold(colour_of_rule(workbench, &workbench->book.rules->rules[form->rule])),
                         "Rule %zu", form->rule + 1);
    g_autoptr(GArray) form_rows = list_form_rows(form);
    for (guint i = 0; i < form_rows->len; i++)
        add_form_row(page, form, g_array_index(form_rows, struct form_row, i));
    enum rule_key key = selected_form_row(workbench).key;
    styled_line_add(page->footnote, PLAIN,
                    key == RULEKEY_NONE ? "The rule's name in reports, and the value of {rule}"
                                        : rule_keys[key].help);
    if (form->mistake)
        styled_line_addf(page->footnote, in_colour(COLOUR_BAD), ". Not in effect yet: %s",
                         form->mistake);
}

static void close_form(struct workbench *workbench)
{
    if (form_of(workbench)->mistake)
        workbench_say(workbench, COLOUR_WARNING, "The last changes were left out: %s",
                      form_of(workbench)->mistake);
}

static void form_free(void *data)
{
    struct form *form = data;
    document_free(form->work);
    g_free(form->mistake);
    g_free(form);
}

static const struct panel_kind form_kind = { IN_FORM, .compose = compose, .close = close_form,
                                             .free_state = form_free };

bool form_is_open(const struct workbench *workbench)
{
    return workbench->panel.kind == &form_kind;
}

/* Opens with `first` selected or, with RULEKEY_NONE, the first key that has a value. */
static void open_form(struct workbench *workbench, size_t rule, enum rule_key first)
{
    panel_open(workbench, &form_kind);
    workbench->panel.state = g_new(struct form, 1);
    *form_of(workbench) =
        (struct form){ .work = document_copy(workbench->book.document), .rule = rule };
    g_autoptr(GArray) form_rows = list_form_rows(form_of(workbench));
    for (guint i = form_rows->len; i-- > 0;) {
        struct form_row form_row = g_array_index(form_rows, struct form_row, i);
        bool is_set = form_row.key != RULEKEY_NONE && value_of(form_of(workbench), form_row);
        if (first == RULEKEY_NONE ? is_set : form_row.key == first)
            workbench->panel.selected = i;
    }
}

void edit_selected_rule(struct workbench *workbench)
{
    if (workbench_selected_rule(workbench))
        open_form(workbench, workbench->selected, RULEKEY_NONE);
    else
        open_form(workbench, NO_RULE, RULEKEY_UNMATCHED);
}

void edit_settings(struct workbench *workbench)
{
    bool needs_encoding = preview_status(workbench->preview).refusal;
    open_form(workbench, NO_RULE, needs_encoding ? RULEKEY_ENCODING : RULEKEY_MULTILINE);
}

void form_take(struct workbench *workbench, struct document *document, const char *what)
{
    struct form *form = form_of(workbench);
    struct rule_fault fault;
    const struct ruleset *rules = rulebook_compile(document, &fault);
    if (ruleset_groups_lines(workbench->book.rules) && rules && !ruleset_groups_lines(rules))
        workbench->may_choose_multiline = false;
    document_free(form->work);
    g_free(form->mistake);
    form->work = document;
    form->mistake = rules ? NULL : g_strdup(fault.reason);
    if (rules)
        workbench_change(workbench, document_copy(document), what);
    ruleset_unref(rules);
}

/* NULL removes the value. */
static void set_form_row(struct workbench *workbench, struct form_row form_row, const char *value)
{
    size_t rule = form_of(workbench)->rule;
    struct document *document = document_copy(form_of(workbench)->work);
    if (value)
        document_set(document, rule, form_row.key, form_row.nth, value);
    else
        document_remove(document, rule, form_row.key, form_row.nth);
    if (form_row.key == RULEKEY_DROP && value)
        document_remove(document, rule, RULEKEY_TO, 0);
    g_autofree char *what = g_strdup_printf("setting %s", rule_keys[form_row.key].name);
    form_take(workbench, document, what);
}

/* Cycles to the next choice. The default is expressed by removing the key. */
static void next_choice(struct workbench *workbench, struct form_row form_row)
{
    const char *usual = rule_keys[form_row.key].usual,
               *value = value_of(form_of(workbench), form_row);
    const char *present = value ? value : usual;
    size_t next = 0;
    for (size_t i = 0; present && choice_of(form_row.key, i); i++)
        if (g_ascii_strcasecmp(choice_of(form_row.key, i), present) == 0)
            next = i + 1;
    const char *choice = choice_of(form_row.key, next);
    if (!choice && usual)
        choice = choice_of(form_row.key, 0);
    set_form_row(workbench, form_row, g_strcmp0(choice, usual) ? choice : NULL);
}

static void check_name(struct workbench *workbench, const char *text)
{
    size_t holder = document_find_rule(form_of(workbench)->work, text);
    if (!text[strspn(text, " ")])
        prompt_reject(workbench, "a rule needs a name", SIZE_MAX);
    else if (holder != NO_RULE && holder != form_of(workbench)->rule)
        prompt_reject(workbench, "another rule has this name", SIZE_MAX);
}

static void rename_rule(struct workbench *workbench, const char *text)
{
    struct document *document = document_copy(form_of(workbench)->work);
    document_rename_rule(document, form_of(workbench)->rule, text);
    form_take(workbench, document, "renaming a rule");
}

static void type_form_row(struct workbench *workbench, struct form_row form_row)
{
    entry_begin(workbench, (struct entry_request){ document_copy(form_of(workbench)->work),
                                                   form_of(workbench)->rule, form_row.nth,
                                                   .key = form_row.key });
}

void form_change(struct workbench *workbench)
{
    static const struct prompt_kind name = { .change = check_name, .accept = rename_rule };
    struct form_row form_row = selected_form_row(workbench);
    if (form_row.key == RULEKEY_NONE)
        prompt_open(workbench,
                    (struct prompt_request){ &name, "name", value_of(form_of(workbench), form_row),
                                             .history = HISTORY_OTHER });
    else if (choice_of(form_row.key, 0))
        next_choice(workbench, form_row);
    else
        type_form_row(workbench, form_row);
}

void form_add(struct workbench *workbench)
{
    enum rule_key key = selected_form_row(workbench).key;
    if (key != RULEKEY_NONE && rule_keys[key].repeats)
        type_form_row(workbench, (struct form_row){
                                     key, document_value_count(form_of(workbench)->work,
                                                               form_of(workbench)->rule, key) });
    else
        workbench_say(workbench, COLOUR_PLAIN, "This key has only one value; Enter changes it");
}

void form_remove(struct workbench *workbench)
{
    struct form_row form_row = selected_form_row(workbench);
    if (form_row.key != RULEKEY_NONE)
        set_form_row(workbench, form_row, NULL);
}
