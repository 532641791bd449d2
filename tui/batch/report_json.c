#include "tui/batch/report_json.h"

#include <yajl/yajl_gen.h>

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

static void put_text(yajl_gen json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    yajl_gen_string(json, (const unsigned char *)valid, strlen(valid));
}

static void put_count(yajl_gen json, const char *key, uint64_t count)
{
    put_text(json, key);
    yajl_gen_integer(json, (long long)count);
}

static void put_switch(yajl_gen json, const char *key, bool on)
{
    put_text(json, key);
    yajl_gen_bool(json, on);
}

static void put_rules(yajl_gen json, const GArray *rules)
{
    put_text(json, "rules");
    yajl_gen_array_open(json);
    for (size_t i = 0; i < rules->len; i++) {
        const struct rule_report *rule = &g_array_index(rules, struct rule_report, i);
        yajl_gen_map_open(json);
        put_text(json, "name");
        put_text(json, rule->name);
        put_count(json, "records", rule->records);
        put_count(json, "copies", rule->copies);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_outputs(yajl_gen json, const GArray *outputs)
{
    put_text(json, "outputs");
    yajl_gen_array_open(json);
    for (size_t i = 0; i < outputs->len; i++) {
        const struct output_report *output = &g_array_index(outputs, struct output_report, i);
        yajl_gen_map_open(json);
        put_text(json, "path");
        put_text(json, output->path);
        put_count(json, "records", output->records);
        put_count(json, "bytes", output->bytes);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_notes(yajl_gen json, const char *key, const GArray *notes, enum note_kind kind)
{
    put_text(json, key);
    yajl_gen_array_open(json);
    for (size_t i = 0; i < notes->len; i++) {
        const struct note *note = &g_array_index(notes, struct note, i);
        if (note->kind == kind)
            put_text(json, note->text);
    }
    yajl_gen_array_close(json);
}

static void append_to_text(void *text, const char *data, size_t len)
{
    g_string_append_len(text, data, (gssize)len);
}

GString *report_json(const struct report *report, const struct job *job)
{
    GString *text = g_string_new(NULL);
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    yajl_gen_config(json, yajl_gen_print_callback, append_to_text, text);

    yajl_gen_map_open(json);
    put_count(json, "version", REPORT_VERSION);
    put_switch(json, "complete", !report_has_problems(report));
    put_switch(json, "dry_run", job->output.dry_run);
    put_count(json, "records_read", report_records_read(report));
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        put_count(json, outcome_keys[outcome], report->outcomes[outcome]);
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
        if (tally_keys[tally])
            put_count(json, tally_keys[tally], report->tallies[tally]);
    }
    put_text(json, "left_out");
    yajl_gen_map_open(json);
    for (enum left_out_reason reason = 0; reason < LEFT_OUT_REASON_COUNT; reason++)
        put_count(json, left_out_reason_key(reason), report->left_out[reason]);
    yajl_gen_map_close(json);
    put_rules(json, report->rules);
    put_outputs(json, report->outputs);
    put_count(json, "other_files", report->other_files);
    put_notes(json, "problems", report->notes, NOTE_PROBLEM);
    put_notes(json, "warnings", report->notes, NOTE_WARNING);
    put_notes(json, "hints", report->notes, NOTE_HINT);
    yajl_gen_map_close(json);

    yajl_gen_free(json);
    return text;
}
