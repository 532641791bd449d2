#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

static const enum rule_key keys_by_syntax[] = { [SYNTAX_REGEX] = RULEKEY_MATCH,
                                                [SYNTAX_TEXT] = RULEKEY_CONTAINS,
                                                [SYNTAX_CONDITION] = RULEKEY_WHERE };

static bool has_syntaxes(enum rule_key key)
{
    return key == RULEKEY_MATCH || key == RULEKEY_CONTAINS || key == RULEKEY_WHERE;
}

static bool is_condition(enum rule_key key)
{
    return has_syntaxes(key) || key == RULEKEY_JSON;
}

static enum rule_key typed_key(const struct workbench *workbench)
{
    if (!has_syntaxes(workbench->entry.key))
        return workbench->entry.key;
    return keys_by_syntax[workbench->prompt.syntax];
}

/* Proposes one file for each value if the pattern has a named group, and else a single file. */
static char *propose_destination(const struct workbench *workbench, const char *text)
{
    if (workbench->entry.destination)
        return g_strdup(workbench->entry.destination);
    struct pattern *pattern =
        typed_key(workbench) == RULEKEY_MATCH ? pattern_compile(text, 0, NULL, NULL) : NULL;
    const char *group = NULL;
    for (unsigned n = pattern ? pattern_group_count(pattern) : 0; n > 0; n--)
        if (pattern_group_name(pattern, n))
            group = pattern_group_name(pattern, n);
    g_autofree char *name =
        document_propose_name(workbench->book.document, *text ? text : "all", NULL);
    char *destination =
        group ? g_strdup_printf("%s/{%s}.log", group, group) : g_strconcat(name, ".log", NULL);
    pattern_free(pattern);
    return destination;
}

static struct document *document_with(const struct workbench *workbench, const char *text)
{
    const struct entry *entry = &workbench->entry;
    struct document *document = document_copy(entry->base);
    enum rule_key key = typed_key(workbench);
    if (!*text || key != entry->key)
        document_remove(document, entry->rule, entry->key, entry->nth);
    if (*text)
        document_set(document, entry->rule, key, key == entry->key ? entry->nth : SIZE_MAX, text);

    if (key == RULEKEY_TO && *text) {
        document_remove(document, entry->rule, RULEKEY_DROP, 0);
    } else if (key == RULEKEY_TO) {
        document_set(document, entry->rule, RULEKEY_DROP, 0, "yes");
    } else if (entry->is_new_rule) {
        g_autofree char *destination = propose_destination(workbench, text);
        document_set(document, entry->rule, RULEKEY_TO, 0, destination);
    }
    return document;
}

static void show_first_hit(struct workbench *workbench)
{
    seek_start(workbench,
               (struct seek_request){ .kind = SEEK_NEXT,
                                      .from = workbench->entry.top,
                                      .inclusive = true,
                                      .filter = { FILTER_MATCHES, .rule = workbench->entry.rule } },
               true);
}

/* Otherwise the draft of the last valid text would stay, which for an empty one drops. */
static void reject_destination(struct workbench *workbench, const char *text,
                               const struct rule_fault *fault)
{
    struct document *document = document_with(workbench, "(no valid name)");
    workbench_set_draft(workbench, rulebook_compile(document, NULL), workbench->entry.rule);
    document_free(document);
    bool leaves_folder = *text == '/' || g_str_has_prefix(text, "~/") ||
                         g_str_has_prefix(text, "../") || strstr(text, "/../");
    g_autofree char *advice = g_strdup_printf(
        "type a path below the output folder, %s/; on the main screen, O chooses another folder",
        workbench->job.output.folder);
    prompt_reject(workbench, leaves_folder ? advice : fault->reason, fault->offset);
}

static void try_text(struct workbench *workbench, const char *text)
{
    const struct entry *entry = &workbench->entry;
    enum rule_key key = typed_key(workbench);
    workbench->prompt.label = rule_keys[key].name;
    if (rule_keys[key].kind == VALUE_PATTERN && !has_syntaxes(key) &&
        !prompt_check_pattern(workbench, 0))
        return;
    if (entry->is_new_rule && is_condition(key) && !*text) {
        seek_cancel(workbench);
        workbench_set_draft(workbench, NULL, NO_RULE);
        viewport_return_to(&workbench->viewport, workbench->prompt.origin);
        return;
    }
    struct rule_fault fault;
    struct document *document = document_with(workbench, text);
    const struct ruleset *rules = rulebook_compile(document, &fault);
    document_free(document);
    if (rules) {
        workbench_set_draft(workbench, rules, entry->rule);
        if (is_condition(key) && !workbench->follows)
            show_first_hit(workbench);
    } else if (rule_keys[key].kind == VALUE_PATH && fault.key == key && !form_is_open(workbench)) {
        reject_destination(workbench, text, &fault);
    } else if (!form_is_open(workbench)) {
        prompt_reject(workbench, fault.reason, fault.key == key ? fault.offset : SIZE_MAX);
    } else {
        /* In a form, only warn: setting another key may make this value valid. */
        workbench_say(workbench, COLOUR_WARNING, "%s", fault.reason);
    }
}

static void end_entry(struct workbench *workbench)
{
    document_free(workbench->entry.base);
    g_free(workbench->entry.destination);
    workbench->entry = (struct entry){ 0 };
}

static void cancel_entry(struct workbench *workbench)
{
    seek_cancel(workbench);
    end_entry(workbench);
    workbench_end_draft(workbench);
    viewport_return_to(&workbench->viewport, workbench->prompt.origin);
}

static void ask_destination(struct workbench *workbench, struct document *document, size_t rule)
{
    struct cursor origin = workbench->prompt.origin;
    entry_begin(workbench, (struct entry_request){ document, rule, .key = RULEKEY_TO,
                                                   .is_proposal = true, .is_new_rule = true });
    workbench->prompt.origin = origin;
}

static void add_finished_rule(struct workbench *workbench, struct document *document, size_t rule)
{
    const char *pattern = document_value(document, rule, RULEKEY_MATCH, 0);
    if (!pattern)
        pattern = document_value(document, rule, RULEKEY_CONTAINS, 0);
    if (!pattern)
        pattern = document_value(document, rule, RULEKEY_WHERE, 0);
    g_autofree char *name = document_propose_name(workbench->book.document, pattern,
                                                  document_value(document, rule, RULEKEY_TO, 0));
    g_autofree char *what = g_strdup_printf("adding rule %s", name);
    document_rename_rule(document, rule, name);
    if (workbench_change(workbench, document, what))
        workbench->selected = rule;
}

static void accept_entry(struct workbench *workbench, const char *text)
{
    struct entry entry = workbench->entry;
    struct document *document = document_with(workbench, text);
    g_autofree char *what = g_strdup_printf("setting %s", rule_keys[typed_key(workbench)].name);
    end_entry(workbench);
    if (entry.is_new_rule && entry.key != RULEKEY_TO) {
        ask_destination(workbench, document, entry.rule);
        return;
    }
    seek_cancel(workbench);
    if (entry.is_new_rule)
        add_finished_rule(workbench, document, entry.rule);
    else if (form_is_open(workbench))
        form_take(workbench, document, what);
    else
        workbench_change(workbench, document, what);
    workbench_end_draft(workbench);
    if (entry.then)
        entry.then(workbench);
}

static void add_destination(GPtrArray *words, const struct template *to)
{
    if (to && !g_ptr_array_find_with_equal_func(words, template_source(to), g_str_equal, NULL))
        g_ptr_array_add(words, g_strdup(template_source(to)));
}

static void list_destinations(const struct workbench *workbench, GPtrArray *words)
{
    const struct ruleset *rules = workbench->book.rules;
    for (size_t i = 0; i < rules->rule_count; i++)
        add_destination(words, rules->rules[i].to);
    add_destination(words, rules->unmatched);
}

static void complete_entry(const struct workbench *workbench, const char *text,
                           struct completions *completions)
{
    if (rule_keys[workbench->entry.key].kind == VALUE_PATH)
        list_destinations(workbench, completions->words);
    else if (workbench->entry.key == RULEKEY_FILTER)
        complete_condition(workbench, text, completions);
}

void next_destination(struct workbench *workbench)
{
    prompt_refresh(workbench);
    if (prompt_has_completion(workbench)) {
        prompt_go_right(workbench);
        return;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    list_destinations(workbench, words);
    struct line_editor *editor = &workbench->prompt.editor;
    guint at;
    bool is_in_use = g_ptr_array_find_with_equal_func(words, editor->text->str, g_str_equal, &at);
    if (!words->len || !(is_in_use || editor->is_proposal || !editor->text->len))
        return;
    editor->is_proposal = true;
    prompt_insert(workbench, words->pdata[is_in_use ? (at + 1) % words->len : 0]);
}

static enum history history_for(enum rule_key key)
{
    if (value_is_raw(rule_keys[key].kind))
        return HISTORY_PATTERN;
    return rule_keys[key].kind == VALUE_PATH ? HISTORY_PATH : HISTORY_OTHER;
}

void entry_begin(struct workbench *workbench, struct entry_request request)
{
    static const struct prompt_kind kind = { .change = try_text,
                                             .accept = accept_entry,
                                             .cancel = cancel_entry,
                                             .describe = describe_entry,
                                             .complete = complete_entry };
    enum rule_key key = request.key;
    workbench->entry = (struct entry){ .base = request.base,
                                       .rule = request.rule,
                                       .nth = request.nth,
                                       .key = key,
                                       .is_new_rule = request.is_new_rule,
                                       .then = request.then,
                                       .destination = g_strdup(request.destination),
                                       .top = viewport_top(&workbench->viewport) };
    const char *text =
        request.text ? request.text : document_value(request.base, request.rule, key, request.nth);
    unsigned contexts = (has_syntaxes(key) ? IN_PATTERN_PROMPT | IN_CONDITION_PROMPT : 0) |
                        (is_condition(key) ? IN_RULE_PROMPT : 0) |
                        (rule_keys[key].kind == VALUE_PATH ? IN_PATH_PROMPT : 0) |
                        (request.is_new_rule ? IN_NEW_RULE_PROMPT : 0);
    prompt_open(workbench,
                (struct prompt_request){ &kind, rule_keys[key].name, text, request.is_proposal,
                                         history_for(key), .contexts = contexts });
    /* Only what is typed afresh for a new rule is open to guessing. */
    for (enum syntax syntax = 0; syntax < G_N_ELEMENTS(keys_by_syntax); syntax++)
        if (keys_by_syntax[syntax] == key && (text || !request.is_new_rule))
            prompt_choose_syntax(workbench, syntax);
}

bool new_rule_is_shadowed(const struct workbench *workbench)
{
    size_t rule = workbench->draft.rule;
    return rule != NO_RULE && workbench_counts(workbench)->by_rule[rule].shadowed_by;
}

void raise_new_rule(struct workbench *workbench)
{
    struct entry *entry = &workbench->entry;
    prompt_refresh(workbench);
    const struct counts *counts = workbench_counts(workbench);
    size_t last = place_for_new_rule(workbench), place = entry->rule == last ? 0 : last;
    if (new_rule_is_shadowed(workbench))
        place = counts->by_rule[workbench->draft.rule].shadowed_by->index;
    document_move_rule(entry->base, entry->rule, place);
    entry->rule = place;
    workbench->prompt.has_changed = true;
}

void toggle_only_hits(struct workbench *workbench)
{
    workbench->draft.shows_only_hits = !workbench->draft.shows_only_hits;
}

void toggle_case(struct workbench *workbench)
{
    const struct entry *entry = &workbench->entry;
    if (entry_ignores_case(entry))
        document_remove(entry->base, entry->rule, RULEKEY_IGNORE_CASE, 0);
    else
        document_set(entry->base, entry->rule, RULEKEY_IGNORE_CASE, 0, "yes");
    workbench->prompt.has_changed = true;
}

bool entry_ignores_case(const struct entry *entry)
{
    const char *value = document_value(entry->base, entry->rule, RULEKEY_IGNORE_CASE, 0);
    return value && g_ascii_strcasecmp(value, "yes") == 0;
}
