#include "tui/workbench/draw/draw.h"

void add_bar(struct ribbon *row, enum ink ink, uint64_t part, uint64_t whole, int cells)
{
    static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
    int start = row->width;
    double share = whole ? MIN((double)part / (double)whole, 1) : 0;
    int length = MAX((int)(share * cells * 8), part > 0 && cells > 0);
    ribbon_fill(row, inked(ink), "█", start + length / 8);
    ribbon_add(row, inked(ink), eighths[length % 8]);
    ribbon_fill(row, PLAIN, " ", start + cells);
}

void add_conditions(struct ribbon *row, const struct rule *rule, struct style style)
{
    if (!rule->condition_count)
        ribbon_add(row, FAINT, "every record");
    for (size_t i = 0; i < rule->condition_count; i++) {
        const struct condition *condition = &rule->conditions[i];
        if (condition->kind == CONDITION_UNLESS)
            ribbon_add(row, FAINT, i ? " unless " : "unless ");
        else if (i)
            ribbon_add(row, FAINT, " and ");
        if (condition->kind == CONDITION_JSON) {
            ribbon_add(row, style, condition->json_path);
            ribbon_add(row, FAINT, " ~ ");
        }
        ribbon_add(row, style, pattern_source(condition->pattern));
    }
}

char *shown_path(const char *path)
{
    GString *shown = g_string_new(path);
    g_string_replace(shown, (char[]){ TEMPLATE_INDEX_MARK, '\0' }, "{index}", 0);
    return g_string_free(shown, FALSE);
}
