#include "core/store/own_sets.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

enum { NAME_WIDTH = 20, ORIGIN_WIDTH = 8 };

static int by_promise(const void *a, const void *b)
{
    const struct rule_listing *one = *(struct rule_listing *const *)a,
                              *other = *(struct rule_listing *const *)b;
    int presets = (one->origin == ORIGIN_PRESET) - (other->origin == ORIGIN_PRESET);
    return presets ? presets : other->fits - one->fits;
}

/* The user's own sets, the last used first, and then the presets. In each part, those that fit the
 * log come first. */
static GPtrArray *list_sets(const struct workbench *workbench)
{
    const struct hints *hints = preview_hints(workbench->preview);
    GPtrArray *offers = own_sets_list();
    g_autoptr(GPtrArray) stored = rule_store_list((struct bytes){ 0 });
    for (guint i = 0; i < stored->len;)
        if (((struct rule_listing *)stored->pdata[i])->origin == ORIGIN_PRESET)
            g_ptr_array_add(offers, g_ptr_array_steal_index(stored, i));
        else
            i++;
    for (guint i = 0; hints && i < offers->len; i++) {
        struct rule_listing *listing = offers->pdata[i];
        char **fitting = listing->origin == ORIGIN_PRESET ? hints->presets : hints->own_sets;
        listing->fits = g_strv_contains((const char *const *)fitting, listing->name);
    }
    g_ptr_array_sort(offers, by_promise);
    return offers;
}

static const char *selected_name(const struct workbench *workbench)
{
    const GPtrArray *offers = workbench->panel.state;
    return ((const struct rule_listing *)offers->pdata[workbench->panel.selected])->name;
}

/* False, with a message, if the selected set cannot be read or holds a mistake. */
static bool read_selected(struct workbench *workbench, struct rulebook *book)
{
    g_autoptr(GError) error = NULL;
    if (!rulebook_open(book, (const char *[]){ selected_name(workbench), NULL }, NULL, &error))
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
    /* As at the start, a set without rules leaves it to the log what a record is. */
    else if (!rulebook_has_rules(book) && log_has_traces(workbench) && !book->rules->record_start &&
             !document_value(book->document, NO_RULE, RULEKEY_MULTILINE, 0))
        rulebook_assume(book, RULEKEY_MULTILINE, "yes");
    return !error;
}

static void try_selected(struct workbench *workbench)
{
    struct rulebook book;
    workbench_set_draft(workbench, read_selected(workbench, &book) ? ruleset_ref(book.rules) : NULL,
                        NO_RULE);
    rulebook_clear(&book);
}

static void compose(const struct workbench *workbench, struct page *page)
{
    static const char *const origins[] = {
        [ORIGIN_FILE] = "file", [ORIGIN_SAVED] = "saved", [ORIGIN_PRESET] = "preset"
    };
    const GPtrArray *offers = workbench->panel.state;
    styled_line_add(page->title, STRONG, "Rule sets");
    for (guint i = 0; i < offers->len; i++) {
        const struct rule_listing *listing = offers->pdata[i];
        struct styled_line *row = page_add_item(page);
        styled_line_addf(row, STRONG, "%s ", listing->name);
        styled_line_fill(row, PLAIN, " ", NAME_WIDTH);
        int left = row->width;
        styled_line_add(row, listing->fits ? bold(COLOUR_GOOD) : FAINT,
                        listing->fits ? "✓ fits" : origins[listing->origin]);
        styled_line_fill(row, PLAIN, " ", left + ORIGIN_WIDTH);
        styled_line_add(row, PLAIN, listing->description);
    }
    if (workbench_counts(workbench)->parts_traces)
        styled_line_add(page->footnote, in_colour(COLOUR_WARNING),
                        "This set leaves stack traces behind; once it is open, M keeps them whole");
    else
        styled_line_add(page->footnote, FAINT,
                        "The log above shows what the selected set would do");
}

static gboolean fits(const void *listing, const void *unused G_GNUC_UNUSED)
{
    return ((const struct rule_listing *)listing)->fits;
}

/* What fits may become known only after the list has opened. */
static void take_hints(struct workbench *workbench, unsigned changes)
{
    if (!(changes & CHANGED_HINTS) || workbench->panel.selected || workbench->question ||
        g_ptr_array_find_with_equal_func(workbench->panel.state, NULL, fits, NULL))
        return;
    g_ptr_array_unref(workbench->panel.state);
    workbench->panel.state = list_sets(workbench);
    try_selected(workbench);
}

void show_library(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_LIBRARY,
                                            .compose = compose,
                                            .select = try_selected,
                                            .on_change = take_hints,
                                            .close = workbench_end_draft,
                                            .free_state = (GDestroyNotify)g_ptr_array_unref };
    panel_open(workbench, &kind);
    workbench->panel.state = list_sets(workbench);
    try_selected(workbench);
}

static void open_selected(struct workbench *workbench)
{
    struct rulebook book;
    if (!read_selected(workbench, &book))
        return;
    workbench_say(workbench, COLOUR_GOOD, "Opened %s; r runs it, z goes back",
                  selected_name(workbench));
    g_autofree char *what = g_strdup_printf("opening %s", selected_name(workbench));
    rulebook_replace(&workbench->book, &book, what, workbench->selected);
    workbench->selected = 0;
    workbench->may_choose_multiline = false;
    workbench_set_view(workbench, FILTER_ALL, NULL);
    workbench_adopt_rules(workbench);
    panel_close(workbench);
}

void library_open(struct workbench *workbench)
{
    static const struct question question = { .answers = { { 'y', "give them up", open_selected },
                                                           { 'n', "keep them", NULL } } };
    if (rulebook_is_unsaved(&workbench->book))
        question_ask(workbench, &question,
                     "The present rules are not saved. Open %s in their place?",
                     selected_name(workbench));
    else
        open_selected(workbench);
}

void library_merge(struct workbench *workbench)
{
    struct rulebook book;
    if (!read_selected(workbench, &book))
        return;
    g_autofree char *what = g_strdup_printf("adding %s", selected_name(workbench));
    struct document *document = document_copy(workbench->book.document);
    document_merge(document, book.stored ? book.stored : book.document);
    rulebook_clear(&book);
    workbench_say(workbench, COLOUR_GOOD, "Added %s to the rules; z undoes",
                  selected_name(workbench));
    if (workbench_change(workbench, document, what))
        panel_close(workbench);
}
