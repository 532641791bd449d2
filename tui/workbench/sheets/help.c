#include "tui/workbench/sheets/sheets.h"

enum { KEYS_WIDTH = 24 };

static const char introduction[] =
    "Each record goes to the file of the first rule that matches it; the left column shows which. "
    "Add rules with a or S, write the files with r, and keep the rules with s. Nothing is written "
    "until you run or save.";

static void add_binding(struct page *page, const struct binding *binding)
{
    g_autofree char *keys = binding_key_names(binding);
    struct ribbon *row = ribbon_new();
    ribbon_addf(row, bold(INK_ACCENT), " %s ", keys);
    ribbon_fill(row, PLAIN, " ", KEYS_WIDTH);
    ribbon_add(row, PLAIN, binding->help);
    page_add_wrapped(page, row, KEYS_WIDTH);
}

static void compose(const struct bench *bench G_GNUC_UNUSED, struct page *page)
{
    ribbon_add(page->title, STRONG, "Help");
    page_add_paragraph(page, PLAIN, introduction);
    for (const struct key_group *group = key_groups; group->title; group++) {
        page_add_heading(page, group->title);
        for (const struct binding *binding = group->bindings; binding->help; binding++)
            add_binding(page, binding);
    }
}

void show_help(struct bench *bench)
{
    static const struct sheet_kind help = { .may_hide_log = true, .compose = compose };
    if (bench->sheet.kind == &help)
        sheet_close(bench);
    else
        sheet_open(bench, &help);
}
