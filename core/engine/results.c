#include "core/engine/results.h"

#include "core/format/aligner.h"
#include "core/format/table.h"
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
    struct aligner *aligner; /* if the group is a table on a terminal */
    GString *encoded;
    GString *value; /* the pieces so far, where the format needs it whole */
};

static bool send(struct results *results, GError **error)
{
    results->lane.data = bytes_in(results->encoded);
    if (results->aligner)
        results->lane.data = aligner_draw(results->aligner, results->lane.data);
    bool sent = !results->lane.outlet || sink_write(results->sink, results->lane, error);
    buffer_clear(results->encoded);
    results->lane.records = 0;
    return sent;
}

static bool change_group(struct results *results, const struct reduce_group *group, GError **error)
{
    results->group = group;
    if (!send(results, error))
        return false;
    bool follows_table = results->aligner;
    aligner_free(results->aligner);
    results->aligner = aligner_for(results->job, group->rule, group->path);
    results->lane.outlet = sink_outlet(results->sink, group->path, group->rule,
                                       template_compresses(group->rule->to), error);
    struct lane gap = { results->lane.outlet, bytes_of("\n"), 0 };
    return gap.outlet &&
           (!follows_table || !results->aligner || sink_write(results->sink, gap, error));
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
    if (result->is_header) {
        if (prints_own_header(rule, result->group->path) && !results->aligner)
            table_encode_header(rule, results->encoded);
        return true;
    }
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
    bool written = reduction_finish(reduction, take, &results, error) && send(&results, error);
    aligner_free(results.aligner);
    return written;
}
