#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

#include <glob.h>

enum { NAME_WIDTH = 20, ORIGIN_WIDTH = 8 };

static void listing_free(void *data)
{
    struct rule_listing *listing = data;
    g_free(listing->name);
    g_free(listing->description);
    g_free(listing);
}

static void add_listing(GPtrArray *offers, struct rule_listing listing)
{
    listing.name = g_strdup(listing.name);
    listing.description = g_strdup(listing.description);
    g_ptr_array_add(offers, g_memdup2(&listing, sizeof listing));
}

static void add_files_here(GPtrArray *offers)
{
    glob_t found = { 0 };
    glob("*.rules", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct document *document = rule_store_open(found.gl_pathv[i], false, NULL, NULL);
        g_autofree char *description = document ? document_description(document) : NULL;
        if (document)
            add_listing(offers, (struct rule_listing){ found.gl_pathv[i], description,
                                                       .origin = ORIGIN_FILE });
        document_free(document);
    }
    globfree(&found);
}

/* The user's own sets, then the presets that fit the log, then the others. */
static GPtrArray *list_sets(const struct workbench *workbench)
{
    const struct hints *hints = preview_hints(workbench->preview);
    GPtrArray *offers = g_ptr_array_new_with_free_func(listing_free);
    g_autoptr(GPtrArray) stored = rule_store_list((struct bytes){ 0 });
    add_files_here(offers);
    for (int is_late = 0; is_late <= 1; is_late++) {
        for (guint i = 0; i < stored->len; i++) {
            struct rule_listing listing = *(struct rule_listing *)stored->pdata[i];
            bool is_preset = listing.origin == ORIGIN_PRESET;
            listing.fits = is_preset && hints &&
                           g_strv_contains((const char *const *)hints->presets, listing.name);
            if (is_late == (is_preset && !listing.fits))
                add_listing(offers, listing);
        }
    }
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
    styled_line_add(page->footnote, FAINT, "The log above shows what the selected set would do");
}

void show_library(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_LIBRARY, .compose = compose, .select = try_selected,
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
    workbench_say(workbench, COLOUR_GOOD, "Opened %s; r runs it", selected_name(workbench));
    rulebook_clear(&workbench->book);
    workbench->book = book;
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
    document_merge(document, book.document);
    rulebook_clear(&book);
    workbench_say(workbench, COLOUR_GOOD, "Added %s to the rules; z undoes",
                  selected_name(workbench));
    if (workbench_change(workbench, document, what))
        panel_close(workbench);
}
