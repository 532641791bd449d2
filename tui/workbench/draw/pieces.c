#include "tui/workbench/draw/draw.h"

void add_bar(struct styled_line *row, enum colour colour, uint64_t part, uint64_t whole, int cells)
{
    static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
    int start = row->width;
    double share = whole ? MIN((double)part / (double)whole, 1) : 0;
    int length = MAX((int)(share * cells * 8), part > 0 && cells > 0);
    styled_line_fill(row, in_colour(colour), "█", start + length / 8);
    styled_line_add(row, in_colour(colour), eighths[length % 8]);
    styled_line_fill(row, PLAIN, " ", start + cells);
}

void add_pattern_tests(struct styled_line *row, const struct rule *rule, struct style style)
{
    if (!rule->test_count)
        styled_line_add(row, FAINT, "every record");
    for (size_t i = 0; i < rule->test_count; i++) {
        const struct pattern_test *test = &rule->tests[i];
        if (test->kind == TEST_UNLESS)
            styled_line_add(row, FAINT, i ? " unless " : "unless ");
        else if (i)
            styled_line_add(row, FAINT, " and ");
        if (test->kind == TEST_JSON) {
            styled_line_add(row, style, field_name(test->field));
            styled_line_add(row, FAINT, " ~ ");
        }
        styled_line_add(row, style, test_source(test));
    }
}

char *shown_path(const char *path)
{
    GString *shown = g_string_new(path);
    g_string_replace(shown, (char[]){ TEMPLATE_INDEX_MARK, '\0' }, "{index}", 0);
    return g_string_free(shown, FALSE);
}
