#include "core/scan/dispatcher.h"

#include "core/scan/destinations.h"
#include "core/scan/value_memo.h"
#include "rules/expr/columns.h"

/* What is kept for each rule, and for `unmatched`. */
struct route {
    const struct rule *rule;
    const struct template *to;
    unsigned fields; /* of all its templates */
    bool is_fixed;   /* its path is the same for every record */
    bool is_verbatim;
    struct destination *fixed;
    size_t sole_group;              /* the only group that its path depends on, or SIZE_MAX */
    const struct field *sole_field; /* or the only field, or NULL */
    struct value_memo memo;
    GString *key, *value;
    GString *row;     /* if the rule has columns */
    size_t key_group; /* the group that is its whole key, unrendered, or SIZE_MAX */
};

struct dispatcher {
    const struct ruleset *rules;
    struct block_times *times;
    struct route *routes; /* by rule, then the one for `unmatched` */
    struct destinations *destinations;
    struct renderer *renderer;
    struct template_values values;
    GString *path;
    struct delivery *deliveries;
    size_t room;
    uint64_t undated;
};

/* The groups of such a rule may be decoded text, which a key cannot take as it is. */
static bool reads_json(const struct rule *rule)
{
    for (size_t i = 0; i < rule->test_count; i++)
        if (rule->tests[i].kind == TEST_JSON)
            return true;
    return false;
}

static struct route route_new(const struct rule *rule, const struct template *to)
{
    struct route route = { .rule = rule, .to = to, .fields = to ? template_uses(to) : 0 };
    route.is_fixed = !(route.fields & ~STEADY_FIELDS);
    route.is_verbatim = !rule || !(rule->format || rule->max_size || rule->key || rule->value ||
                                   rule->columns || rule_reduces(rule));
    route.sole_group = to ? template_sole_group(to) : SIZE_MAX;
    route.sole_field = to ? template_sole_field(to) : NULL;
    route.key_group =
        rule && rule->key && !rule->value && template_is_group(rule->key) && !reads_json(rule)
            ? template_sole_group(rule->key)
            : SIZE_MAX;
    if (rule && rule->key) {
        route.key = g_string_new(NULL);
        route.fields |= template_uses(rule->key);
    }
    if (rule && rule->value) {
        route.value = g_string_new(NULL);
        route.fields |= template_uses(rule->value);
    }
    if (rule && rule->columns)
        route.row = g_string_new(NULL);
    return route;
}

struct dispatcher *dispatcher_new(const struct job *job, struct block_times *times,
                                  struct fields *fields)
{
    const struct ruleset *rules = job->rules;
    struct dispatcher *dispatcher = g_new(struct dispatcher, 1);
    *dispatcher = (struct dispatcher){ .rules = rules,
                                       .times = times,
                                       .routes = g_new(struct route, rules->rule_count + 1),
                                       .destinations = destinations_new(),
                                       .renderer = renderer_new(),
                                       .values = { .fields = fields, .now = job->now },
                                       .path = g_string_new(NULL) };
    for (size_t i = 0; i < rules->rule_count; i++)
        dispatcher->routes[i] = route_new(&rules->rules[i], rules->rules[i].to);
    dispatcher->routes[rules->rule_count] = route_new(NULL, rules->unmatched);
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    for (size_t i = 0; i < dispatcher->rules->rule_count; i++) {
        value_memo_destroy(&dispatcher->routes[i].memo);
        if (dispatcher->routes[i].key)
            g_string_free(dispatcher->routes[i].key, TRUE);
        if (dispatcher->routes[i].value)
            g_string_free(dispatcher->routes[i].value, TRUE);
        if (dispatcher->routes[i].row)
            g_string_free(dispatcher->routes[i].row, TRUE);
    }
    g_free(dispatcher->routes);
    destinations_free(dispatcher->destinations);
    renderer_free(dispatcher->renderer);
    g_string_free(dispatcher->path, TRUE);
    g_free(dispatcher->deliveries);
    g_free(dispatcher);
}

/* Hadoop's HashPartitioner for a Text key. */
static unsigned hadoop_partition(struct bytes key, unsigned partitions)
{
    uint32_t hash = 1;
    for (size_t i = 0; i < key.len; i++)
        hash = 31 * hash + (uint32_t)(int32_t)(int8_t)key.data[i];
    return (hash & INT32_MAX) % partitions;
}

static inline struct bytes render(struct dispatcher *dispatcher, const struct template *template,
                                  GString *out)
{
    buffer_clear(out);
    template_render(template, &dispatcher->values, dispatcher->renderer, out);
    return bytes_in(out);
}

static inline struct bytes render_part(struct dispatcher *dispatcher, const struct rule *rule,
                                       const struct template *template, GString *out)
{
    buffer_clear(out);
    /* A lone field without a key is a message, which keeps the lines of its trace. */
    bool is_cell = rule->format == 0 &&
                   (rule->key || rule->reducer != NO_REDUCER || !template_has_one_piece(template));
    (is_cell ? template_render_cell : template_render)(template, &dispatcher->values,
                                                       dispatcher->renderer, out);
    return bytes_in(out);
}

static void render_pair(struct dispatcher *dispatcher, const struct route *route,
                        struct delivery *delivery)
{
    const struct rule *rule = route->rule;
    struct template_values *values = &dispatcher->values;
    if (route->key)
        values->key = delivery->key = render_part(dispatcher, rule, rule->key, route->key);
    if (route->value)
        delivery->value = render_part(dispatcher, rule, rule->value, route->value);
    if (!rule->key) /* then `unique` tells records apart by their values */
        values->key = rule->value ? delivery->value : values->record;
    values->part = rule->partitions > 1 ? hadoop_partition(values->key, rule->partitions) : 0;
}

static void render_delivery(struct dispatcher *dispatcher, struct route *route,
                            const struct routed *routed, struct delivery *delivery)
{
    static const struct input_names nameless = { "", "", "" };
    const struct rule *rule = route->rule;
    struct template_values *values = &dispatcher->values;
    values->record = routed->text;
    values->groups = delivery->groups;
    fields_set_groups(values->fields, delivery->groups);
    const struct input *input = routed->is_tail ? routed->head_input : routed->input;
    values->input = input ? &input->names : &nameless;
    values->rule = rule ? rule->name : NULL;
    if (route->fields & USES_TIME) {
        values->time = block_times_at(dispatcher->times, routed->first);
        dispatcher->undated += !values->time.known;
    }
    if (rule && (rule->key || rule->value || route->fields & USES_PART))
        render_pair(dispatcher, route, delivery);
    if (!delivery->destination)
        delivery->destination =
            destinations_find(dispatcher->destinations,
                              render(dispatcher, route->to, dispatcher->path), route->to, rule);
    if (route->is_fixed)
        route->fixed = delivery->destination;
}

/* Returns the free place after the record's deliveries. keep_if_new then counts it in. */
static inline struct delivery *next_delivery(struct dispatcher *dispatcher,
                                             const struct routed *routed)
{
    if (G_UNLIKELY(routed->delivery_count == dispatcher->room)) {
        dispatcher->room = 2 * dispatcher->room + 4;
        dispatcher->deliveries = g_renew(struct delivery, dispatcher->deliveries, dispatcher->room);
    }
    return &dispatcher->deliveries[routed->delivery_count];
}

/* Unlike tables may share standard output, and each needs the record. */
static bool feeds_other_table(const struct rule *rule, const struct rule *other)
{
    return !columns_equal(rule ? rule->columns : NULL, other ? other->columns : NULL);
}

static inline void keep_if_new(struct dispatcher *dispatcher, struct routed *routed)
{
    const struct delivery *all = dispatcher->deliveries, *last = all + routed->delivery_count;
    routed->deliveries = all;
    for (const struct delivery *earlier = all; earlier < last; earlier++)
        if (earlier->destination->path_id == last->destination->path_id &&
            !feeds_other_table(earlier->destination->rule, last->destination->rule))
            return;
    routed->delivery_count++;
}

static inline struct destination **memo_place(struct dispatcher *dispatcher, struct route *route,
                                              const struct bytes *groups)
{
    if (groups && route->sole_group != SIZE_MAX)
        return value_memo_place(&route->memo, groups[route->sole_group]);
    if (!route->sole_field)
        return NULL;
    fields_set_groups(dispatcher->values.fields, groups);
    return value_memo_place(&route->memo, field_text(route->sole_field, dispatcher->values.fields));
}

static inline void deliver_by_route(struct dispatcher *dispatcher, struct route *route,
                                    struct routed *routed, const struct bytes *groups)
{
    if (!route->to)
        return;
    struct delivery *delivery = next_delivery(dispatcher, routed);
    struct destination **memo = memo_place(dispatcher, route, groups);
    *delivery = (struct delivery){ .destination = memo ? *memo : route->fixed,
                                   .is_verbatim = route->is_verbatim,
                                   .groups = groups };
    if (delivery->destination && groups && route->key_group != SIZE_MAX &&
        groups[route->key_group].data) {
        delivery->key = groups[route->key_group];
    } else if (!delivery->destination || route->key || route->value) {
        render_delivery(dispatcher, route, routed, delivery);
        if (memo)
            *memo = delivery->destination;
    }
    if (route->row) {
        fields_set_groups(dispatcher->values.fields, groups);
        delivery->value = columns_read(route->rule->columns, dispatcher->values.fields,
                                       dispatcher->path, route->row);
    }
    keep_if_new(dispatcher, routed);
}

void dispatcher_deliver(struct dispatcher *dispatcher, struct routed *routed)
{
    const struct verdict *verdict = &routed->verdict;
    routed->delivery_count = 0;
    for (size_t i = 0; i < verdict->hit_count; i++)
        deliver_by_route(dispatcher, &dispatcher->routes[verdict->hits[i].rule->index], routed,
                         verdict->hits[i].groups);
    if (verdict->outcome == OUTCOME_UNMATCHED)
        deliver_by_route(dispatcher, &dispatcher->routes[dispatcher->rules->rule_count], routed,
                         NULL);
    if (verdict->outcome == OUTCOME_UNDECIDED && routed->raw.len)
        dispatcher_add_copy(dispatcher, routed,
                            dispatcher_destination_at(dispatcher, NULL, UNDECIDED_FILE),
                            DELIVERY_TAKEN);
}

void dispatcher_add_copy(struct dispatcher *dispatcher, struct routed *routed,
                         struct destination *destination, enum delivery_cause cause)
{
    *next_delivery(dispatcher, routed) =
        (struct delivery){ .destination = destination, .cause = cause };
    keep_if_new(dispatcher, routed);
}

/* Rendering the same record again leaves the same bytes in the route's buffers. */
struct destination *dispatcher_destination(struct dispatcher *dispatcher,
                                           const struct routed *routed, const struct hit *hit)
{
    uint64_t undated = dispatcher->undated;
    struct delivery delivery = { .groups = hit->groups };
    render_delivery(dispatcher, &dispatcher->routes[hit->rule->index], routed, &delivery);
    dispatcher->undated = undated;
    return delivery.destination;
}

struct destination *dispatcher_destination_at(struct dispatcher *dispatcher,
                                              const struct rule *rule, const char *path)
{
    return destinations_find(dispatcher->destinations, bytes_of(path), rule ? rule->to : NULL,
                             rule);
}

size_t dispatcher_path_count(const struct dispatcher *dispatcher)
{
    return destinations_path_count(dispatcher->destinations);
}

uint64_t dispatcher_take_undated(struct dispatcher *dispatcher)
{
    uint64_t undated = dispatcher->undated;
    dispatcher->undated = 0;
    return undated;
}
