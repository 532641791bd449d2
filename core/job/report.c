#include "core/job/report.h"

#include "rules/base/error.h"
#include "rules/field/field_watch.h"

#include <inttypes.h>

enum { MAX_NAMES_SHOWN = 5 };

static void clear_rule(void *rule)
{
    g_free(((struct rule_report *)rule)->name);
}

static void clear_output(void *output)
{
    g_free(((struct output_report *)output)->path);
}

static void clear_note(void *note)
{
    g_free(((struct note *)note)->text);
}

static GArray *owning_array(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

struct report *report_new(void)
{
    struct report *report = g_new0(struct report, 1);
    report->rules = owning_array(sizeof(struct rule_report), clear_rule);
    report->outputs = owning_array(sizeof(struct output_report), clear_output);
    report->notes = owning_array(sizeof(struct note), clear_note);
    report->field_names = seen_names_new();
    report->note_texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    report->rule_positions = g_hash_table_new(g_str_hash, g_str_equal);
    pthread_mutex_init(&report->lock, NULL);
    return report;
}

void report_free(struct report *report)
{
    if (!report)
        return;
    g_array_unref(report->rules);
    g_array_unref(report->outputs);
    g_array_unref(report->notes);
    g_hash_table_unref(report->field_names);
    g_hash_table_unref(report->note_texts);
    g_hash_table_unref(report->rule_positions);
    pthread_mutex_destroy(&report->lock);
    g_free(report);
}

uint64_t report_records_read(const struct report *report)
{
    uint64_t sum = 0;
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        sum += report->outcomes[outcome];
    return sum;
}

bool report_has_problems(const struct report *report)
{
    for (guint i = 0; i < report->notes->len; i++)
        if (g_array_index(report->notes, struct note, i).kind == NOTE_PROBLEM)
            return true;
    return false;
}

void report_note(struct report *report, enum note_kind kind, const char *format, ...)
{
    if (!report)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct note note = { kind, g_strdup_vprintf(format, arguments) };
    va_end(arguments);

    pthread_mutex_lock(&report->lock);
    if (g_hash_table_add(report->note_texts, g_strdup(note.text)))
        g_array_append_val(report->notes, note);
    else
        g_free(note.text);
    pthread_mutex_unlock(&report->lock);
}

void report_tally(struct report *report, enum tally tally, uint64_t count)
{
    if (report && count)
        report->tallies[tally] += count;
}

static int by_path(const void *one, const void *other)
{
    return strcmp((*(struct left_out *const *)one)->path, (*(struct left_out *const *)other)->path);
}

void report_left_out(struct report *report, GPtrArray *left_out)
{
    if (!left_out)
        return;
    g_ptr_array_sort(left_out, by_path);
    for (enum left_out_reason reason = 0; reason < LEFT_OUT_REASON_COUNT; reason++) {
        g_autoptr(GString) names = g_string_new(NULL);
        uint64_t count = 0;
        for (size_t i = 0; i < left_out->len; i++) {
            const struct left_out *entry = left_out->pdata[i];
            if (entry->reason == reason && ++count <= MAX_NAMES_SHOWN)
                g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", entry->path);
        }
        if (count > MAX_NAMES_SHOWN)
            g_string_append_printf(names, " and %" PRIu64 " more", count - MAX_NAMES_SHOWN);
        if (count)
            report_note(report, NOTE_HINT, "%" PRIu64 " left out (%s): %s", count,
                        left_out_reason_text(reason), names->str);
        report->left_out[reason] = count;
    }
}

bool report_damage(struct report *report, GError *failure, GError **error)
{
    if (!failure)
        return true;
    if (failure->code != ERROR_DAMAGED) {
        g_propagate_error(error, failure);
        return false;
    }
    report_note(report, NOTE_PROBLEM, "%s", failure->message);
    g_error_free(failure);
    return true;
}

size_t report_find_rule(struct report *report, const char *name)
{
    void *position;
    if (g_hash_table_lookup_extended(report->rule_positions, name, NULL, &position))
        return GPOINTER_TO_SIZE(position);
    struct rule_report rule = { .name = g_strdup(name) };
    g_hash_table_insert(report->rule_positions, rule.name, GSIZE_TO_POINTER(report->rules->len));
    g_array_append_val(report->rules, rule);
    return report->rules->len - 1;
}
