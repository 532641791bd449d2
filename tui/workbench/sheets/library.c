#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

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
static GPtrArray *list_sets(const struct bench *bench)
{
    const struct hints *hints = preview_hints(bench->preview);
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

static const char *selected_name(const struct bench *bench)
{
    const GPtrArray *offers = bench->sheet.state;
    return ((const struct rule_listing *)offers->pdata[bench->sheet.selected])->name;
}

/* False, with a message, if the selected set cannot be read or holds a mistake. */
static bool read_selected(struct bench *bench, struct rulebook *book)
{
    g_autoptr(GError) error = NULL;
    if (!rulebook_open(book, (const char *[]){ selected_name(bench), NULL }, NULL, &error))
        bench_say(bench, INK_BAD, "%s", error->message);
    return !error;
}

static void try_selected(struct bench *bench)
{
    struct rulebook book;
    bench_set_draft(bench, read_selected(bench, &book) ? ruleset_ref(book.rules) : NULL, NO_RULE);
    rulebook_clear(&book);
}

static void compose(const struct bench *bench, struct page *page)
{
    static const char *const origins[] = {
        [ORIGIN_FILE] = "file", [ORIGIN_SAVED] = "saved", [ORIGIN_PRESET] = "preset"
    };
    const GPtrArray *offers = bench->sheet.state;
    ribbon_add(page->title, STRONG, "Rule sets");
    for (guint i = 0; i < offers->len; i++) {
        const struct rule_listing *listing = offers->pdata[i];
        struct ribbon *row = page_add_item(page);
        ribbon_addf(row, STRONG, "%s ", listing->name);
        ribbon_fill(row, PLAIN, " ", NAME_WIDTH);
        int left = row->width;
        ribbon_add(row, listing->fits ? bold(INK_GOOD) : FAINT,
                   listing->fits ? "✓ fits" : origins[listing->origin]);
        ribbon_fill(row, PLAIN, " ", left + ORIGIN_WIDTH);
        ribbon_add(row, PLAIN, listing->description);
    }
    ribbon_add(page->footnote, FAINT, "The log above shows what the selected set would do");
}

void show_library(struct bench *bench)
{
    static const struct sheet_kind kind = { IN_LIBRARY, .compose = compose, .select = try_selected,
                                            .close = bench_end_draft,
                                            .free_state = (GDestroyNotify)g_ptr_array_unref };
    choose_multiline_now(bench);
    sheet_open(bench, &kind);
    bench->sheet.state = list_sets(bench);
    try_selected(bench);
}

static void open_selected(struct bench *bench)
{
    struct rulebook book;
    if (!read_selected(bench, &book))
        return;
    bench_say(bench, INK_GOOD, "Opened %s; r runs it", selected_name(bench));
    rulebook_clear(&bench->book);
    bench->book = book;
    bench->selected = 0;
    bench->may_choose_multiline = false;
    bench_set_view(bench, FILTER_ALL, NULL);
    bench_adopt_rules(bench);
    sheet_close(bench);
}

void library_open(struct bench *bench)
{
    static const struct question question = { .answers = { { 'y', "give them up", open_selected },
                                                           { 'n', "keep them", NULL } } };
    if (rulebook_is_unsaved(&bench->book))
        question_ask(bench, &question, "The present rules are not saved. Open %s in their place?",
                     selected_name(bench));
    else
        open_selected(bench);
}

void library_merge(struct bench *bench)
{
    struct rulebook book;
    if (!read_selected(bench, &book))
        return;
    g_autofree char *what = g_strdup_printf("adding %s", selected_name(bench));
    struct document *document = document_copy(bench->book.document);
    document_merge(document, book.document);
    rulebook_clear(&book);
    bench_say(bench, INK_GOOD, "Added %s to the rules; z undoes", selected_name(bench));
    if (bench_change(bench, document, what))
        sheet_close(bench);
}
