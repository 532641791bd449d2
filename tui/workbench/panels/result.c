#include "core/output/folder.h"
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

enum { MAX_LISTED_FILES = 2000, FIGURE_WIDTH = 14, MAX_TABLE_WIDTH = 90 };

static void add_table_row(const struct page *page, struct styled_line *row, struct style style,
                          const char *file, const char *records, const char *size)
{
    struct styled_line *figures = styled_line_new();
    styled_line_add(row, style, file);
    styled_line_addf(figures, style, "%*s%*s", FIGURE_WIDTH, records, FIGURE_WIDTH - 3, size);
    styled_line_take_right(row, figures, MIN(page->width - 1, MAX_TABLE_WIDTH));
}

static int by_records(const void *a, const void *b)
{
    uint64_t mine = (*(struct output_report *const *)a)->records,
             theirs = (*(struct output_report *const *)b)->records;
    return (mine < theirs) - (mine > theirs);
}

/* Of struct output_report *, borrowed from the report. */
static GPtrArray *largest_first(const struct report *report)
{
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < report->outputs->len; i++)
        g_ptr_array_add(files, &g_array_index(report->outputs, struct output_report, i));
    g_ptr_array_sort(files, by_records);
    return files;
}

/* The heading is the first item, so that Enter only closes until a file is selected. */
static void add_outputs(struct page *page, const struct workbench *workbench)
{
    const struct report *report = workbench->run.report;
    const GPtrArray *files = workbench->panel.state;
    add_table_row(page, page_add_item(page), FAINT, "file", "records", "size");
    for (guint i = 0; i < MIN(files->len, MAX_LISTED_FILES); i++) {
        const struct output_report *file = files->pdata[i];
        add_table_row(page, page_add_item(page), PLAIN,
                      g_str_equal(file->path, "-") ? "standard output" : file->path,
                      text_count(file->records).text, text_size(file->bytes).text);
    }
    if (report->outputs->len > MAX_LISTED_FILES)
        styled_line_addf(page_add_row(page), FAINT, "… and %s more",
                         text_count(report->outputs->len - MAX_LISTED_FILES).text);
}

static void add_account(struct page *page, const struct report *report)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_UNMATCHED] = "unmatched",   [OUTCOME_MATCHED] = "matched",
        [OUTCOME_DROPPED] = "dropped",       [OUTCOME_UNDECIDED] = "undecided",
        [OUTCOME_FILTERED] = "filtered out",
    };
    uint64_t read = report_records_read(report);
    struct styled_line *account = styled_line_new();
    styled_line_addf(account, STRONG, "%s record%s read", text_count(read).text, text_plural(read));
    const char *separator = ":";
    for (size_t i = 1; i <= OUTCOME_COUNT; i++) {
        size_t outcome = i % OUTCOME_COUNT; /* the unmatched come last */
        if (!report->outcomes[outcome])
            continue;
        styled_line_addf(account, PLAIN, "%s %s %s", separator,
                         text_count(report->outcomes[outcome]).text, names[outcome]);
        separator = ",";
    }
    page_add_wrapped(page, account, 0);
}

static void add_notes(struct page *page, const struct report *report)
{
    static const enum colour colours[] = {
        [NOTE_PROBLEM] = COLOUR_BAD, [NOTE_WARNING] = COLOUR_WARNING, [NOTE_HINT] = COLOUR_PLAIN
    };
    for (guint i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        page_add_paragraph(page, in_colour(colours[note->kind]), note->text);
    }
}

static void compose_result(const struct workbench *workbench, struct page *page)
{
    const struct report *report = workbench->run.report;
    bool has_problems = report_has_problems(report);
    size_t files = report->outputs->len;
    styled_line_addf(page->title, bold(has_problems ? COLOUR_BAD : COLOUR_GOOD),
                     "%s: %s %s file%s in %s/", has_problems ? "Partly done" : "Done",
                     workbench->job.output.dry_run ? "would write" : "wrote",
                     text_count(files).text, text_plural(files), workbench->job.output.folder);
    styled_line_addf(page->title, FAINT, " (%s)", text_duration(workbench->run.seconds).text);
    add_account(page, report);
    add_notes(page, report);
    if (workbench->run.held_output >= 0)
        page_add_paragraph(page, PLAIN, "Standard output is printed when you quit.");
    add_outputs(page, workbench);
    if (rulebook_is_stored(&workbench->book)) {
        static const char label[] = "To repeat: ";
        g_autofree char *command = batch_command(workbench, page->width - (int)sizeof label);
        styled_line_add(page->footnote, FAINT, label);
        styled_line_add(page->footnote, PLAIN,
                        strchr(command, '\n') ? "B shows the command" : command);
    } else {
        styled_line_add(page->footnote, FAINT,
                        "s saves the rules, so that --batch can repeat this");
    }
}

void show_result(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_NOTICE, .may_hide_log = true, .is_notice = true,
                                            .compose = compose_result,
                                            .free_state = (GDestroyNotify)g_ptr_array_unref };
    panel_open(workbench, &kind);
    workbench->panel.state = largest_first(workbench->run.report);
}

/* The position where the file of that name begins, if it is this one or a piece of it. */
static bool find_start(const struct file_count *file, const char *name, log_position *start)
{
    *start = LOG_START;
    for (size_t i = 0; i < file->piece_count; i++) {
        g_autofree char *piece = series_part(file->path, (unsigned)file->pieces[i].index);
        *start = file->pieces[i].position;
        if (g_str_equal(piece, name))
            return true;
    }
    return g_str_equal(file->path, name);
}

static void view_file(struct workbench *workbench, const char *name)
{
    const struct counts *counts = preview_counts(workbench->preview);
    log_position start;
    for (size_t rule = 0; rule < counts->rules->rule_count; rule++) {
        const struct rule_count *count = &counts->by_rule[rule];
        for (size_t i = 0; i < count->file_count; i++) {
            if (!find_start(&count->files[i], name, &start))
                continue;
            workbench->selected = rule;
            workbench_set_view(workbench, FILTER_FILE, count->files[i].path);
            go_to(workbench, start);
            return;
        }
    }
    const struct template *unmatched = counts->rules->unmatched;
    if (unmatched && g_str_equal(template_source(unmatched), name))
        workbench_set_view(workbench, FILTER_UNMATCHED, NULL);
    else
        workbench_say(workbench, COLOUR_PLAIN, "The preview has no view of %s", name);
}

void result_view_file(struct workbench *workbench)
{
    const GPtrArray *files = workbench->panel.state;
    size_t item = workbench->panel.selected;
    const struct output_report *file = files && item ? files->pdata[item - 1] : NULL;
    panel_close(workbench);
    if (file)
        view_file(workbench, file->path);
}

static void compose_command(const struct workbench *workbench, struct page *page)
{
    g_autofree char *command = batch_command(workbench, page->width);
    g_auto(GStrv) lines = g_strsplit(command, "\n", 0);
    styled_line_add(page->title, STRONG, "To repeat this work without the screen");
    page_add_row(page);
    if (!rulebook_is_stored(&workbench->book)) {
        page_add_paragraph(page, in_colour(COLOUR_WARNING),
                           "The command reads the saved rules. Save the rules first, with s");
        return;
    }
    /* No margin: it would be pasted into the middle of a word that goes on in the next line. */
    for (char **line = lines; *line; line++)
        styled_line_add(styled_lines_add(page->rows), bold(COLOUR_ACCENT), *line);
    page_add_row(page);
    if (workbench->book.rules->multiline)
        page_add_paragraph(page, PLAIN, "The rules include multiline = yes, so it needs no -m.");
    styled_line_add(page->footnote, FAINT, "Most terminals let you select it with Shift held down");
}

void show_command(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_NOTICE, .may_hide_log = true, .is_notice = true,
                                            .compose = compose_command };
    panel_open(workbench, &kind);
}
