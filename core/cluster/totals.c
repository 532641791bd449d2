#include "core/cluster/totals.h"

#include "rules/field/field_watch.h"

GVariant *totals_save(const struct report *report)
{
    GVariantBuilder outcomes, tallies, rules, notes, outputs, names;
    g_variant_builder_init(&outcomes, G_VARIANT_TYPE("at"));
    for (size_t i = 0; i < OUTCOME_COUNT; i++)
        g_variant_builder_add(&outcomes, "t", report->outcomes[i]);

    g_variant_builder_init(&tallies, G_VARIANT_TYPE("at"));
    for (size_t i = 0; i < TALLY_COUNT; i++)
        g_variant_builder_add(&tallies, "t", (uint64_t)report->tallies[i]);

    g_variant_builder_init(&rules, G_VARIANT_TYPE("a(aytt)"));
    for (size_t i = 0; i < report->rules->len; i++) {
        const struct rule_report *rule = &g_array_index(report->rules, struct rule_report, i);
        g_variant_builder_add(&rules, "(^aytt)", rule->name, rule->records, rule->copies);
    }
    g_variant_builder_init(&notes, G_VARIANT_TYPE("a(uay)"));
    for (size_t i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        g_variant_builder_add(&notes, "(u^ay)", note->kind, note->text);
    }
    g_variant_builder_init(&outputs, G_VARIANT_TYPE("a(aytt)"));
    for (size_t i = 0; i < report->outputs->len; i++) {
        const struct output_report *file = &g_array_index(report->outputs, struct output_report, i);
        g_variant_builder_add(&outputs, "(^aytt)", file->path, file->records, file->bytes);
    }
    g_variant_builder_init(&names, G_VARIANT_TYPE("a(ayu)"));
    GHashTableIter each;
    g_hash_table_iter_init(&each, report->field_names);
    for (void *name, *bits; g_hash_table_iter_next(&each, &name, &bits);)
        g_variant_builder_add(&names, "(^ayu)", name, GPOINTER_TO_UINT(bits));
    return g_variant_new(TOTALS_TYPE, &outcomes, &tallies, &rules, &notes, &outputs, &names);
}

void totals_add(struct report *report, GVariant *totals)
{
    g_autoptr(GVariantIter) outcomes, tallies, rules, notes, outputs, names;
    g_variant_get(totals, TOTALS_TYPE, &outcomes, &tallies, &rules, &notes, &outputs, &names);

    uint64_t count, copies;
    for (size_t i = 0; i < OUTCOME_COUNT && g_variant_iter_next(outcomes, "t", &count); i++)
        report->outcomes[i] += count;
    for (size_t i = 0; i < TALLY_COUNT && g_variant_iter_next(tallies, "t", &count); i++)
        report_tally(report, i, count);

    const char *text;
    while (g_variant_iter_next(rules, "(^&aytt)", &text, &count, &copies)) {
        size_t place = report_find_rule(report, text);
        g_array_index(report->rules, struct rule_report, place).records += count;
        g_array_index(report->rules, struct rule_report, place).copies += copies;
    }
    for (guint32 kind; g_variant_iter_next(notes, "(u^&ay)", &kind, &text);)
        report_note(report, kind, "%s", text);
    for (struct output_report file;
         g_variant_iter_next(outputs, "(^aytt)", &file.path, &file.records, &file.bytes);)
        g_array_append_val(report->outputs, file);
    for (guint32 bits; g_variant_iter_next(names, "(^&ayu)", &text, &bits);)
        seen_names_add(report->field_names, text, bits);
}
