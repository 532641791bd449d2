#include "core/preview/routing.h"

enum { MAX_BARE_LINE_LENGTH = 1 << 20 };

static void routing_clear(void *object)
{
    struct routing *routing = object;
    plan_free(routing->plan);
    ruleset_unref(routing->rules);
}

/* Copies field by field, because other threads change the reference count meanwhile. */
static struct ruleset cut_down(const struct ruleset *rules, enum routing_depth depth)
{
    struct ruleset cut = { .masks = rules->masks, .mask_count = rules->mask_count };
    if (depth == ROUTING_LINES)
        return cut;
    cut.record_start = rules->record_start;
    cut.multiline = rules->multiline;
    cut.keeps_traces = rules->keeps_traces;
    cut.time = rules->time;
    cut.layouts = rules->layouts;
    if (depth == ROUTING_RECORDS)
        return cut;
    cut.filters = rules->filters;
    cut.filter_count = rules->filter_count;
    cut.names_fields = rules->names_fields;
    cut.rules = rules->rules;
    cut.rule_count = rules->rule_count;
    cut.unmatched = rules->unmatched;
    cut.newline = rules->newline;
    cut.strips_colours = rules->strips_colours;
    return cut;
}

struct routing *routing_new(const struct job *job, const struct ruleset *rules,
                            enum routing_depth depth)
{
    struct routing *routing = shared_new(sizeof *routing, routing_clear);
    routing->rules = ruleset_ref(rules);
    routing->depth = depth;
    routing->in_effect = cut_down(rules, depth);
    routing->job = *job;
    routing->job.rules = &routing->in_effect;
    routing->job.inputs = NULL;
    routing->job.progress = NULL;
    routing->job.merge = false;
    /* Bare lines must come at once, but a time of day is dated by reading to the end. */
    routing->job.shows_times = depth != ROUTING_LINES;
    if (depth == ROUTING_LINES) {
        routing->job.since = routing->job.until = (struct timestamp){ 0 };
        routing->job.limits.max_record = MIN(job->limits.max_record, MAX_BARE_LINE_LENGTH);
    }
    routing->plan = plan_new(&routing->job, true);
    return routing;
}
