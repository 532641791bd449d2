#include "core/preview/detail.h"

#include "core/preview/ids.h"
#include "core/preview/row_maker.h"
#include "core/preview/task/arena.h"

enum {
    MAX_TEXT = 1 << 20,
    MAX_PARSED = 16 << 20,
    MAX_VALUE_LENGTH = 64 << 10,
    SHORT_VALUE_LENGTH = 512
};

struct order {
    struct subject subject;
    log_position position;
};

void *detail_order(struct subject subject, log_position position)
{
    struct order *order = request_new(sizeof *order, subject, NULL);
    order->position = position;
    return order;
}

static void detail_clear(void *object)
{
    struct detail *detail = object;
    row_clear(&detail->row);
    g_strfreev(detail->ids);
    ruleset_unref(detail->rules);
}

static struct trial try_rule(const struct visit *visit, const struct rule *rule,
                             const struct row *row)
{
    if (!rule->enabled)
        return (struct trial){ TRIAL_DISABLED, NULL };
    for (size_t i = 0; i < row->hit_count; i++)
        if (row->hits[i].rule == rule && !row->hits[i].shadowed)
            return (struct trial){ TRIAL_TOOK, NULL };
    const struct pattern_test *obstacle = NULL;
    enum match_result result = scanner_try(visit->scanner, &visit->routed, rule, &obstacle);
    if (result == MATCH_YES)
        return (struct trial){ TRIAL_SHADOWED, NULL };
    return (struct trial){ result == MATCH_NO ? TRIAL_STOPPED : TRIAL_GAVE_UP, obstacle };
}

static void add_trials(struct detail *detail, const struct visit *visit, struct task_run *task_run)
{
    const struct ruleset *rules = detail->rules;
    detail->trials = arena_array(detail->row.memory, rules->rule_count, sizeof *detail->trials);
    for (size_t i = 0; i < rules->rule_count && !task_run_is_cancelled(task_run); i++)
        detail->trials[i] = try_rule(visit, &rules->rules[i], &detail->row);
}

static bool is_message(const struct listed_field *field)
{
    return field->value.source == FIELD_COMMON && bytes_equal(field->name, bytes_of("message"));
}

/* room is what the long values may still take together. */
static void add_field(struct detail *detail, const struct listed_field *field, size_t *room)
{
    struct arena *memory = detail->row.memory;
    bool is_container = field->value.json_type == JSON_CONTAINER;
    size_t most = is_container ? 0 : CLAMP(*room, SHORT_VALUE_LENGTH, MAX_VALUE_LENGTH);
    struct bytes value = arena_bytes(memory, field->value.text, most);
    *room -= MIN(*room, value.len);
    detail->fields[detail->field_count++] =
        (struct json_field){ arena_bytes(memory, field->name, field->name.len), value, is_container,
                             field->value.json_type };
}

/* The message comes first. The time is left out, because the row has it. */
static void add_fields(struct detail *detail, const struct visit *visit)
{
    struct fields *fields = scanner_fields(visit->scanner, &visit->routed);
    /* Parsing takes several times a record's size, so a huge one is read only as far as it is kept.
     */
    if (detail->row.length > MAX_PARSED)
        fields_load(fields, detail->row.text);
    size_t count, room = MAX_TEXT / 2;
    const struct listed_field *list = fields_list(fields, &count);
    detail->fields = arena_array(detail->row.memory, count, sizeof *detail->fields);
    for (size_t i = 0; i < count; i++)
        if (is_message(&list[i]))
            add_field(detail, &list[i], &room);
    for (size_t i = 0; i < count; i++) {
        bool is_time =
            list[i].value.source == FIELD_COMMON && bytes_equal(list[i].name, bytes_of("time"));
        if (!is_time && !is_message(&list[i]) && !list[i].is_alias)
            add_field(detail, &list[i], &room);
    }
}

static bool add_detail(void *context, const struct visit *visit, struct row *row)
{
    struct reader *reader = context;
    struct bytes text = row->length ? visit->routed.text : row->text;
    struct detail *detail = shared_new(sizeof *detail, detail_clear);
    detail->rules = ruleset_ref(reader->routing->rules);
    detail->row = *row;
    detail->ids = ids_in(text, detail->rules);
    add_trials(detail, visit, reader->task_run);
    if (row->length)
        add_fields(detail, visit);
    task_run_publish(reader->task_run, detail);
    return false;
}

void detail_work(struct task_run *task_run, void *request)
{
    const struct order *order = request;
    struct row_maker maker = { .most_text = MAX_TEXT,
                               .take = add_detail,
                               .context = &maker.reader };
    reader_init(&maker.reader, task_run, &order->subject, ROUTING_WHOLE);
    record_filter_init(&maker.record_filter, (struct filter){ .kind = FILTER_ALL },
                       (struct search){ 0 });
    row_maker_walk(&maker, reader_record_at(&maker.reader, order->position), LOG_END);
    record_filter_destroy(&maker.record_filter);
    reader_destroy(&maker.reader);
}
