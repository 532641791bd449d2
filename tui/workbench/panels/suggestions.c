#include "core/suggest/suggest.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

enum { MAX_KINDS = 50, COUNT_WIDTH = 10, MAX_FILE_WIDTH = 24 };

/* A suggestion that outlives the preview's own list. */
struct offer {
    bool is_field;
    char *name, *pattern, *to, *example;
    uint64_t records;
    bool is_estimate;
    size_t files;
};

static void offer_free(void *data)
{
    struct offer *offer = data;
    g_free(offer->name);
    g_free(offer->pattern);
    g_free(offer->to);
    g_free(offer->example);
    g_free(offer);
}

static void add_offers(GPtrArray *offers, const struct suggestions *all, enum suggestion_type type)
{
    for (guint i = 0; i < all->list->len; i++) {
        const struct suggestion *one = all->list->pdata[i];
        if (one->type != type || (type == SUGGESTION_FIELD && one->files < 2))
            continue;
        struct offer *offer = g_new(struct offer, 1);
        *offer = (struct offer){ .is_field = type == SUGGESTION_FIELD,
                                 .name = g_strdup(one->name),
                                 .pattern = g_strdup(one->pattern),
                                 .to = g_strdup(one->to),
                                 .example = g_strdup(one->example),
                                 .records = (uint64_t)((double)one->records * all->scale + 0.5),
                                 .is_estimate = all->scale > 1,
                                 .files = one->files };
        g_ptr_array_add(offers, offer);
    }
}

/* NULL until the suggestions have arrived. */
static GPtrArray *offers_of(const struct workbench *workbench)
{
    return workbench->panel.state;
}

static const struct offer *selected_offer(const struct workbench *workbench)
{
    bool exists = offers_of(workbench) && workbench->panel.selected < offers_of(workbench)->len;
    return exists ? offers_of(workbench)->pdata[workbench->panel.selected] : NULL;
}

static struct document *document_with(const struct workbench *workbench, const struct offer *offer)
{
    struct document *document = document_copy(workbench->book.document);
    size_t rule = place_for_new_rule(workbench);
    bool is_taken = document_find_rule(document, offer->name) != NO_RULE;
    g_autofree char *other = document_propose_name(document, offer->name, NULL);
    document_insert_rule(document, rule, is_taken ? other : offer->name);
    document_set(document, rule, RULEKEY_MATCH, 0, offer->pattern);
    document_set(document, rule, RULEKEY_TO, 0, offer->to);
    return document;
}

static void try_selected(struct workbench *workbench)
{
    const struct offer *offer = selected_offer(workbench);
    struct document *document = offer ? document_with(workbench, offer) : NULL;
    workbench_set_draft(workbench, document ? rulebook_compile(document, NULL) : NULL,
                        place_for_new_rule(workbench));
    workbench->draft.shows_only_hits = true;
    document_free(document);
}

static void take_suggestions(struct workbench *workbench, unsigned changes)
{
    const struct suggestions *all = preview_suggestions(workbench->preview);
    if (!(changes & CHANGED_SUGGESTIONS) || !all || offers_of(workbench))
        return;
    workbench->panel.state = g_ptr_array_new_with_free_func(offer_free);
    add_offers(offers_of(workbench), all, SUGGESTION_FIELD);
    add_offers(offers_of(workbench), all, SUGGESTION_KIND);
    try_selected(workbench);
}

static void add_offer(struct page *page, const struct offer *offer)
{
    struct styled_line *row = page_add_item(page), *count = styled_line_new();
    styled_line_addf(count, PLAIN, "%s%s  ", offer->is_estimate ? "~" : "",
                     text_count(offer->records).text);
    styled_line_take_right(row, count, MAX(COUNT_WIDTH, count->width + 1));
    int left = row->width;
    styled_line_add(row, in_colour(COLOUR_ACCENT), offer->to);
    styled_line_fit(row,
                    left + MIN(MAX_FILE_WIDTH + MAX(page->width - 80, 0) / 4, page->width / 3));
    if (offer->is_field)
        styled_line_addf(row, PLAIN, "  %zu file%s", offer->files, text_plural(offer->files));
    else
        styled_line_addf(row, PLAIN, "  %s", offer->pattern);
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const GPtrArray *offers = offers_of(workbench);
    styled_line_add(page->title, STRONG, "Suggested rules");
    if (!offers || !offers->len) {
        page_add_paragraph(page, FAINT,
                           offers ? "Nothing to suggest: too few records are still unmatched"
                                  : "Looking at the unmatched records…");
        return;
    }
    for (guint i = 0; i < offers->len; i++) {
        const struct offer *offer = offers->pdata[i];
        if (i == 0 || offer->is_field != ((const struct offer *)offers->pdata[i - 1])->is_field)
            styled_line_add(page_add_row(page), STRONG,
                            offer->is_field ? "A file for each value of a field"
                                            : "The commonest kinds of record");
        add_offer(page, offer);
    }
    if (selected_offer(workbench))
        styled_line_add(page->footnote, FAINT, selected_offer(workbench)->example);
    styled_line_shorten(page->footnote, page->width - 2);
}

static void close_suggestions(struct workbench *workbench)
{
    preview_cancel(workbench->preview, CHANGED_SUGGESTIONS);
    workbench_end_draft(workbench);
}

void show_suggestions(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_SUGGESTIONS,
                                            .compose = compose,
                                            .select = try_selected,
                                            .on_change = take_suggestions,
                                            .close = close_suggestions,
                                            .free_state = (GDestroyNotify)g_ptr_array_unref };
    panel_open(workbench, &kind);
    preview_ask_suggestions(workbench->preview, MAX_KINDS);
}

void suggestion_adopt(struct workbench *workbench)
{
    const struct offer *offer = selected_offer(workbench);
    if (!offer)
        return;
    size_t rule = place_for_new_rule(workbench);
    g_autofree char *what = g_strdup_printf("adding rule %s", offer->name);
    workbench_say(workbench, COLOUR_GOOD, "Added rule %zu, which writes %s", rule + 1, offer->to);
    if (!workbench_change(workbench, document_with(workbench, offer), what))
        return;
    workbench->selected = rule;
    /* Close after a split by field: it takes nearly every record, and would shadow the other
     * offers. */
    if (offer->is_field || offers_of(workbench)->len == 1) {
        panel_close(workbench);
        return;
    }
    g_ptr_array_remove_index(offers_of(workbench), (guint)workbench->panel.selected);
    workbench->panel.selected = MIN(workbench->panel.selected, offers_of(workbench)->len - 1);
    try_selected(workbench);
}

void suggestion_edit(struct workbench *workbench)
{
    const struct offer *offer = selected_offer(workbench);
    if (!offer)
        return;
    g_autofree char *pattern = g_strdup(offer->pattern), *to = g_strdup(offer->to);
    panel_close(workbench);
    add_rule_from(workbench, RULEKEY_MATCH, pattern, to);
}
