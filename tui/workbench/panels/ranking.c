/* The panels of # and D. Both list rows that Enter makes a filter. */
#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

enum { COUNT_WIDTH = 11, SHARE_WIDTH = 8, BAR_WIDTH = 12 };

struct ranking_panel {
    char *term;     /* NULL for the differences */
    char *selected; /* the condition of the row that the user has moved to, or NULL */
};

static const struct ranked *selected_row(const struct workbench *workbench)
{
    const struct ranking *ranking = preview_ranking(workbench->preview);
    size_t row = workbench->panel.selected;
    return ranking && row < ranking->count && !workbench->panel.finds_nothing ? &ranking->rows[row]
                                                                              : NULL;
}

static void add_values(const struct workbench *workbench, struct page *page,
                       const struct ranking *ranking)
{
    uint64_t most = 0;
    for (size_t i = 0; i < ranking->count && ranking->rows[i].label.data; i++)
        most = MAX(most, ranking->rows[i].inside);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct ranked *value = &ranking->rows[i];
        struct styled_line *row = page_add_item(page);
        if (!page_row_is_near(workbench, page))
            continue;
        styled_line_addf(row, PLAIN, "%*s%*s ", COUNT_WIDTH, text_count(value->inside).text,
                         SHARE_WIDTH, text_share(value->inside, ranking->inside).text);
        add_bar(row, COLOUR_ACCENT, value->label.data ? value->inside : 0, most, BAR_WIDTH);
        styled_line_add(row, PLAIN, " ");
        if (value->label.len)
            styled_line_add_bytes(row, STRONG, value->label);
        else
            styled_line_add(row, FAINT, value->label.data ? "(empty)" : "(records without it)");
    }
}

static void compose_values(const struct workbench *workbench, struct page *page)
{
    const struct ranking_panel *panel = workbench->panel.state;
    const struct ranking *ranking = preview_ranking(workbench->preview);
    styled_line_addf(page->title, STRONG, "By %s", panel->term);
    if (!ranking) {
        page_add_paragraph(page, FAINT, "Counting…");
        return;
    }
    styled_line_addf(page->title, PLAIN, ": %s%s value%s", text_count(ranking->distinct).text,
                     ranking->complete ? "" : "+", text_plural(ranking->distinct));
    if (ranking->distinct)
        add_values(workbench, page, ranking);
    else
        page_add_paragraph(
            page, FAINT, ranking->complete ? "No record in this view has that field" : "Counting…");
    if (!ranking->complete)
        styled_line_addf(page->footnote, in_colour(COLOUR_WARNING),
                         "Partial: from the first %d%% of the log", (int)(ranking->progress * 100));
    else if (ranking->distinct > ranking->count)
        styled_line_add(page->footnote, FAINT, "Only the largest are listed; X writes all");
}

/* A finding's time is on the clock of `timezone`, but the screen keeps that of the log. */
static void add_first_time(const struct workbench *workbench, struct styled_line *row,
                           const char *first_at)
{
    struct day_choice choice = workbench_day_choice(workbench);
    struct timestamp time;
    if (!first_at || !timestamp_parse_bound(first_at, choice.zone, choice.now, &time, NULL))
        return;
    time.utc_offset = choice.near.utc_offset;
    g_autoptr(GString) words = g_string_new(NULL);
    timestamp_format(time, "  first at %H:%M:%S", words);
    styled_line_add(row, FAINT, words->str);
}

static void add_findings(const struct workbench *workbench, struct page *page,
                         const struct ranking *ranking)
{
    styled_line_addf(page_add_row(page), FAINT, "%*s%*s", SHARE_WIDTH - 1, "Inside",
                     SHARE_WIDTH + 1, "Outside");
    for (size_t i = 0; i < ranking->count; i++) {
        const struct ranked *finding = &ranking->rows[i];
        struct styled_line *row = page_add_item(page);
        styled_line_addf(row, STRONG, "%*s", SHARE_WIDTH - 1,
                         text_share(finding->inside, ranking->inside).text);
        styled_line_addf(
            row, finding->outside ? PLAIN : bold(COLOUR_WARNING), "%*s  ", SHARE_WIDTH + 1,
            finding->outside ? text_share(finding->outside, ranking->outside).text : "new");
        styled_line_add_bytes(row, PLAIN, finding->label);
        add_first_time(workbench, row, finding->first_at);
    }
}

static void compose_differences(const struct workbench *workbench, struct page *page)
{
    const struct ranking *ranking = preview_ranking(workbench->preview);
    const struct ranked *finding = selected_row(workbench);
    styled_line_add(page->title, STRONG, "What is different here");
    if (!ranking)
        page_add_paragraph(page, FAINT, "Comparing this view with the rest of the log…");
    else if (!ranking->complete)
        page_add_paragraph(page, FAINT, "The log could not be compared");
    else if (!ranking->inside)
        page_add_paragraph(page, FAINT, "No record is in this view");
    else if (!ranking->outside)
        page_add_paragraph(page, FAINT,
                           "Every record is in this view, so none is left to compare with");
    else if (!ranking->count)
        page_add_paragraph(page, PLAIN,
                           "Nothing sets these records apart beyond what chance would");
    else
        add_findings(workbench, page, ranking);
    int percent = (int)(100 * preview_differences_progress(workbench->preview));
    if (!ranking && percent)
        styled_line_addf(page->footnote, in_colour(COLOUR_WARNING), "%d%% done", percent);
    if (!ranking || !finding)
        return;
    styled_line_addf(page->footnote, FAINT, "%s of %s inside, %s of %s outside",
                     text_count(finding->inside).text, text_count(ranking->inside).text,
                     text_count(finding->outside).text, text_count(ranking->outside).text);
    if (styled_line_cells_for(finding->label) + 2 * SHARE_WIDTH + 3 > page->width)
        styled_line_addf(page->footnote, PLAIN, ": %s", finding->condition);
}

static void note_selection(struct workbench *workbench)
{
    struct ranking_panel *panel = workbench->panel.state;
    const struct ranked *row = selected_row(workbench);
    g_free(panel->selected);
    panel->selected = row ? g_strdup(row->condition) : NULL;
}

/* Keeps the same value selected when counting changes the order. */
static void keep_selection(struct workbench *workbench, unsigned changes)
{
    const struct ranking_panel *panel = workbench->panel.state;
    const struct ranking *ranking = preview_ranking(workbench->preview);
    for (size_t i = 0; changes & CHANGED_RANKING && ranking && i < ranking->count; i++)
        if (g_strcmp0(ranking->rows[i].condition, panel->selected) == 0)
            workbench->panel.selected = i;
}

static void stop_ranking(struct workbench *workbench)
{
    preview_cancel(workbench->preview, CHANGED_RANKING);
}

static void free_panel(void *object)
{
    struct ranking_panel *panel = object;
    g_free(panel->term);
    g_free(panel->selected);
    g_free(panel);
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const struct ranking_panel *panel = workbench->panel.state;
    (panel->term ? compose_values : compose_differences)(workbench, page);
}

static void open_ranking(struct workbench *workbench, const char *term)
{
    static const struct panel_kind kind = { IN_RANKING,
                                            .compose = compose,
                                            .select = note_selection,
                                            .on_change = keep_selection,
                                            .close = stop_ranking,
                                            .free_state = free_panel };
    struct ranking_panel *panel = g_new0(struct ranking_panel, 1);
    panel->term = g_strdup(term);
    panel_open(workbench, &kind);
    workbench->panel.state = panel;
    workbench_update_view(workbench);
    preview_ask_ranking(workbench->preview, &(struct ranking_request){
                                                workbench->viewport.request.filter, panel->term });
}

void show_differences(struct workbench *workbench)
{
    if (view_is_narrowed(workbench))
        open_ranking(workbench, NULL);
    else
        workbench_say(workbench, COLOUR_PLAIN,
                      "D compares the view with the rest: narrow it first, with T or &");
}

static void check_term(struct workbench *workbench, const char *text)
{
    g_autoptr(GError) error = NULL;
    size_t offset;
    term_free(*text ? term_compile(text, NULL, &offset, &error) : NULL);
    if (error)
        prompt_reject(workbench, error->message, offset);
}

void show_values(struct workbench *workbench, const char *term)
{
    if (*term)
        open_ranking(workbench, term);
}

static void describe_term(const struct workbench *workbench G_GNUC_UNUSED, GPtrArray *rows)
{
    styled_line_add(styled_lines_add(rows), FAINT, "a field, or @cause, route(path) or time(5m)");
}

void ask_count(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_term,
                                             .accept = show_values,
                                             .describe = describe_term,
                                             .complete = complete_field_name };
    prompt_open(workbench, (struct prompt_request){ &kind, "count by", .history = HISTORY_OTHER });
}

void ranking_filter(struct workbench *workbench, int keeps)
{
    const struct ranked *row = selected_row(workbench);
    if (!row)
        return;
    g_autofree char *condition = g_strdup_printf(keeps ? "%s" : "not (%s)", row->condition);
    panel_close(workbench);
    filter_by_condition(workbench, condition);
}

/* As logfmt, for the engine to make a table of. */
static GString *findings_as_records(const struct ranking *ranking)
{
    GString *records = g_string_new(NULL);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct ranked *finding = &ranking->rows[i];
        g_autoptr(GString) where = g_string_new(finding->condition);
        g_string_replace(where, "\\", "\\\\", 0);
        g_string_replace(where, "\"", "\\\"", 0);
        g_string_append_printf(
            records, "where=\"%s\" inside=%" G_GUINT64_FORMAT " outside=%" G_GUINT64_FORMAT "\n",
            where->str, finding->inside, finding->outside);
    }
    return records;
}

void ranking_export(struct workbench *workbench)
{
    const struct ranking_panel *panel = workbench->panel.state;
    const struct ranking *ranking = preview_ranking(workbench->preview);
    if (panel->term)
        ask_table_export(workbench, g_strconcat(panel->term, ", count()", NULL), NULL);
    else if (ranking)
        ask_table_export(workbench, g_strdup("where, inside, outside"),
                         findings_as_records(ranking));
}
