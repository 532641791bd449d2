#include "core/preview/explain.h"

#include "core/preview/ids.h"
#include "core/preview/row_maker.h"
#include "core/preview/task/arena.h"

enum { MOST_TEXT = 1 << 20, LONGEST_FIELD = 4096 };

struct order {
    struct subject subject;
    log_position position;
};

void *explanation_order(struct subject subject, log_position position)
{
    struct order *order = request_new(sizeof *order, subject, NULL);
    order->position = position;
    return order;
}

static void explanation_clear(void *object)
{
    struct explanation *explanation = object;
    row_clear(&explanation->row);
    g_strfreev(explanation->ids);
    ruleset_unref(explanation->rules);
}

static struct trial try_rule(struct router *router, const struct rule *rule, const struct row *row,
                             struct bytes text)
{
    if (!rule->enabled)
        return (struct trial){ TRIAL_DISABLED, NULL };
    for (size_t i = 0; i < row->hit_count; i++)
        if (row->hits[i].rule == rule && !row->hits[i].shadowed)
            return (struct trial){ TRIAL_TOOK, NULL };
    const struct condition *obstacle = NULL;
    enum match_result result = router_try(router, rule, text, &obstacle);
    if (result == MATCH_YES)
        return (struct trial){ TRIAL_SHADOWED, NULL };
    return (struct trial){ result == MATCH_NO ? TRIAL_STOPPED : TRIAL_GAVE_UP, obstacle };
}

static void add_trials(struct explanation *explanation, struct bytes text, struct errand *errand)
{
    const struct ruleset *rules = explanation->rules;
    struct router *router = router_new(rules, false);
    explanation->trials =
        arena_array(explanation->row.memory, rules->rule_count, sizeof *explanation->trials);
    for (size_t i = 0; i < rules->rule_count && !errand_is_cancelled(errand); i++)
        explanation->trials[i] = try_rule(router, &rules->rules[i], &explanation->row, text);
    router_free(router);
}

static void add_fields(struct explanation *explanation, struct bytes text)
{
    struct arena *memory = explanation->row.memory;
    struct json_fields *json = json_fields_new();
    json_fields_aim(json, text);
    explanation->field_count = json_fields_count(json);
    explanation->fields = arena_array(memory, explanation->field_count, sizeof(struct json_field));
    for (size_t i = 0; i < explanation->field_count; i++) {
        struct json_field field = json_fields_at(json, i);
        explanation->fields[i] = (struct json_field){
            arena_bytes(memory, field.path, LONGEST_FIELD),
            arena_bytes(memory, field.value, LONGEST_FIELD),
            field.is_container,
        };
    }
    json_fields_free(json);
}

static bool explain(void *context, const struct visit *visit, struct row *row)
{
    struct reader *reader = context;
    struct bytes text = row->length ? visit->routed.text : row->text;
    struct explanation *explanation = shared_new(sizeof *explanation, explanation_clear);
    explanation->rules = ruleset_ref(reader->routing->rules);
    explanation->row = *row;
    explanation->ids = ids_in(text, explanation->rules);
    add_trials(explanation, text, reader->errand);
    add_fields(explanation, text);
    errand_publish(reader->errand, explanation);
    return false;
}

void explanation_work(struct errand *errand, void *request)
{
    const struct order *order = request;
    struct row_maker maker = { .most_text = MOST_TEXT, .take = explain, .context = &maker.reader };
    reader_init(&maker.reader, errand, &order->subject, ROUTING_WHOLE);
    sieve_init(&maker.sieve, (struct filter){ .kind = FILTER_ALL }, (struct search){ 0 });
    row_maker_walk(&maker, reader_record_at(&maker.reader, order->position), LOG_END);
    sieve_destroy(&maker.sieve);
    reader_destroy(&maker.reader);
}
