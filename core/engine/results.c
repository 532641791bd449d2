#include "core/engine/results.h"

#include "core/scan/destinations.h"
#include "core/scan/restyle.h"
#include "rules/base/error.h"

enum {
    LANE_SIZE = 256 << 10,
    WHOLE_VALUE_SHARE = 8, /* of the memory: a whole value is copied several times on its way out */
};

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

static bool gather_piece(struct results *results, const struct reduced *piece, GError **error)
{
    const struct job *job = results->job;
    size_t share = job->limits.memory / WHOLE_VALUE_SHARE,
           limit = MIN(share, job->limits.max_record);
    if (piece->is_first_piece)
        buffer_clear(results->value);
    if (results->value->len + piece->value.len > limit)
        return fail(error, ERROR_FAILED,
                    "rule %s: a joined value is longer than %zu bytes; write it as text or jsonl "
                    "without max-size, or raise %s",
                    piece->group->rule->name, limit,
                    share < job->limits.max_record ? "--memory to 8 times its length"
                                                   : "--max-record");
    g_string_append_len(results->value, piece->value.data, (gssize)piece->value.len);
    return true;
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
    if (in_pieces && format_of(rule)->takes_pieces && !results->lane.outlet->framed) {
        record.began_earlier = !result->is_first_piece;
        record.goes_on = !result->is_last_piece;
    } else if (in_pieces) {
        if (!gather_piece(results, result, error))
            return false;
        if (!result->is_last_piece)
            return true;
        record.value = bytes_in(results->value);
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
