#include "core/preview/count/table.h"

#include "core/aggregate/reduction.h"
#include "core/format/aligner.h"
#include "core/format/table.h"
#include "core/preview/count/capped_counts.h"
#include "core/preview/counts.h"
#include "core/preview/task/arena.h"

enum {
    FIRST_BYTES = 4 << 20,
    GROWTH = 16,
    MEMORY = 24 << 20,
    MAX_PATHS = 10000,
    MAX_LINES = 2000,
    MAX_TEXT_LENGTH = 1024,
    MAX_COLUMN_WIDTH = 80,
};

struct order {
    struct subject subject;
    size_t rule;
    bool whole_only;
};

struct result {
    struct reduced_table table;
    struct arena *memory;
};

struct reducing {
    const struct rule *rule;
    struct reduction *reduction;
    struct reduce_table *table;
    struct capped_counts paths;
    struct result *result;
    GString *value; /* the start of a result that comes in pieces, or the rows of a table */
    const struct reduce_group *open_table;
    size_t open_lines;
    GError *error;
};

void *table_order(struct subject subject, size_t rule, bool whole_only)
{
    struct order *order = request_new(sizeof *order, subject, NULL);
    order->rule = rule;
    order->whole_only = whole_only;
    return order;
}

static void result_clear(void *object)
{
    shared_unref(((struct result *)object)->memory);
}

static struct result *result_new(void)
{
    struct result *result = shared_new(sizeof *result, result_clear);
    result->memory = arena_new();
    result->table.lines = arena_array(result->memory, MAX_LINES, sizeof(struct table_line));
    return result;
}

/* Rules that reduce into the same files add to the same results. */
static bool adds_to(const struct rule *other, const struct rule *rule)
{
    return other == rule ||
           (other && rule_reduces(other) && columns_equal(other->columns, rule->columns) &&
            g_str_equal(template_source(other->to), template_source(rule->to)) &&
            !(template_uses(rule->to) & USES_RULE));
}

static bool add_record(void *context, const struct visit *visit)
{
    struct reducing *reducing = context;
    for (size_t i = 0; i < visit->routed.delivery_count && !reducing->error; i++) {
        const struct delivery *delivery = &visit->routed.deliveries[i];
        const struct destination *to = delivery->destination;
        if (!adds_to(to->rule, reducing->rule))
            continue;
        if (!capped_counts_add(&reducing->paths, bytes_of(to->path), 1, MAX_PATHS))
            continue;
        struct output_record record;
        scanner_output_record(visit->scanner, &visit->routed, delivery, &record);
        reduce_table_add(reducing->table, reduction_group(reducing->reduction, to->rule, to->path),
                         record.key, to->rule->columns ? record.text : record.value,
                         visit->position, &reducing->error);
    }
    return !reducing->error;
}

/* Lists the header and the rows that have been gathered, aligned as on a terminal. */
static void close_table(struct reducing *reducing)
{
    if (!reducing->open_table)
        return;
    struct reduced_table *table = &reducing->result->table;
    struct arena *memory = reducing->result->memory;
    struct aligner *aligner = aligner_new(reducing->open_table->rule->columns, MAX_COLUMN_WIDTH);
    char *path = arena_string(memory, reducing->open_table->path);
    for (struct bytes text = aligner_draw(aligner, bytes_in(reducing->value)); text.len;) {
        struct bytes line = bytes_first_line(text);
        table->lines[table->count++] =
            (struct table_line){ .path = path, .key = arena_bytes(memory, line, MAX_TEXT_LENGTH) };
        text = bytes_slice(text, line.len + 1, text.len);
    }
    aligner_free(aligner);
    buffer_clear(reducing->value);
    reducing->open_table = NULL;
    reducing->open_lines = 0;
}

static void take_row(struct reducing *reducing, const struct reduced *row)
{
    if (row->is_header)
        close_table(reducing);
    if (reducing->result->table.count + reducing->open_lines == MAX_LINES)
        return;
    reducing->open_table = row->group;
    reducing->open_lines++;
    if (row->is_header)
        return;
    g_autoptr(GString) shortened = g_string_new(NULL);
    struct bytes cells = row->value;
    for (struct cell cell; cells_next(&cells, &cell); cells_append(shortened, cell))
        cell.text.len = MIN(cell.text.len, MAX_TEXT_LENGTH);
    text_table_format.append_row(row->group->rule->columns, bytes_in(shortened), reducing->value);
}

static bool take_result(void *context, const struct reduced *piece, GError **error G_GNUC_UNUSED)
{
    struct reducing *reducing = context;
    struct reduced_table *table = &reducing->result->table;
    struct arena *memory = reducing->result->memory;
    table->total += piece->is_last_piece;
    if (reducing->rule->columns)
        take_row(reducing, piece);
    if (reducing->rule->columns || table->count == MAX_LINES)
        return true;
    if (piece->is_first_piece)
        buffer_clear(reducing->value);
    if (piece->value.data && reducing->value->len <= MAX_TEXT_LENGTH)
        bytes_append(reducing->value,
                     bytes_slice(piece->value, 0, MIN(piece->value.len, MAX_TEXT_LENGTH + 1)));
    if (piece->is_last_piece)
        table->lines[table->count++] = (struct table_line){
            .path = arena_string(memory, piece->group->path),
            .key = arena_bytes(memory, piece->key, MAX_TEXT_LENGTH),
            .value =
                arena_bytes(memory, piece->value.data ? bytes_in(reducing->value) : piece->value,
                            MAX_TEXT_LENGTH),
        };
    return true;
}

/* Returns false on failure, after posting the reason as a message. */
static bool reduce_until(struct reader *reader, const struct rule *rule, log_position until,
                         struct result *result)
{
    struct reducing reducing = { .rule = rule,
                                 .reduction = reduction_new(&reader->job, MEMORY, NULL),
                                 .result = result,
                                 .value = g_string_new(NULL) };
    reducing.table = reduction_table(reducing.reduction);
    bool ok = reader_walk(reader, LOG_START, until, add_record, &reducing) &&
              reduction_finish(reducing.reduction, take_result, &reducing, &reducing.error);
    close_table(&reducing);
    task_run_post_error(reader->task_run, &reducing.error);
    reduction_free(reducing.reduction);
    capped_counts_clear(&reducing.paths);
    g_string_free(reducing.value, true);
    return ok;
}

void table_work(struct task_run *task_run, void *request)
{
    const struct order *order = request;
    const struct log *log = order->subject.log;
    const struct ruleset *rules = order->subject.routing->rules;
    const struct rule *rule = order->rule < rules->rule_count ? &rules->rules[order->rule] : NULL;
    bool reduces = rule && rule_reduces(rule);
    struct reader reader;
    reader_init(&reader, task_run, &order->subject, ROUTING_WHOLE);
    reader.job.limits.threads = 1;
    reader.allows_runs = true;

    bool is_all = false;
    for (uint64_t bytes = FIRST_BYTES; !is_all; bytes *= GROWTH) {
        is_all = !reduces || order->whole_only || 2 * bytes >= log->size;
        struct result *result = result_new();
        log_position until = is_all ? LOG_END : log_position_after(log, bytes);
        if (reduces && !reduce_until(&reader, rule, until, result)) {
            shared_unref(result);
            break;
        }
        result->table.progress = log->loaded * (is_all ? 1 : (double)bytes / (double)log->size);
        result->table.complete = is_all && !log->loading;
        task_run_publish(task_run, result);
    }
    reader_destroy(&reader);
}
