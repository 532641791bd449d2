/* The notes that depend on a run's totals, such as that a rule matched nothing. */
#include "core/job/report.h"

#include "rules/field/field_watch.h"
#include "rules/file/mistakes.h"

#include <inttypes.h>

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct output_report *)a)->path, ((const struct output_report *)b)->path);
}

static void add_up_outputs(GArray *outputs)
{
    g_array_sort(outputs, by_path);
    struct output_report *all = (struct output_report *)outputs->data;
    guint kept = 0;
    for (guint i = 0; i < outputs->len; i++) {
        struct output_report output = all[i];
        all[i].path = NULL;
        if (kept && strcmp(all[kept - 1].path, output.path) == 0) {
            all[kept - 1].records += output.records;
            all[kept - 1].bytes += output.bytes;
            g_free(output.path);
        } else {
            all[kept++] = output;
        }
    }
    g_array_set_size(outputs, kept);
}

/* A run that reads only what is new may well find nothing, so there it is a hint. */
static enum note_kind kind_for_nothing_found(const struct report *report)
{
    return report->is_increment ? NOTE_HINT : NOTE_WARNING;
}

static void warn(struct report *report, enum note_kind kind, const char *subject, const char *name,
                 const char *mistake)
{
    report_note(report, kind, "%s%s matched nothing%s%s", subject, name, mistake ? "; " : "",
                mistake ? mistake : "");
}

/* Among a few new records a field may well be missing, so there it takes a likely misspelling. */
void report_conclude_fields(struct report *report, const struct ruleset *rules)
{
    for (guint i = 0; i < rules->wanted_fields->len; i++) {
        bool has_nearest;
        g_autofree char *warning =
            seen_names_warning(report->field_names, rules->wanted_fields->pdata[i], &has_nearest);
        if (warning)
            report_note(report, has_nearest ? NOTE_WARNING : kind_for_nothing_found(report), "%s",
                        warning);
    }
}

/* A rule for a rare event is idle on most days, which is no reason for cron to send mail. */
static void warn_of_idle_rules(struct report *report, const struct ruleset *rules)
{
    if (rules->filter_count && report->outcomes[OUTCOME_FILTERED] == report_records_read(report)) {
        report_note(report, kind_for_nothing_found(report), "no record passed the filters");
        return;
    }
    bool some_took = false;
    for (guint i = 0; i < report->rules->len; i++)
        some_took |= g_array_index(report->rules, struct rule_report, i).records > 0;
    enum note_kind kind = some_took ? NOTE_HINT : kind_for_nothing_found(report);
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        size_t position = report_find_rule(report, rule->name);
        if (rule->enabled && !rule->optional &&
            !g_array_index(report->rules, struct rule_report, position).records)
            warn(report, kind, "rule ", rule->name, rule_likely_mistake(rule));
    }
}

/* Most masks are a precaution, so warn only of an idle one that looks mistyped. */
static void warn_of_idle_masks(struct report *report, const struct ruleset *rules)
{
    for (size_t i = 0; i < rules->mask_count && !report->tallies[TALLY_MASKED]; i++)
        if (pattern_likely_mistake(rules->masks[i]))
            warn(report, NOTE_WARNING, "a mask", "", pattern_likely_mistake(rules->masks[i]));
}

static void warn_if_nothing_started(struct report *report, const struct ruleset *rules)
{
    if (!ruleset_groups_lines(rules) || rules->keeps_traces || report->tallies[TALLY_RECORD_STARTS])
        return;
    if (rules->record_start)
        warn(report, kind_for_nothing_found(report), "no line started a record: record-start", "",
             pattern_likely_mistake(rules->record_start));
    else
        report_note(report, kind_for_nothing_found(report),
                    "no line started a record: multiline found no line that begins with a "
                    "timestamp or a known layout; add a [layout], or set record-start");
}

static void check_unmatched(struct report *report, struct unmatched_limit limit)
{
    uint64_t unmatched = report->outcomes[OUTCOME_UNMATCHED];
    uint64_t routed = report_records_read(report) - report->outcomes[OUTCOME_FILTERED];
    if (limit.is_set && unmatched &&
        (limit.is_percent ? 100 * (double)unmatched / (double)routed : (double)unmatched) >
            limit.value)
        report_note(report, NOTE_PROBLEM,
                    "%" PRIu64 " of %" PRIu64
                    " records are unmatched, and max-unmatched is %.15g%s: the log has changed, or "
                    "is the wrong one; --suggest proposes rules for them",
                    unmatched, routed, limit.value, limit.is_percent ? "%" : "");
}

static void word_tallies(struct report *report)
{
    static const struct {
        enum tally tally;
        enum note_kind kind;
        const char *noun, *rest;
    } wordings[] = {
        { TALLY_WITHHELD, NOTE_PROBLEM, "record",
          "withheld from every file, because a mask gave up; simplify the mask's pattern" },
        { TALLY_NOT_NUMBERS, NOTE_WARNING, "value",
          "left out by a reducer: not a plain decimal number" },
        { TALLY_UNSETTLED_SQL, NOTE_WARNING, "SQL statement",
          "could not be settled; each is written as a comment with the reason" },
        { TALLY_NOT_WRAPPED, NOTE_WARNING, "line", "passed through unwrap as not wrapped" },
        { TALLY_UNDATED, NOTE_WARNING, "record",
          "had no time; time-match and time-format describe a timestamp that is not built in" },
        { TALLY_NULS_SKIPPED, NOTE_HINT, "NUL byte", "passed over at the start of a line" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
        uint64_t count = report->tallies[wordings[i].tally];
        /* A few undated lines, such as a banner, are nothing for cron to send mail about. */
        bool is_minor =
            wordings[i].tally == TALLY_UNDATED && count < report_records_read(report) / 2;
        if (count)
            report_note(report, is_minor ? NOTE_HINT : wordings[i].kind, "%" PRIu64 " %s%s %s",
                        count, wordings[i].noun, count == 1 ? "" : "s", wordings[i].rest);
    }
}

void report_conclude(struct report *report, const struct ruleset *rules)
{
    add_up_outputs(report->outputs);
    if (report_records_read(report) > 0) {
        report_conclude_fields(report, rules);
        warn_of_idle_rules(report, rules);
        warn_of_idle_masks(report, rules);
        warn_if_nothing_started(report, rules);
    }
    if (!ruleset_only_looks(rules))
        check_unmatched(report, rules->max_unmatched);
    word_tallies(report);
}
