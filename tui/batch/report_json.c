#include "tui/batch/report_json.h"

#include "rules/base/json_writer.h"

enum { REPORT_VERSION = 1 }; /* keys may be added within a version, but never changed */

static const char *const outcome_keys[OUTCOME_COUNT] = {
    [OUTCOME_MATCHED] = "records_matched",     [OUTCOME_DROPPED] = "records_dropped",
    [OUTCOME_UNMATCHED] = "records_unmatched", [OUTCOME_UNDECIDED] = "records_undecided",
    [OUTCOME_FILTERED] = "records_filtered",
};

/* The other tallies only serve to word the notes. */
static const char *const tally_keys[TALLY_COUNT] = {
    [TALLY_BYTES_READ] = "bytes_read",          [TALLY_UNDATED] = "undated_records",
    [TALLY_NOT_WRAPPED] = "lines_not_wrapped",  [TALLY_WITHHELD] = "withheld_records",
    [TALLY_NOT_NUMBERS] = "values_not_numbers", [TALLY_UNSETTLED_SQL] = "unsettled_statements",
    [TALLY_NULS_SKIPPED] = "nul_bytes_skipped",
};

static void put_rules(struct json_writer *json, const GArray *rules)
{
    json_open_array(json, "rules");
    for (size_t i = 0; i < rules->len; i++) {
        const struct rule_report *rule = &g_array_index(rules, struct rule_report, i);
        json_open_object(json, NULL);
        json_put_text(json, "name", bytes_of(rule->name));
        json_put_count(json, "records", rule->records);
        json_put_count(json, "copies", rule->copies);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_outputs(struct json_writer *json, const GArray *outputs)
{
    json_open_array(json, "outputs");
    for (size_t i = 0; i < outputs->len; i++) {
        const struct output_report *output = &g_array_index(outputs, struct output_report, i);
        json_open_object(json, NULL);
        json_put_text(json, "path", bytes_of(output->path));
        json_put_count(json, "records", output->records);
        json_put_count(json, "bytes", output->bytes);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_notes(struct json_writer *json, const char *key, const GArray *notes,
                      enum note_kind kind)
{
    json_open_array(json, key);
    for (size_t i = 0; i < notes->len; i++) {
        const struct note *note = &g_array_index(notes, struct note, i);
        if (note->kind == kind)
            json_put_text(json, NULL, bytes_of(note->text));
    }
    json_close_array(json);
}

GString *report_json(const struct report *report, const struct job *job)
{
    GString *text = g_string_new(NULL);
    struct json_writer *json = json_writer_new(true);
    json_begin(json, text);
    json_put_count(json, "version", REPORT_VERSION);
    json_put_bool(json, "complete", !report_has_problems(report));
    json_put_bool(json, "dry_run", job->output.dry_run);
    json_put_count(json, "records_read", report_records_read(report));
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        json_put_count(json, outcome_keys[outcome], report->outcomes[outcome]);
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
        if (tally_keys[tally])
            json_put_count(json, tally_keys[tally], report->tallies[tally]);
    }
    json_open_object(json, "left_out");
    for (enum left_out_reason reason = 0; reason < LEFT_OUT_REASON_COUNT; reason++)
        json_put_count(json, left_out_reason_key(reason), report->left_out[reason]);
    json_close_object(json);
    put_rules(json, report->rules);
    put_outputs(json, report->outputs);
    json_put_count(json, "other_files", report->other_files);
    put_notes(json, "problems", report->notes, NOTE_PROBLEM);
    put_notes(json, "warnings", report->notes, NOTE_WARNING);
    put_notes(json, "hints", report->notes, NOTE_HINT);
    json_end(json);
    json_writer_free(json);
    return text;
}
