#include "tui/workbench/panels/panels.h"

enum { KEYS_WIDTH = 24, SUMMARY_INDENT = 12 };

static const char introduction[] =
    "Each record goes to the file of the first rule that matches it; the left column shows which. "
    "Nothing is written until you run or save.";

static void add_binding(struct page *page, const struct binding *binding)
{
    g_autofree char *keys = binding_key_names(binding);
    struct styled_line *row = styled_line_new();
    styled_line_addf(row, bold(COLOUR_ACCENT), " %s ", keys);
    styled_line_fill(row, PLAIN, " ", KEYS_WIDTH);
    styled_line_add(row, PLAIN, binding->help);
    page_add_wrapped(page, row, KEYS_WIDTH);
}

/* The keys that have a label, each kept on one row with it. */
static void add_summary(struct page *page, const struct key_group *group)
{
    struct styled_line *row = NULL;
    for (const struct binding *binding = group->bindings; binding->help; binding++) {
        if (!binding->label)
            continue;
        struct styled_line *key = styled_line_new();
        styled_line_add(key, bold(COLOUR_ACCENT),
                        binding->pair ? binding->pair : key_name(binding->keys[0]).text);
        styled_line_addf(key, PLAIN, " %s  ", binding->label);
        if (!row || row->width + key->width > page->width) {
            const char *title = row ? "" : group->title;
            row = page_add_row(page);
            styled_line_addf(row, STRONG, "%.*s", (int)strcspn(title, " "), title);
            styled_line_fill(row, PLAIN, " ", SUMMARY_INDENT);
        }
        styled_line_take(row, key);
    }
}

static void compose(const struct workbench *workbench, struct page *page)
{
    styled_line_add(page->title, STRONG, "Help");
    styled_line_add(page->footnote, FAINT, "All the keys follow in full; / searches them");
    if (!workbench->panel.search) {
        page_add_paragraph(page, PLAIN, introduction);
        page_add_row(page);
        for (const struct key_group *group = key_groups; group->title; group++)
            if (group->context == IN_MAIN)
                add_summary(page, group);
    }
    for (const struct key_group *group = key_groups; group->title; group++) {
        page_add_heading(page, group->title);
        for (const struct binding *binding = group->bindings; binding->help; binding++)
            add_binding(page, binding);
    }
}

void show_help(struct workbench *workbench)
{
    static const struct panel_kind help = { .may_hide_log = true, .compose = compose };
    if (workbench->panel.kind == &help)
        panel_close(workbench);
    else
        panel_open(workbench, &help);
}
