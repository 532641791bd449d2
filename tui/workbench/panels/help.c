#include "tui/workbench/panels/panels.h"

enum { KEYS_WIDTH = 24 };

static const char introduction[] =
    "Each record goes to the file of the first rule that matches it; the left column shows which. "
    "Add rules with a or S, write the files with r, and keep the rules with s. Nothing is written "
    "until you run or save.";

static void add_binding(struct page *page, const struct binding *binding)
{
    g_autofree char *keys = binding_key_names(binding);
    struct styled_line *row = styled_line_new();
    styled_line_addf(row, bold(COLOUR_ACCENT), " %s ", keys);
    styled_line_fill(row, PLAIN, " ", KEYS_WIDTH);
    styled_line_add(row, PLAIN, binding->help);
    page_add_wrapped(page, row, KEYS_WIDTH);
}

static void compose(const struct workbench *workbench G_GNUC_UNUSED, struct page *page)
{
    styled_line_add(page->title, STRONG, "Help");
    page_add_paragraph(page, PLAIN, introduction);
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
