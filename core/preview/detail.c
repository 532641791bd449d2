#include "core/preview/detail.h"

#include "core/preview/ids.h"
#include "core/preview/row_maker.h"
#include "core/preview/task/arena.h"

enum { MAX_TEXT = 1 << 20, MAX_FIELD_LENGTH = 4096 };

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

static struct trial try_rule(struct router *router, const struct rule *rule, const struct row *row,
                             struct bytes text)
{
    if (!rule->enabled)
        return (struct trial){ TRIAL_DISABLED, NULL };
    for (size_t i = 0; i < row->hit_count; i++)
        if (row->hits[i].rule == rule && !row->hits[i].shadowed)
            return (struct trial){ TRIAL_TOOK, NULL };
    const struct pattern_test *obstacle = NULL;
    enum match_result result = router_try(router, rule, text, &obstacle);
    if (result == MATCH_YES)
        return (struct trial){ TRIAL_SHADOWED, NULL };
    return (struct trial){ result == MATCH_NO ? TRIAL_STOPPED : TRIAL_GAVE_UP, obstacle };
}

static void add_trials(struct detail *detail, struct bytes text, struct task_run *task_run)
{
    const struct ruleset *rules = detail->rules;
    struct router *router = router_new(rules, false);
    detail->trials = arena_array(detail->row.memory, rules->rule_count, sizeof *detail->trials);
    for (size_t i = 0; i < rules->rule_count && !task_run_is_cancelled(task_run); i++)
        detail->trials[i] = try_rule(router, &rules->rules[i], &detail->row, text);
    router_free(router);
}

static void add_fields(struct detail *detail, struct bytes text)
{
    struct arena *memory = detail->row.memory;
    struct json_fields *json = json_fields_new();
    json_fields_aim(json, text);
    detail->field_count = json_fields_count(json);
    detail->fields = arena_array(memory, detail->field_count, sizeof(struct json_field));
    for (size_t i = 0; i < detail->field_count; i++) {
        struct json_field field = json_fields_at(json, i);
        detail->fields[i] = (struct json_field){
            arena_bytes(memory, field.path, MAX_FIELD_LENGTH),
            arena_bytes(memory, field.value, MAX_FIELD_LENGTH),
            field.is_container,
        };
    }
    json_fields_free(json);
}

static bool add_detail(void *context, const struct visit *visit, struct row *row)
{
    struct reader *reader = context;
    struct bytes text = row->length ? visit->routed.text : row->text;
    struct detail *detail = shared_new(sizeof *detail, detail_clear);
    detail->rules = ruleset_ref(reader->routing->rules);
    detail->row = *row;
    detail->ids = ids_in(text, detail->rules);
    add_trials(detail, text, reader->task_run);
    add_fields(detail, text);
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
