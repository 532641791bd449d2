#include "core/output/results.h"

#include "core/routing/destinations.h"
#include "core/routing/restyle.h"
#include "rules/error.h"

enum { LANE_SIZE = 256 << 10 };

struct results {
    const struct job *job;
    struct sink *sink;
    const struct reduce_group *group;
    struct lane lane;
    GString *encoded;
    GString *value; /* the pieces so far, where the format needs it whole */
};

static bool send(struct results *results, GError **error)
{
    results->lane.data = bytes_in(results->encoded);
    bool sent = !results->lane.outlet || sink_write(results->sink, results->lane, error);
    buffer_clear(results->encoded);
    results->lane.records = 0;
    return sent;
}

static bool change_group(struct results *results, const struct reduce_group *group, GError **error)
{
    results->group = group;
    return send(results, error) &&
           (results->lane.outlet = sink_outlet(results->sink, group->path, group->rule,
                                               template_compresses(group->rule->to), error));
}

static bool take(void *context, const struct reduced *result, GError **error)
{
    struct results *results = context;
    if (result->group != results->group && !change_group(results, result->group, error))
        return false;
    const struct rule *rule = result->group->rule;
    struct output_record record = { .key = result->value.data ? result->key : (struct bytes){ 0 },
                                    .value = result->value.data ? result->value : result->key,
                                    .line_end =
                                        restyled_line_end(results->job->rules, bytes_of("\n")),
                                    .rule = rule };
    bool in_pieces = !result->is_first_piece || !result->is_last_piece;
    if (in_pieces && rule->format == 0 && !results->lane.outlet->framed) {
        /* Text can be written piece by piece, however long it grows. */
        if (!result->is_first_piece)
            record.key = (struct bytes){ 0 };
        if (!result->is_last_piece)
            record.line_end.len = 0;
    } else if (in_pieces) {
        if (result->is_first_piece)
            buffer_clear(results->value);
        bytes_append(results->value, record.value);
        record.value = bytes_in(results->value);
        if (record.value.len > results->job->max_record)
            return fail(error, ERROR_FAILED,
                        "rule %s: a joined value is longer than %zu bytes; write it as text "
                        "without max-size, or raise --max-record",
                        rule->name, results->job->max_record);
        if (!result->is_last_piece)
            return true;
    }
    record.text = record.value;
    outlet_encode(results->lane.outlet, &record, results->encoded);
    results->lane.records += result->is_last_piece;
    return results->encoded->len < LANE_SIZE || send(results, error);
}

bool results_write(const struct job *job, struct reduction *reduction, struct sink *sink,
                   GError **error)
{
    g_autoptr(GString) encoded = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    struct results results = { .job = job, .sink = sink, .encoded = encoded, .value = value };
    return reduction_finish(reduction, take, &results, error) && send(&results, error);
}
