#include "core/suggest/suggest.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

enum { MOST_KINDS = 50, COUNT_WIDTH = 10, WIDEST_FILE = 24 };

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
static GPtrArray *offers_of(const struct bench *bench)
{
    return bench->sheet.state;
}

static const struct offer *selected_offer(const struct bench *bench)
{
    bool exists = offers_of(bench) && bench->sheet.selected < offers_of(bench)->len;
    return exists ? offers_of(bench)->pdata[bench->sheet.selected] : NULL;
}

static struct document *document_with(const struct bench *bench, const struct offer *offer)
{
    struct document *document = document_copy(bench->book.document);
    size_t rule = place_for_new_rule(bench);
    bool is_taken = document_find_rule(document, offer->name) != NO_RULE;
    g_autofree char *other = document_propose_name(document, offer->name, NULL);
    document_insert_rule(document, rule, is_taken ? other : offer->name);
    document_set(document, rule, RULEKEY_MATCH, 0, offer->pattern);
    document_set(document, rule, RULEKEY_TO, 0, offer->to);
    return document;
}

static void try_selected(struct bench *bench)
{
    const struct offer *offer = selected_offer(bench);
    struct document *document = offer ? document_with(bench, offer) : NULL;
    bench_set_draft(bench, document ? rulebook_compile(document, NULL) : NULL,
                    place_for_new_rule(bench));
    bench->draft.shows_only_hits = true;
    document_free(document);
}

static void take_suggestions(struct bench *bench, unsigned news)
{
    const struct suggestions *all = preview_suggestions(bench->preview);
    if (!(news & NEWS_SUGGESTIONS) || !all || offers_of(bench))
        return;
    bench->sheet.state = g_ptr_array_new_with_free_func(offer_free);
    add_offers(offers_of(bench), all, SUGGESTION_FIELD);
    add_offers(offers_of(bench), all, SUGGESTION_KIND);
    try_selected(bench);
}

static void add_offer(struct page *page, const struct offer *offer)
{
    struct ribbon *row = page_add_item(page), *count = ribbon_new();
    ribbon_addf(count, PLAIN, "%s%s  ", offer->is_estimate ? "~" : "",
                text_count(offer->records).text);
    ribbon_take_right(row, count, MAX(COUNT_WIDTH, count->width + 1));
    int left = row->width;
    ribbon_add(row, inked(INK_ACCENT), offer->to);
    ribbon_fit(row, left + MIN(WIDEST_FILE + MAX(page->width - 80, 0) / 4, page->width / 3));
    if (offer->is_field)
        ribbon_addf(row, PLAIN, "  %zu file%s", offer->files, text_plural(offer->files));
    else
        ribbon_addf(row, PLAIN, "  %s", offer->pattern);
}

static void compose(const struct bench *bench, struct page *page)
{
    const GPtrArray *offers = offers_of(bench);
    ribbon_add(page->title, STRONG, "Suggested rules");
    if (!offers || !offers->len) {
        page_add_paragraph(page, FAINT,
                           offers ? "Nothing to suggest: too few records are still unmatched"
                                  : "Looking at the unmatched records…");
        return;
    }
    for (guint i = 0; i < offers->len; i++) {
        const struct offer *offer = offers->pdata[i];
        if (i == 0 || offer->is_field != ((const struct offer *)offers->pdata[i - 1])->is_field)
            ribbon_add(page_add_row(page), STRONG,
                       offer->is_field ? "A file for each value of a field"
                                       : "The commonest kinds of record");
        add_offer(page, offer);
    }
    if (selected_offer(bench))
        ribbon_add(page->footnote, FAINT, selected_offer(bench)->example);
    ribbon_shorten(page->footnote, page->width - 2);
}

static void close_suggestions(struct bench *bench)
{
    preview_cancel(bench->preview, NEWS_SUGGESTIONS);
    bench_end_draft(bench);
}

void show_suggestions(struct bench *bench)
{
    static const struct sheet_kind kind = { IN_SUGGESTIONS,
                                            .compose = compose,
                                            .select = try_selected,
                                            .hear = take_suggestions,
                                            .close = close_suggestions,
                                            .free_state = (GDestroyNotify)g_ptr_array_unref };
    choose_multiline_now(bench);
    sheet_open(bench, &kind);
    preview_ask_suggestions(bench->preview, MOST_KINDS);
}

void suggestion_adopt(struct bench *bench)
{
    const struct offer *offer = selected_offer(bench);
    if (!offer)
        return;
    size_t rule = place_for_new_rule(bench);
    g_autofree char *what = g_strdup_printf("adding rule %s", offer->name);
    bench_say(bench, INK_GOOD, "Added rule %zu, which writes %s", rule + 1, offer->to);
    if (!bench_change(bench, document_with(bench, offer), what))
        return;
    bench->selected = rule;
    /* Close after a split by field: it takes nearly every record, and would shadow the other
     * offers. */
    if (offer->is_field || offers_of(bench)->len == 1) {
        sheet_close(bench);
        return;
    }
    g_ptr_array_remove_index(offers_of(bench), (guint)bench->sheet.selected);
    bench->sheet.selected = MIN(bench->sheet.selected, offers_of(bench)->len - 1);
    try_selected(bench);
}

void suggestion_edit(struct bench *bench)
{
    const struct offer *offer = selected_offer(bench);
    if (!offer)
        return;
    g_autofree char *pattern = g_strdup(offer->pattern), *to = g_strdup(offer->to);
    sheet_close(bench);
    add_rule_from(bench, RULEKEY_MATCH, pattern, to);
}
