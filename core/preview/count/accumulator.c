#include "core/preview/count/accumulator.h"

#include "core/preview/count/capped_counts.h"
#include "core/preview/count/near_misses.h"
#include "core/preview/count/pieces.h"
#include "core/preview/slots.h"
#include "core/preview/task/arena.h"

enum {
    MAX_FILES = 20000, /* for all rules together; past it, each rule still lists FEW_FILES */
    FEW_FILES = 20,
    MAX_VALUES = 5000,
    MAX_GROUPS = 16,
    LISTED_VALUES = 12,
    MAX_VALUE_LENGTH = 120,
};

struct rule_sums {
    uint64_t taken, copies, shadowed;
    struct capped_counts shadowers; /* keyed by the bytes of a rule's index */
    struct capped_counts files;
};

struct group_sums {
    size_t slot;
    struct capped_counts values;
};

struct accumulator {
    const struct ruleset *rules;
    size_t draft_rule;
    uint64_t outcomes[OUTCOME_COUNT];
    struct rule_sums *by_rule;
    size_t file_count;
    bool parts_traces;
    struct group_sums groups[MAX_GROUPS];
    size_t group_count;
    struct timeline *timeline;
    struct pieces *pieces;
    struct near_misses *near; /* may be NULL */
    struct near_miss_counts near_misses;
    bool draft_has_hits;
};

static void choose_groups(struct accumulator *accumulator, const struct rule *rule)
{
    for (size_t slot = 0; slot < rule->group_count && accumulator->group_count < MAX_GROUPS; slot++)
        if (!slot_is_whole_match(rule, slot))
            accumulator->groups[accumulator->group_count++].slot = slot;
    /* Without a group, the whole match counts. A condition's would be the whole record. */
    if (!accumulator->group_count && !(rule->test_count && rule->tests->kind == TEST_WHERE))
        accumulator->group_count = 1;
}

struct accumulator *accumulator_new(const struct ruleset *rules, size_t draft_rule)
{
    struct accumulator *accumulator = g_new0(struct accumulator, 1);
    accumulator->rules = rules;
    accumulator->draft_rule = draft_rule;
    accumulator->by_rule = g_new0(struct rule_sums, rules->rule_count);
    accumulator->timeline = timeline_new();
    accumulator->pieces = pieces_new();
    if (draft_rule < rules->rule_count) {
        choose_groups(accumulator, &rules->rules[draft_rule]);
        accumulator->near = near_misses_new(&rules->rules[draft_rule]);
    }
    return accumulator;
}

void accumulator_free(struct accumulator *accumulator)
{
    for (size_t i = 0; i < accumulator->rules->rule_count; i++) {
        capped_counts_clear(&accumulator->by_rule[i].shadowers);
        capped_counts_clear(&accumulator->by_rule[i].files);
    }
    for (size_t i = 0; i < accumulator->group_count; i++)
        capped_counts_clear(&accumulator->groups[i].values);
    pieces_free(accumulator->pieces);
    near_misses_free(accumulator->near);
    timeline_free(accumulator->timeline);
    g_free(accumulator->by_rule);
    g_free(accumulator);
}

static void enter_groups(struct accumulator *accumulator, const struct hit *hit)
{
    accumulator->draft_has_hits |= hit->rule->index == accumulator->draft_rule;
    for (size_t i = 0; hit->rule->index == accumulator->draft_rule && i < accumulator->group_count;
         i++) {
        struct bytes value = hit->groups[accumulator->groups[i].slot];
        value.len = MIN(value.len, MAX_VALUE_LENGTH + 1);
        if (value.data)
            capped_counts_add(&accumulator->groups[i].values, value, 1, MAX_VALUES);
    }
}

static void enter_hits(struct accumulator *accumulator, const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->hit_count; i++) {
        accumulator->by_rule[verdict->hits[i].rule->index].taken++;
        enter_groups(accumulator, &verdict->hits[i]);
    }
    for (size_t i = 0; i < verdict->shadowed_count; i++) {
        struct rule_sums *sums = &accumulator->by_rule[verdict->shadowed[i].rule->index];
        const size_t *taker = &verdict->hits[verdict->taker_count - 1].rule->index;
        sums->shadowed++;
        capped_counts_add(&sums->shadowers, (struct bytes){ (const char *)taker, sizeof *taker }, 1,
                          SIZE_MAX);
        enter_groups(accumulator, &verdict->shadowed[i]);
    }
}

static void enter_deliveries(struct accumulator *accumulator, struct scanner *scanner,
                             const struct routed *routed, log_position position)
{
    for (size_t i = 0; i < routed->delivery_count; i++) {
        const struct delivery *delivery = &routed->deliveries[i];
        if (!delivery->destination->rule)
            continue;
        struct rule_sums *sums = &accumulator->by_rule[delivery->destination->rule->index];
        sums->copies += delivery->cause != DELIVERY_TAKEN;
        capped_counts_add(&sums->files, bytes_of(delivery->destination->path), 1, SIZE_MAX);
        pieces_note(accumulator->pieces, scanner, routed, delivery, position);
    }
}

/* If a run's first and last times fall in one cell of the timeline, adds it whole, to avoid dating
 * every record. */
static void enter_times(struct accumulator *accumulator, struct scanner *scanner,
                        const struct routed *routed, log_position position)
{
    size_t rule = routed->verdict.taker_count ? routed->verdict.hits[0].rule->index : NO_TAKER;
    size_t first = routed->first, last = first + routed->count - 1;
    struct timestamp time = scanner_time(scanner, first);
    struct timestamp last_time = last > first ? scanner_time(scanner, last) : time;
    if (!last_time.known || timeline_same_interval(accumulator->timeline, time, last_time)) {
        timeline_add(accumulator->timeline, time, rule, routed->count, position);
        return;
    }
    size_t start = scanner_record_offset(scanner, first);
    for (size_t i = first; i <= last; i++)
        timeline_add(accumulator->timeline, scanner_time(scanner, i), rule, 1,
                     position + scanner_record_offset(scanner, i) - start);
}

void accumulator_enter(struct accumulator *accumulator, struct scanner *scanner,
                       const struct routed *routed, log_position position)
{
    accumulator->outcomes[routed->verdict.outcome] += routed->count;
    enter_hits(accumulator, &routed->verdict);
    enter_deliveries(accumulator, scanner, routed, position);
    if (accumulator->near)
        near_misses_enter(accumulator->near, scanner, routed, accumulator->draft_has_hits,
                          &accumulator->near_misses);
    accumulator->parts_traces = accumulator->parts_traces || scanner_parts_trace(scanner, routed);
    if (routed->verdict.outcome != OUTCOME_FILTERED)
        enter_times(accumulator, scanner, routed, position);
}

static void absorb_files(struct accumulator *accumulator, struct capped_counts *whole,
                         struct capped_counts *part)
{
    size_t before = capped_counts_size(whole),
           room = MAX_FILES - MIN(accumulator->file_count, MAX_FILES);
    capped_counts_absorb(whole, part, MAX(before + room, FEW_FILES));
    accumulator->file_count += capped_counts_size(whole) - before;
}

void accumulator_absorb(struct accumulator *whole, struct accumulator *part)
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
        capped_counts_absorb(&sums->shadowers, &more->shadowers, SIZE_MAX);
        absorb_files(whole, &sums->files, &more->files);
        *more = (struct rule_sums){ 0 };
    }
    for (size_t i = 0; i < whole->group_count; i++)
        capped_counts_absorb(&whole->groups[i].values, &part->groups[i].values, MAX_VALUES);
    whole->parts_traces |= part->parts_traces;
    timeline_absorb(whole->timeline, part->timeline);
    pieces_absorb(whole->pieces, part->pieces);
    for (size_t i = 0; i < NEAR_MISS_COUNT; i++)
        whole->near_misses.records[i] += part->near_misses.records[i];
    whole->near_misses.is_partial |= part->near_misses.is_partial;
    part->near_misses = (struct near_miss_counts){ 0 };
}

void accumulator_end_slice(struct accumulator *whole)
{
    pieces_cut(whole->pieces);
}

static const struct rule *chief_shadower(const struct accumulator *accumulator,
                                         const struct rule_sums *sums)
{
    g_autoptr(GPtrArray) list = capped_counts_list(&sums->shadowers, BY_COUNT);
    if (list->len == 0)
        return NULL;
    size_t index;
    memcpy(&index, ((struct capped_counts_entry *)list->pdata[0])->key.data, sizeof index);
    return &accumulator->rules->rules[index];
}

static struct rule_count report_rule(const struct accumulator *accumulator,
                                     const struct rule_sums *sums, struct arena *memory)
{
    g_autoptr(GPtrArray) list = capped_counts_list(&sums->files, BY_COUNT);
    struct file_count *files = arena_array(memory, list->len, sizeof *files);
    for (size_t i = 0; i < list->len; i++) {
        const struct capped_counts_entry *entry = list->pdata[i];
        files[i] =
            (struct file_count){ arena_string(memory, entry->key.data), .records = entry->count };
        pieces_report(accumulator->pieces, &files[i], memory);
    }
    return (struct rule_count){ .taken = sums->taken,
                                .copies = sums->copies,
                                .shadowed = sums->shadowed,
                                .shadowed_by = chief_shadower(accumulator, sums),
                                .files = files,
                                .file_count = list->len,
                                .has_more_files = sums->files.has_more };
}

static struct group_values report_group(const struct group_sums *sums, struct arena *memory)
{
    g_autoptr(GPtrArray) list = capped_counts_list(&sums->values, BY_COUNT);
    size_t count = MIN(list->len, LISTED_VALUES);
    struct group_value *values = arena_array(memory, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const struct capped_counts_entry *entry = list->pdata[i];
        values[i] =
            (struct group_value){ arena_bytes(memory, entry->key, MAX_VALUE_LENGTH), entry->count };
    }
    return (struct group_values){ sums->slot, values, count, list->len, sums->values.has_more };
}

void accumulator_report(const struct accumulator *accumulator, struct counts *counts,
                        struct arena *memory)
{
    for (size_t i = 0; i < OUTCOME_COUNT; i++) {
        counts->outcomes[i] = accumulator->outcomes[i];
        counts->records += accumulator->outcomes[i];
    }
    counts->by_rule = arena_array(memory, accumulator->rules->rule_count, sizeof *counts->by_rule);
    for (size_t i = 0; i < accumulator->rules->rule_count; i++)
        counts->by_rule[i] = report_rule(accumulator, &accumulator->by_rule[i], memory);
    counts->parts_traces = accumulator->parts_traces;
    counts->near_misses = accumulator->near_misses;
    counts->group_count = accumulator->group_count;
    counts->groups = arena_array(memory, accumulator->group_count, sizeof *counts->groups);
    for (size_t i = 0; i < accumulator->group_count; i++)
        counts->groups[i] = report_group(&accumulator->groups[i], memory);
    counts->time_buckets = timeline_time_buckets(accumulator->timeline);
}
