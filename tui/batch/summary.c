#include "tui/batch/summary.h"

#include "tui/base/grid.h"
#include "tui/base/message.h"
#include "tui/base/text.h"

#include <stdio.h>

enum {
    MAX_RULE_WIDTH = 32,
    MAX_PATH_WIDTH = 56,
    MAX_RULES_IN_FULL = 30, /* past this, the rules that took nothing share a row */
    MAX_FILES = 12,
    MAX_NOTES = 20,
};

static const char *destination_text(const struct template *to, const char *otherwise)
{
    if (!to)
        return otherwise;
    return strcmp(template_source(to), "-") == 0 ? "standard output" : template_source(to);
}

/* After a reload, the report has rules that the set has no more, and in another order. */
static const struct rule *rule_named(const struct ruleset *rules, const char *name, size_t likely)
{
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct rule *rule = &rules->rules[(likely + i) % rules->rule_count];
        if (strcmp(rule->name, name) == 0)
            return rule;
    }
    return NULL;
}

static char *describe_rule(const struct rule *rule, uint64_t copies)
{
    const char *where = !rule            ? "removed"
                        : !rule->enabled ? "switched off"
                                         : destination_text(rule->to, "dropped");
    if (rule && rule->enabled && rule->only_looks)
        return g_strdup_printf("counted into %s", where);
    if (!copies)
        return g_strdup(where);
    return g_strdup_printf("%s, with %s more for context", where, text_count(copies).text);
}

static void add_count(struct grid *grid, const struct report *report, const char *name,
                      uint64_t records, const char *where)
{
    grid_add(grid, name, text_count(records).text,
             text_share(records, report_records_read(report)).text, where);
}

static void add_rules(struct grid *grid, const struct report *report, const struct ruleset *rules)
{
    uint64_t takings = 0, idle = 0;
    for (size_t i = 0; i < report->rules->len; i++) {
        const struct rule_report *rule = &g_array_index(report->rules, struct rule_report, i);
        const struct rule *current = rule_named(rules, rule->name, i);
        takings += current && current->only_looks ? 0 : rule->records;
        if (!rule->records && report->rules->len > MAX_RULES_IN_FULL) {
            idle++;
            continue;
        }
        g_autofree char *where = describe_rule(current, rule->copies);
        add_count(grid, report, rule->name, rule->records, where);
    }
    if (idle) {
        g_autofree char *name =
            g_strdup_printf("(%s idle rule%s)", text_count(idle).text, text_plural(idle));
        add_count(grid, report, name, 0, "");
    }
    uint64_t taken = report->outcomes[OUTCOME_MATCHED] + report->outcomes[OUTCOME_DROPPED];
    if (takings > taken) {
        g_autofree char *again = g_strconcat("-", text_count(takings - taken).text, NULL);
        grid_add(grid, "(counted again)", again, "", "taken by more than one rule");
    }
}

static void append_records(GString *out, const struct report *report, const struct ruleset *rules)
{
    const uint64_t *outcomes = report->outcomes;
    struct grid *grid = grid_new("<>><", MAX_RULE_WIDTH);
    grid_add(grid, "Rule", "Records", "Share", "Destination");
    add_rules(grid, report, rules);
    if (!ruleset_only_looks(rules))
        add_count(grid, report, "(unmatched)", outcomes[OUTCOME_UNMATCHED],
                  destination_text(rules->unmatched, "not written"));
    if (outcomes[OUTCOME_UNDECIDED])
        add_count(grid, report, "(undecided)", outcomes[OUTCOME_UNDECIDED], "a pattern gave up");
    if (outcomes[OUTCOME_FILTERED])
        add_count(grid, report, "(filtered)", outcomes[OUTCOME_FILTERED],
                  rules->filter_count ? "left out by the filters" : "outside --since and --until");
    grid_add(grid, "Total", text_count(report_records_read(report)).text, "", "");
    grid_finish(grid, out);
}

static int largest_first(const void *a, const void *b)
{
    const struct output_report *one = a, *other = b;
    return (one->bytes < other->bytes) - (one->bytes > other->bytes);
}

static void add_file(struct grid *grid, const char *name, const struct output_report *file)
{
    grid_add(grid, name, text_count(file->records).text, text_size(file->bytes).text);
}

/* A long list is cut down to its largest files. */
static void append_files(GString *out, GArray *files)
{
    size_t shown = files->len > MAX_FILES ? MAX_FILES - 1 : files->len;
    if (shown < files->len)
        g_array_sort(files, largest_first);

    struct grid *grid = grid_new("<>>", MAX_PATH_WIDTH);
    grid_add(grid, "File", "Records", "Size");
    struct output_report rest = { 0 };
    for (size_t i = 0; i < files->len; i++) {
        const struct output_report *file = &g_array_index(files, struct output_report, i);
        if (i < shown) {
            add_file(grid, file->path, file);
        } else {
            rest.records += file->records;
            rest.bytes += file->bytes;
        }
    }
    if (shown < files->len) {
        g_autofree char *name = g_strdup_printf("(%s more)", text_count(files->len - shown).text);
        add_file(grid, name, &rest);
    }
    grid_finish(grid, out);
}

static void append_totals(GString *out, const struct report *report, const struct job *job,
                          size_t files, bool appends, double seconds)
{
    g_autofree char *folder = text_safe(bytes_of(job->output.folder));
    const char *verb = job->output.dry_run ? "Dry run: would write"
                       : appends           ? "Added to"
                                           : "Wrote";
    size_t inputs = 0;
    for (size_t i = 0; job->inputs && i < job->inputs->len; i++)
        inputs += !((const struct input *)job->inputs->pdata[i])->unreadable;
    g_string_append_printf(out, "Read %s", text_size(report->tallies[TALLY_BYTES_READ]).text);
    if (inputs > 1 || (inputs && job->left_out && job->left_out->len))
        g_string_append_printf(out, " from %s input%s", text_count(inputs).text,
                               text_plural(inputs));
    g_string_append_printf(out, " in %s.", text_duration(seconds).text);
    if (files)
        g_string_append_printf(out, " %s %s file%s in %s.", verb, text_count(files).text,
                               text_plural(files), folder);
    else if (job->output.dry_run)
        g_string_append(out, " Dry run: nothing was written.");
    else if (ruleset_needs(job->rules).writes_files)
        g_string_append(out, " No record went to a file.");
    if (report->other_files)
        g_string_append_printf(out, " %s other file%s in %s stayed.",
                               text_count(report->other_files).text,
                               text_plural(report->other_files), folder);
    g_string_append_c(out, '\n');
}

void summary_print(const struct report *report, const struct job *job, bool appends, double seconds)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct output_report));
    for (size_t i = 0; i < report->outputs->len; i++) {
        const struct output_report *file = &g_array_index(report->outputs, struct output_report, i);
        if (strcmp(file->path, "-") != 0)
            g_array_append_vals(files, file, 1);
    }

    g_autoptr(GString) out = g_string_new(NULL);
    append_records(out, report, job->rules);
    g_string_append_c(out, '\n');
    if (files->len) {
        append_files(out, files);
        g_string_append_c(out, '\n');
    }
    append_totals(out, report, job, files->len, appends, seconds);
    fputs(out->str, stderr);
}

static void print_notes(const struct report *report, enum note_kind kind, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < report->notes->len; i++) {
        const struct note *note = &g_array_index(report->notes, struct note, i);
        if (note->kind == kind && ++count <= most)
            message_note(note);
    }
    if (count > most)
        message_say("%s more %s%s; --report lists them all", text_count(count - most).text,
                    kind == NOTE_HINT ? "hint" : "warning", text_plural(count - most));
}

void summary_print_notes(const struct report *report, bool quiet)
{
    if (!quiet)
        print_notes(report, NOTE_HINT, MAX_NOTES);
    print_notes(report, NOTE_WARNING, MAX_NOTES);
    print_notes(report, NOTE_PROBLEM, SIZE_MAX);
}
