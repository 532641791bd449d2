#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"

struct filter narrowed(const struct workbench *workbench, struct filter filter)
{
    const struct narrowing *narrowing = &workbench->narrowing;
    filter.is_bounded = narrowing->since || narrowing->until || workbench->book.rules->filter_count;
    /* A rule that is being tried out shows all that it would take. */
    if (!workbench->draft.rules)
        filter.stack = narrowing->typed ? narrowing->typed : narrowing->stack;
    return filter;
}

bool has_filters(const struct workbench *workbench)
{
    return workbench->narrowing.stack;
}

bool view_is_narrowed(const struct workbench *workbench)
{
    return !filter_passes_all(workbench->viewport.request.filter);
}

static uint64_t records_of_file(const struct rule_count *count, const char *path)
{
    for (size_t i = 0; i < count->file_count; i++)
        if (g_str_equal(count->files[i].path, path))
            return count->files[i].records;
    return 0;
}

uint64_t view_size(const struct workbench *workbench, bool *is_exact)
{
    struct filter filter = workbench->viewport.request.filter;
    bool is_counted_apart = filter.stack || filter.kind == FILTER_ID;
    const struct counts *counts =
        is_counted_apart ? preview_view_counts(workbench->preview) : workbench_counts(workbench);
    *is_exact = counts && counts->complete;
    if (!counts)
        return 0;
    if (is_counted_apart || filter.kind == FILTER_ALL)
        return counts->records - counts->outcomes[OUTCOME_FILTERED];
    if (filter.kind == FILTER_UNMATCHED || filter.rule >= counts->rules->rule_count)
        return counts->outcomes[OUTCOME_UNMATCHED];
    const struct rule_count *count = &counts->by_rule[filter.rule];
    if (filter.kind == FILTER_FILE)
        return records_of_file(count, filter.text);
    return count->taken + (filter.kind == FILTER_RULE ? count->copies : count->shadowed);
}

static void forget_typed(struct workbench *workbench)
{
    g_clear_pointer(&workbench->narrowing.typed, shared_unref);
}

static void try_filter(struct workbench *workbench, const char *text)
{
    static const enum filter_syntax syntaxes[] = { [SYNTAX_REGEX] = FILTER_BY_REGEX,
                                                   [SYNTAX_TEXT] = FILTER_BY_TEXT,
                                                   [SYNTAX_CONDITION] = FILTER_BY_CONDITION };
    const struct prompt *prompt = &workbench->prompt;
    g_autoptr(GError) error = NULL;
    forget_typed(workbench);
    text += prompt->is_negated;
    if (*text)
        workbench->narrowing.typed =
            filter_stack_push(workbench->narrowing.stack, syntaxes[prompt->syntax],
                              prompt->is_negated, text, workbench->book.rules, &error);
    if (error)
        prompt_reject(workbench, error->message, SIZE_MAX);
}

/* Takes over the reference to stack. */
static void use_stack(struct workbench *workbench, struct filter_stack *stack)
{
    seek_cancel(workbench);
    shared_unref(workbench->narrowing.stack);
    workbench->narrowing.stack = stack;
    workbench->rules_have_focus = false;
}

/* An empty line drops all filters, as in less. */
static void accept_filter(struct workbench *workbench, const char *text)
{
    if (!*text)
        viewport_adopt_record(&workbench->viewport);
    if (!*text || workbench->narrowing.typed)
        use_stack(workbench, g_steal_pointer(&workbench->narrowing.typed));
}

static void describe_filter(const struct workbench *workbench, GPtrArray *rows)
{
    struct styled_line *row = styled_lines_add(rows);
    const struct filter_stack *typed = workbench->narrowing.typed;
    bool is_exact;
    uint64_t left = view_size(workbench, &is_exact);
    if (!typed) {
        styled_line_add(row, FAINT,
                        "a pattern, !pattern to hide, or a condition such as level >= warn");
        return;
    }
    styled_line_addf(row, left || !is_exact ? STRONG : bold(COLOUR_WARNING), "%s%s record%s left",
                     text_count(left).text, is_exact ? "" : "+", text_plural(left));
    if (!left && is_exact && typed->syntax == FILTER_BY_REGEX && !typed->hides)
        styled_line_add(row, FAINT, "; (?i) in front ignores case, and Tab reads it as plain text");
}

void ask_filter(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = try_filter,
                                             .accept = accept_filter,
                                             .cancel = forget_typed,
                                             .describe = describe_filter };
    prompt_open(workbench,
                (struct prompt_request){ &kind, "filter", .history = HISTORY_PATTERN,
                                         .contexts = IN_PATTERN_PROMPT | IN_CONDITION_PROMPT,
                                         .allows_negation = true });
}

void filter_by_condition(struct workbench *workbench, const char *condition)
{
    g_autoptr(GError) error = NULL;
    struct filter_stack *stack = filter_stack_push(workbench->narrowing.stack, FILTER_BY_CONDITION,
                                                   false, condition, workbench->book.rules, &error);
    if (stack)
        use_stack(workbench, stack);
    else
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
}

/* Returns a reference. The filters have compiled before, so they do again. */
static struct filter_stack *stack_without(const struct filter_stack *stack,
                                          const struct filter_stack *filter,
                                          const struct ruleset *rules)
{
    if (stack == filter)
        return shared_ref(stack->below);
    struct filter_stack *below = stack_without(stack->below, filter, rules);
    struct filter_stack *rest =
        filter_stack_push(below, stack->syntax, stack->hides, stack->text, rules, NULL);
    shared_unref(below);
    return rest;
}

void remove_filter(struct workbench *workbench, const struct filter_stack *filter)
{
    viewport_adopt_record(&workbench->viewport);
    use_stack(workbench, stack_without(workbench->narrowing.stack, filter, workbench->book.rules));
}

/* The window stays, because it changes what a run writes, and Esc is pressed freely. */
void drop_filter(struct workbench *workbench)
{
    struct narrowing *narrowing = &workbench->narrowing;
    if (narrowing->stack) {
        remove_filter(workbench, narrowing->stack);
    } else if (narrowing->since || narrowing->until) {
        workbench_say(workbench, COLOUR_PLAIN, "The time window stays; T and an empty line end it");
    }
}

static void add_tests(struct document *document, size_t rule, const struct filter_stack *stack)
{
    if (!stack)
        return;
    add_tests(document, rule, stack->below);
    struct bytes text = bytes_of(stack->text);
    g_autofree char *escaped = pattern_escape(text);
    bool is_text = stack->syntax == FILTER_BY_TEXT;
    if (stack->condition)
        document_add(document, rule, RULEKEY_WHERE, text);
    else if (stack->hides)
        document_add(document, rule, RULEKEY_UNLESS, is_text ? bytes_of(escaped) : text);
    else
        document_add(document, rule, is_text ? RULEKEY_CONTAINS : RULEKEY_MATCH, text);
}

void make_filters_a_rule(struct workbench *workbench)
{
    const struct filter_stack *stack = workbench->narrowing.stack;
    if (!stack) {
        workbench_say(workbench, COLOUR_PLAIN, "There is no filter to make a rule of; & adds one");
        return;
    }
    struct entry_request request = { document_copy(workbench->book.document),
                                     place_for_new_rule(workbench), .key = RULEKEY_TO,
                                     .is_proposal = true, .is_new_rule = true };
    g_autofree char *name =
        document_propose_name(request.base, stack->hides ? "filtered" : stack->text, NULL);
    g_autofree char *destination = g_strconcat(name, ".log", NULL);
    document_insert_rule(request.base, request.rule, name);
    add_tests(request.base, request.rule, stack);
    document_set(request.base, request.rule, RULEKEY_TO, 0, destination);
    entry_begin(workbench, request);
}
