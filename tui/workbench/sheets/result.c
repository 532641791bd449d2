#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

enum { MOST_LISTED_FILES = 2000, FIGURE_WIDTH = 14, WIDEST_TABLE = 90 };

static void add_table_row(struct page *page, struct style style, const char *file,
                          const char *records, const char *size)
{
    struct ribbon *row = page_add_row(page), *figures = ribbon_new();
    ribbon_add(row, style, file);
    ribbon_addf(figures, style, "%*s%*s", FIGURE_WIDTH, records, FIGURE_WIDTH - 3, size);
    ribbon_take_right(row, figures, MIN(page->width - 1, WIDEST_TABLE));
}

static void add_outputs(struct page *page, const struct report *report)
{
    add_table_row(page, FAINT, "file", "records", "size");
    for (guint i = 0; i < MIN(report->outputs->len, MOST_LISTED_FILES); i++) {
        const struct output_report *file = &g_array_index(report->outputs, struct output_report, i);
        add_table_row(page, PLAIN, g_str_equal(file->path, "-") ? "standard output" : file->path,
                      text_count(file->records).text, text_size(file->bytes).text);
    }
    if (report->outputs->len > MOST_LISTED_FILES)
        ribbon_addf(page_add_row(page), FAINT, "… and %s more",
                    text_count(report->outputs->len - MOST_LISTED_FILES).text);
}

static void add_account(struct page *page, const struct report *report)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_UNMATCHED] = "unmatched",
        [OUTCOME_MATCHED] = "matched",
        [OUTCOME_DROPPED] = "dropped",
        [OUTCOME_UNDECIDED] = "undecided",
        [OUTCOME_FILTERED] = "outside the time range",
    };
    uint64_t read = report_records_read(report);
    struct ribbon *account = ribbon_new();
    ribbon_addf(account, STRONG, "%s record%s read", text_count(read).text, text_plural(read));
    const char *separator = ":";
    for (size_t i = 1; i <= OUTCOME_COUNT; i++) {
        size_t outcome = i % OUTCOME_COUNT; /* the unmatched come last */
        if (!report->outcomes[outcome])
            continue;
        ribbon_addf(account, PLAIN, "%s %s %s", separator,
                    text_count(report->outcomes[outcome]).text, names[outcome]);
        separator = ",";
    }
    page_add_wrapped(page, account, 0);
}

static void add_notes(struct page *page, const struct report *report)
{
    static const enum ink inks[] = {
        [NOTE_PROBLEM] = INK_BAD, [NOTE_WARNING] = INK_WARNING, [NOTE_HINT] = INK_PLAIN
    };
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        page_add_paragraph(page, inked(inks[note->kind]), note->text);
    }
}

static void compose_result(const struct bench *bench, struct page *page)
{
    const struct report *report = bench->run.report;
    bool has_problems = report_has_problems(report);
    size_t files = report->outputs->len;
    ribbon_addf(page->title, bold(has_problems ? INK_BAD : INK_GOOD), "%s: %s %s file%s in %s/",
                has_problems ? "Partly done" : "Done", bench->job.dry_run ? "would write" : "wrote",
                text_count(files).text, text_plural(files), bench->job.output_folder);
    ribbon_addf(page->title, FAINT, " (%s)", text_duration(bench->run.seconds).text);
    add_account(page, report);
    add_notes(page, report);
    if (bench->run.held_output >= 0)
        page_add_paragraph(page, PLAIN, "Standard output is printed when you quit.");
    add_outputs(page, report);
    if (rulebook_is_stored(&bench->book)) {
        static const char label[] = "To repeat: ";
        g_autofree char *command = batch_command(bench, page->width - (int)sizeof label);
        ribbon_add(page->footnote, FAINT, label);
        ribbon_add(page->footnote, PLAIN, strchr(command, '\n') ? "B shows the command" : command);
    } else {
        ribbon_add(page->footnote, FAINT, "s saves the rules, so that --batch can repeat this");
    }
}

void show_result(struct bench *bench)
{
    static const struct sheet_kind kind = { IN_NOTICE, .may_hide_log = true, .is_notice = true,
                                            .compose = compose_result };
    sheet_open(bench, &kind);
}

static void compose_command(const struct bench *bench, struct page *page)
{
    g_autofree char *command = batch_command(bench, page->width);
    g_auto(GStrv) lines = g_strsplit(command, "\n", 0);
    ribbon_add(page->title, STRONG, "To repeat this work without the screen");
    page_add_row(page);
    /* No margin: it would be pasted into the middle of a word that goes on in the next line. */
    for (char **line = lines; *line; line++)
        ribbon_add(ribbons_add(page->rows), bold(INK_ACCENT), *line);
    page_add_row(page);
    if (bench->book.rules->multiline)
        page_add_paragraph(page, PLAIN, "The rules include multiline = yes, so it needs no -m.");
    if (rulebook_is_stored(&bench->book))
        ribbon_add(page->footnote, FAINT, "Most terminals let you select it with Shift held down");
    else
        ribbon_add(page->footnote, inked(INK_WARNING), "Save the rules first, with s");
}

void show_command(struct bench *bench)
{
    static const struct sheet_kind kind = { IN_NOTICE, .may_hide_log = true, .is_notice = true,
                                            .compose = compose_command };
    sheet_open(bench, &kind);
}
