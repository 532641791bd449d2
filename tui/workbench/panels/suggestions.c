/* Sorting the unmatched records into files, kind by kind. The list shrinks as rules take them. */
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/offers.h"
#include "tui/workbench/panels/panels.h"

enum {
    COUNT_WIDTH = 10,
    COUNT_MARGINS = 5, /* the mark, a space, ~ and two spaces */
    FILE_WIDTH = 28,
    WIDTH_FOR_FILES = 100,
    MAX_NUMBERED_RULES = 9,
    MAX_NAME_WIDTH = 16
};

static struct offers *offers_of(const struct workbench *workbench)
{
    return workbench->panel.state;
}

static struct offer *listed_offer(const struct workbench *workbench, size_t item)
{
    const GPtrArray *listed = offers_of(workbench)->listed;
    return item < listed->len ? listed->pdata[item] : NULL;
}

static struct offer *selected_offer(const struct workbench *workbench)
{
    return listed_offer(workbench, workbench->panel.selected);
}

/* The marked kinds, or else the selected offer. The caller unrefs the array. */
static GPtrArray *chosen_offers(const struct workbench *workbench)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; listed_offer(workbench, i); i++)
        if (listed_offer(workbench, i)->is_marked)
            g_ptr_array_add(chosen, listed_offer(workbench, i));
    if (!chosen->len && selected_offer(workbench))
        g_ptr_array_add(chosen, selected_offer(workbench));
    return chosen;
}

/* The rules with a new one for the offers, at place_for_new_rule, named after the first. */
static struct document *document_with(const struct workbench *workbench, const GPtrArray *chosen)
{
    const struct suggestion *first = ((const struct offer *)chosen->pdata[0])->suggestion;
    struct document *document = document_copy(workbench->book.document);
    size_t rule = place_for_new_rule(workbench);
    bool is_taken = document_find_rule(document, first->name) != NO_RULE;
    g_autofree char *other = document_propose_name(document, first->name, NULL);
    document_insert_rule(document, rule, is_taken ? other : first->name);
    if (first->type == SUGGESTION_KIND)
        offers_add_to_rule(offers_of(workbench), chosen, document, rule, true);
    else if (first->condition)
        document_set(document, rule, RULEKEY_WHERE, 0, first->condition);
    else
        document_set(document, rule, RULEKEY_MATCH, 0, first->pattern);
    document_set(document, rule, RULEKEY_TO, 0, first->to);
    return document;
}

static void try_selected(struct workbench *workbench)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, selected_offer(workbench));
    struct document *document = one->pdata[0] ? document_with(workbench, one) : NULL;
    workbench_set_draft(workbench, document ? rulebook_compile(document, NULL) : NULL,
                        place_for_new_rule(workbench));
    workbench->draft.shows_only_hits = true;
    document_free(document);
}

static void select_by_name(struct workbench *workbench, const char *name)
{
    for (size_t i = 0; name && listed_offer(workbench, i); i++)
        if (g_str_equal(listed_offer(workbench, i)->suggestion->name, name))
            workbench->panel.selected = i;
    workbench->panel.reveals = true;
}

/* Takes adopted kinds off the list, and selects the kind that followed the first of them. */
static void follow_rules(struct workbench *workbench)
{
    struct offers *offers = offers_of(workbench);
    if (!offers->has_arrived || offers->listed_for == workbench->book.rules)
        return;
    g_autoptr(GPtrArray) before = g_ptr_array_copy(offers->listed, NULL, NULL);
    offers_list(offers, workbench->book.rules);
    size_t same = 0;
    for (guint i = 0; i < before->len; i++) {
        if (before->pdata[i] == listed_offer(workbench, same))
            same++;
        else if (offer_is_kind(before->pdata[i]))
            break;
    }
    if (before->len != offers->listed->len)
        workbench->panel.selected = same;
    workbench->panel.reveals = true;
    panel_select(workbench, workbench->panel.selected);
    if (workbench->panel.finds_nothing) {
        panel_set_search(workbench, NULL);
        panel_select(workbench, 0);
    }
    if (offers->listed->len == 0)
        workbench_end_draft(workbench);
}

static void take_news(struct workbench *workbench, unsigned changes)
{
    const struct suggestions *all = preview_suggestions(workbench->preview);
    follow_rules(workbench);
    bool is_new = changes & CHANGED_SUGGESTIONS && all;
    if (is_new) {
        const struct offer *selected = selected_offer(workbench);
        g_autofree char *name = selected ? g_strdup(selected->suggestion->name) : NULL;
        offers_take(offers_of(workbench), all, workbench->book.rules);
        select_by_name(workbench, name);
        if (all->is_exact)
            preview_cancel(workbench->preview, CHANGED_SUGGESTIONS);
    }
    if (!workbench->entry.base && (is_new || !workbench->draft.rules))
        try_selected(workbench);
}

/* The pattern for someone who reads no regex: its words, and a star for what varies. */
static void add_words_of_kind(struct styled_line *row, const char *pattern, struct style style)
{
    bool is_after_star = false;
    for (const char *at = pattern; *at;) {
        bool is_escape = *at == '\\' && at[1];
        const char *end = g_utf8_next_char(at + is_escape);
        bool varies = is_escape ? g_ascii_isalpha(at[1]) && strchr("*+", *end) && *end : *at == '.';
        if (varies && !is_after_star)
            styled_line_add(row, FAINT, "*");
        if (varies)
            end += strspn(end, "*+?");
        else if (is_escape && !g_ascii_isalnum(at[1]))
            styled_line_add_bytes(row, style, (struct bytes){ at + 1, (size_t)(end - at - 1) });
        else if (is_escape ? at[1] != 'b' : *at != '^' && *at != '$')
            styled_line_add_bytes(row, style, (struct bytes){ at, (size_t)(end - at) });
        is_after_star = varies;
        at = end;
    }
}

static void add_offer(const struct workbench *workbench, struct page *page,
                      const struct offer *offer)
{
    const struct suggestion *suggestion = offer->suggestion;
    struct styled_line *row = page_add_item(page);
    if (!page_row_is_near(workbench, page))
        return;
    const struct counts *counts = preview_counts(workbench->preview);
    uint64_t most = counts->complete && !offers_of(workbench)->is_exact
                        ? counts->outcomes[OUTCOME_UNMATCHED]
                        : UINT64_MAX;
    struct styled_line *count = styled_line_new();
    styled_line_add(row, bold(COLOUR_GOOD), offer->is_marked ? "✓" : " ");
    styled_line_addf(count, PLAIN, "%s%s  ", offers_of(workbench)->is_exact ? "" : "~",
                     text_count(MIN(suggestion->records, most)).text);
    int widest = (int)strlen(text_count(counts->records).text) + COUNT_MARGINS;
    styled_line_take_right(row, count, MAX(MAX(COUNT_WIDTH, widest), count->width + 2));
    int left = row->width;
    if (!offer_is_kind(offer)) {
        styled_line_add(row, in_colour(COLOUR_ACCENT), suggestion->to);
        styled_line_fill(row, PLAIN, " ", left + FILE_WIDTH);
        styled_line_addf(row, PLAIN, "  %zu file%s", suggestion->files,
                         text_plural(suggestion->files));
        return;
    }
    if (page->width >= WIDTH_FOR_FILES) {
        styled_line_add(row, in_colour(COLOUR_ACCENT), suggestion->to);
        styled_line_fit(row, left + FILE_WIDTH + (page->width - WIDTH_FOR_FILES) / 4);
        styled_line_add(row, PLAIN, "  ");
    }
    if (offer->level >= LEVEL_WARN &&
        !g_str_has_prefix(suggestion->pattern, log_level_name(offer->level)))
        styled_line_addf(row, bold(offer->level > LEVEL_WARN ? COLOUR_BAD : COLOUR_WARNING), "%s ",
                         log_level_name(offer->level));
    add_words_of_kind(row, suggestion->pattern, offer->is_marked ? STRONG : PLAIN);
    page_add_keywords(page, suggestion->example);
}

/* The digits that send a kind to a rule. */
static void add_legend(const struct workbench *workbench, struct styled_line *legend)
{
    const struct ruleset *rules = workbench->book.rules;
    for (size_t i = 0; i < MIN(rules->rule_count, MAX_NUMBERED_RULES); i++) {
        const struct rule *rule = &rules->rules[i];
        styled_line_addf(legend, bold(COLOUR_ACCENT), "%zu", i + 1);
        styled_line_add(legend, FAINT, rule->to ? "→" : "✗");
        int left = legend->width;
        styled_line_add(legend, bold(colour_of_rule(workbench, rule)),
                        rule->to ? template_source(rule->to) : "dropped");
        styled_line_shorten(legend, left + MAX_NAME_WIDTH);
        styled_line_add(legend, PLAIN, "  ");
    }
    styled_line_addf(legend, bold(COLOUR_ACCENT), "%zu",
                     rules->rule_count < MAX_NUMBERED_RULES ? rules->rule_count + 1 : 0);
    styled_line_add(legend, FAINT, "→");
    styled_line_add(legend, PLAIN, "new file");
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const struct offers *offers = offers_of(workbench);
    size_t kinds = 0, marked = offers_count_marked(offers);
    styled_line_add(page->title, STRONG, "Suggested rules");
    const struct counts *counts = preview_counts(workbench->preview);
    if (!marked && counts->rules->rule_count)
        styled_line_addf(page->title, PLAIN, " %s left",
                         text_share(counts->outcomes[OUTCOME_UNMATCHED], counts->records).text);
    if (marked)
        styled_line_addf(page->title, bold(COLOUR_GOOD), " %zu marked", marked);
    for (guint i = 0; i < offers->listed->len; i++)
        kinds += offer_is_kind(offers->listed->pdata[i]);
    for (guint i = 0; i < offers->listed->len; i++) {
        const struct offer *offer = offers->listed->pdata[i];
        if (i == 0 || offer_is_kind(offer) != offer_is_kind(offers->listed->pdata[i - 1])) {
            struct styled_line *heading = page_add_row(page);
            if (offer_is_kind(offer))
                styled_line_addf(heading, STRONG, "The %s kinds of record (%zu%s left)",
                                 offers->rarest_first ? "rarest" : "commonest", kinds,
                                 offers->is_exact ? "" : "+");
            else
                styled_line_add(heading, STRONG, "A file for each value of a field");
            page_mark_heading(page);
        }
        add_offer(workbench, page, offer);
    }
    if (!offers->listed->len)
        page_add_paragraph(page, FAINT,
                           offers->is_exact ? "Nothing to suggest: no kind is still unmatched"
                                            : "Looking at the unmatched records…");
    if (kinds)
        add_legend(workbench, page->legend);
    if (selected_offer(workbench))
        styled_line_add(page->footnote, FAINT, selected_offer(workbench)->suggestion->example);
    styled_line_shorten(page->footnote, page->width - 2);
}

static void close_suggestions(struct workbench *workbench)
{
    preview_cancel(workbench->preview, CHANGED_SUGGESTIONS);
    workbench_end_draft(workbench);
}

static void on_select(struct workbench *workbench)
{
    if (!workbench->entry.base)
        try_selected(workbench);
}

void show_suggestions(struct workbench *workbench)
{
    static const struct panel_kind kind = {
        IN_SUGGESTIONS,         .compose = compose,         .select = on_select,
        .on_change = take_news, .close = close_suggestions, .free_state = offers_free
    };
    panel_open(workbench, &kind);
    workbench->panel.state = offers_new();
    preview_ask_suggestions(workbench->preview, 0);
}

static void close_if_sorted(struct workbench *workbench)
{
    follow_rules(workbench);
    for (size_t i = 0; listed_offer(workbench, i); i++)
        if (offer_is_kind(listed_offer(workbench, i)))
            return;
    if (!offers_of(workbench)->is_exact)
        return;
    panel_close(workbench);
    workbench_say(workbench, COLOUR_GOOD, "Every kind has its rule; r writes the files");
}

/* Takes over document. */
static bool adopt(struct workbench *workbench, struct document *document, size_t rule,
                  const char *verb)
{
    g_autofree char *what = g_strdup_printf("%s rule %s", verb, document_rule_name(document, rule));
    if (!workbench_change(workbench, document, what))
        return false;
    workbench->selected = rule;
    return true;
}

/* NULL if no kind is chosen. From a split by field, the selection goes on to the first kind. */
static GPtrArray *chosen_kinds(struct workbench *workbench)
{
    follow_rules(workbench);
    g_autoptr(GPtrArray) chosen = chosen_offers(workbench);
    if (chosen->len && offer_is_kind(chosen->pdata[0]))
        return g_steal_pointer(&chosen);
    size_t first = 0;
    while (listed_offer(workbench, first) && !offer_is_kind(listed_offer(workbench, first)))
        first++;
    if (chosen->len && listed_offer(workbench, first)) {
        panel_select(workbench, first);
        workbench_say(workbench, COLOUR_PLAIN, "That key is for kinds; this is the first one");
    }
    return NULL;
}

static void ask_file(struct workbench *workbench, const GPtrArray *kinds)
{
    entry_begin(workbench, (struct entry_request){ document_with(workbench, kinds),
                                                   place_for_new_rule(workbench), .key = RULEKEY_TO,
                                                   .is_proposal = true, .is_new_rule = true,
                                                   .then = close_if_sorted });
}

void suggestion_adopt(struct workbench *workbench)
{
    follow_rules(workbench);
    g_autoptr(GPtrArray) chosen = chosen_offers(workbench);
    const struct offer *offer = chosen->len ? chosen->pdata[0] : NULL;
    if (!offer)
        return;
    if (offer->is_marked) {
        ask_file(workbench, chosen);
        return;
    }
    size_t rule = place_for_new_rule(workbench);
    workbench_say(workbench, COLOUR_GOOD, "Added rule %zu, which writes %s", rule + 1,
                  offer->suggestion->to);
    if (!adopt(workbench, document_with(workbench, chosen), rule, "adding"))
        return;
    /* A split by field takes nearly every record, and would shadow the other offers. */
    if (offer_is_kind(offer))
        close_if_sorted(workbench);
    else
        panel_close(workbench);
}

static void send_to_rule(struct workbench *workbench, const GPtrArray *kinds, size_t rule)
{
    struct document *document = copy_to_add_kind(workbench, rule);
    if (!document)
        return;
    offers_add_to_rule(offers_of(workbench), kinds, document, rule, false);
    if (adopt(workbench, document, rule, "adding to"))
        close_if_sorted(workbench);
}

void suggestion_send(struct workbench *workbench)
{
    size_t rule = (size_t)workbench->event.key - '1';
    g_autoptr(GPtrArray) kinds = chosen_kinds(workbench);
    if (kinds && rule < workbench->book.rules->rule_count)
        send_to_rule(workbench, kinds, rule);
    else if (kinds)
        ask_file(workbench, kinds);
}

void suggestion_drop(struct workbench *workbench)
{
    static const char name[] = "dropped";
    g_autoptr(GPtrArray) kinds = chosen_kinds(workbench);
    if (!kinds)
        return;
    const struct ruleset *rules = workbench->book.rules;
    size_t rule = document_find_rule(workbench->book.document, name);
    if (rule != NO_RULE && rules->rules[rule].drops && rules->rules[rule].enabled) {
        send_to_rule(workbench, kinds, rule);
        return;
    }
    struct document *document = document_with(workbench, kinds);
    g_autofree char *free_name = document_propose_name(document, name, NULL);
    rule = place_for_new_rule(workbench);
    document_rename_rule(document, rule, free_name);
    document_remove(document, rule, RULEKEY_TO, 0);
    document_set(document, rule, RULEKEY_DROP, 0, "yes");
    if (adopt(workbench, document, rule, "adding"))
        close_if_sorted(workbench);
}

void suggestion_mark(struct workbench *workbench)
{
    follow_rules(workbench);
    struct offer *offer = selected_offer(workbench);
    if (offer && offer_is_kind(offer))
        offer->is_marked = !offer->is_marked;
    panel_select(workbench, workbench->panel.selected + 1);
}

void suggestion_mark_all(struct workbench *workbench)
{
    follow_rules(workbench);
    struct page page = panel_page(workbench);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    bool marks = false;
    for (guint i = 0; i < page.items->len; i++) {
        struct offer *offer = listed_offer(workbench, i);
        if (g_array_index(page.items, int, i) != HIDDEN_ITEM && offer_is_kind(offer)) {
            g_ptr_array_add(shown, offer);
            marks |= !offer->is_marked;
        }
    }
    page_clear(&page);
    for (guint i = 0; i < shown->len; i++)
        ((struct offer *)shown->pdata[i])->is_marked = marks;
}

void suggestion_reverse(struct workbench *workbench)
{
    struct offers *offers = offers_of(workbench);
    offers->rarest_first = !offers->rarest_first;
    offers_list(offers, workbench->book.rules);
    workbench->panel.reveals = true;
    panel_select(workbench, 0);
    try_selected(workbench);
}

void suggestion_edit(struct workbench *workbench)
{
    follow_rules(workbench);
    g_autoptr(GPtrArray) chosen = chosen_offers(workbench);
    if (!chosen->len)
        return;
    struct document *document = document_with(workbench, chosen);
    size_t rule = place_for_new_rule(workbench);
    enum rule_key key =
        document_value(document, rule, RULEKEY_WHERE, 0) ? RULEKEY_WHERE : RULEKEY_MATCH;
    panel_close(workbench);
    add_rule_from(workbench, key, document_value(document, rule, key, 0),
                  document_value(document, rule, RULEKEY_TO, 0));
    document_free(document);
}
