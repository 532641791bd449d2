#include "core/preview/count/ledger.h"

#include "core/preview/count/census.h"
#include "core/preview/slots.h"
#include "core/preview/task/arena.h"

enum {
    MOST_FILES = 20000, /* for all rules together; past it, each rule still lists FEW_FILES */
    FEW_FILES = 20,
    MOST_VALUES = 5000,
    MOST_GROUPS = 16,
    LISTED_VALUES = 12,
    LONGEST_VALUE = 120,
};

struct rule_sums {
    uint64_t taken, copies, shadowed;
    struct census shadowers; /* keyed by the bytes of a rule's index */
    struct census files;
};

struct group_sums {
    size_t slot;
    struct census values;
};

struct ledger {
    const struct ruleset *rules;
    size_t draft_rule;
    uint64_t outcomes[OUTCOME_COUNT];
    struct rule_sums *by_rule;
    size_t file_count;
    bool parts_traces;
    struct group_sums groups[MOST_GROUPS];
    size_t group_count;
    struct timeline *timeline;
};

static void choose_groups(struct ledger *ledger, const struct rule *rule)
{
    for (size_t slot = 0; slot < rule->group_count && ledger->group_count < MOST_GROUPS; slot++)
        if (!slot_is_whole_match(rule, slot))
            ledger->groups[ledger->group_count++].slot = slot;
    ledger->group_count = MAX(ledger->group_count, 1);
}

struct ledger *ledger_new(const struct ruleset *rules, size_t draft_rule)
{
    struct ledger *ledger = g_new0(struct ledger, 1);
    ledger->rules = rules;
    ledger->draft_rule = draft_rule;
    ledger->by_rule = g_new0(struct rule_sums, rules->rule_count);
    ledger->timeline = timeline_new();
    if (draft_rule < rules->rule_count)
        choose_groups(ledger, &rules->rules[draft_rule]);
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->rules->rule_count; i++) {
        census_clear(&ledger->by_rule[i].shadowers);
        census_clear(&ledger->by_rule[i].files);
    }
    for (size_t i = 0; i < ledger->group_count; i++)
        census_clear(&ledger->groups[i].values);
    timeline_free(ledger->timeline);
    g_free(ledger->by_rule);
    g_free(ledger);
}

static void enter_groups(struct ledger *ledger, const struct hit *hit)
{
    for (size_t i = 0; hit->rule->index == ledger->draft_rule && i < ledger->group_count; i++) {
        struct bytes value = hit->groups[ledger->groups[i].slot];
        value.len = MIN(value.len, LONGEST_VALUE + 1);
        if (value.data)
            census_add(&ledger->groups[i].values, value, 1, MOST_VALUES);
    }
}

static void enter_hits(struct ledger *ledger, const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->hit_count; i++) {
        ledger->by_rule[verdict->hits[i].rule->index].taken++;
        enter_groups(ledger, &verdict->hits[i]);
    }
    for (size_t i = 0; i < verdict->shadowed_count; i++) {
        struct rule_sums *sums = &ledger->by_rule[verdict->shadowed[i].rule->index];
        const size_t *taker = &verdict->hits[verdict->hit_count - 1].rule->index;
        sums->shadowed++;
        census_add(&sums->shadowers, (struct bytes){ (const char *)taker, sizeof *taker }, 1,
                   SIZE_MAX);
        enter_groups(ledger, &verdict->shadowed[i]);
    }
}

static void enter_deliveries(struct ledger *ledger, const struct routed *routed)
{
    for (size_t i = 0; i < routed->delivery_count; i++) {
        const struct delivery *delivery = &routed->deliveries[i];
        if (!delivery->destination->rule)
            continue;
        struct rule_sums *sums = &ledger->by_rule[delivery->destination->rule->index];
        sums->copies += delivery->cause != DELIVERY_TAKEN;
        census_add(&sums->files, bytes_of(delivery->destination->path), 1, SIZE_MAX);
    }
}

/* If a run's first and last times fall in one cell of the timeline, adds it whole, to avoid dating
 * every record. */
static void enter_times(struct ledger *ledger, struct scanner *scanner, const struct routed *routed,
                        log_position position)
{
    size_t rule = routed->verdict.hit_count ? routed->verdict.hits[0].rule->index : NO_TAKER;
    size_t first = routed->first, last = first + routed->count - 1;
    struct timestamp time = scanner_time(scanner, first);
    struct timestamp last_time = last > first ? scanner_time(scanner, last) : time;
    if (!last_time.known || timeline_blurs(ledger->timeline, time, last_time)) {
        timeline_add(ledger->timeline, time, rule, routed->count, position);
        return;
    }
    size_t start = scanner_record_offset(scanner, first);
    for (size_t i = first; i <= last; i++)
        timeline_add(ledger->timeline, scanner_time(scanner, i), rule, 1,
                     position + scanner_record_offset(scanner, i) - start);
}

void ledger_enter(struct ledger *ledger, struct scanner *scanner, const struct routed *routed,
                  log_position position)
{
    ledger->outcomes[routed->verdict.outcome] += routed->count;
    enter_hits(ledger, &routed->verdict);
    enter_deliveries(ledger, routed);
    ledger->parts_traces = ledger->parts_traces || scanner_parts_trace(scanner, routed);
    if (routed->verdict.outcome != OUTCOME_FILTERED)
        enter_times(ledger, scanner, routed, position);
}

static void absorb_files(struct ledger *ledger, struct census *whole, struct census *part)
{
    size_t before = census_size(whole), room = MOST_FILES - MIN(ledger->file_count, MOST_FILES);
    census_absorb(whole, part, MAX(before + room, FEW_FILES));
    ledger->file_count += census_size(whole) - before;
}

void ledger_absorb(struct ledger *whole, struct ledger *part)
{
    for (size_t i = 0; i < OUTCOME_COUNT; i++) {
        whole->outcomes[i] += part->outcomes[i];
        part->outcomes[i] = 0;
    }
    for (size_t i = 0; i < whole->rules->rule_count; i++) {
        struct rule_sums *sums = &whole->by_rule[i], *more = &part->by_rule[i];
        sums->taken += more->taken;
        sums->copies += more->copies;
        sums->shadowed += more->shadowed;
        census_absorb(&sums->shadowers, &more->shadowers, SIZE_MAX);
        absorb_files(whole, &sums->files, &more->files);
        *more = (struct rule_sums){ 0 };
    }
    for (size_t i = 0; i < whole->group_count; i++)
        census_absorb(&whole->groups[i].values, &part->groups[i].values, MOST_VALUES);
    whole->parts_traces |= part->parts_traces;
    timeline_absorb(whole->timeline, part->timeline);
}

static const struct rule *chief_shadower(const struct ledger *ledger, const struct rule_sums *sums)
{
    g_autoptr(GPtrArray) list = census_list(&sums->shadowers, BY_COUNT);
    if (list->len == 0)
        return NULL;
    size_t index;
    memcpy(&index, ((struct census_entry *)list->pdata[0])->key.data, sizeof index);
    return &ledger->rules->rules[index];
}

static struct rule_count report_rule(const struct ledger *ledger, const struct rule_sums *sums,
                                     struct arena *memory)
{
    g_autoptr(GPtrArray) list = census_list(&sums->files, BY_KEY);
    struct file_count *files = arena_array(memory, list->len, sizeof *files);
    for (size_t i = 0; i < list->len; i++) {
        const struct census_entry *entry = list->pdata[i];
        files[i] = (struct file_count){ arena_string(memory, entry->key.data), entry->count };
    }
    return (struct rule_count){ .taken = sums->taken,
                                .copies = sums->copies,
                                .shadowed = sums->shadowed,
                                .shadowed_by = chief_shadower(ledger, sums),
                                .files = files,
                                .file_count = list->len,
                                .has_more_files = sums->files.has_more };
}

static struct group_values report_group(const struct group_sums *sums, struct arena *memory)
{
    g_autoptr(GPtrArray) list = census_list(&sums->values, BY_COUNT);
    size_t count = MIN(list->len, LISTED_VALUES);
    struct value_count *values = arena_array(memory, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const struct census_entry *entry = list->pdata[i];
        values[i] =
            (struct value_count){ arena_bytes(memory, entry->key, LONGEST_VALUE), entry->count };
    }
    return (struct group_values){ sums->slot, values, count, list->len, sums->values.has_more };
}

void ledger_report(const struct ledger *ledger, struct counts *counts, struct arena *memory)
{
    for (size_t i = 0; i < OUTCOME_COUNT; i++) {
        counts->outcomes[i] = ledger->outcomes[i];
        counts->records += ledger->outcomes[i];
    }
    counts->by_rule = arena_array(memory, ledger->rules->rule_count, sizeof *counts->by_rule);
    for (size_t i = 0; i < ledger->rules->rule_count; i++)
        counts->by_rule[i] = report_rule(ledger, &ledger->by_rule[i], memory);
    counts->parts_traces = ledger->parts_traces;
    counts->group_count = ledger->group_count;
    counts->groups = arena_array(memory, ledger->group_count, sizeof *counts->groups);
    for (size_t i = 0; i < ledger->group_count; i++)
        counts->groups[i] = report_group(&ledger->groups[i], memory);
    counts->moments = timeline_moments(ledger->timeline);
}
