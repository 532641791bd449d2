#include "core/scan/scanner.h"

#include "core/scan/dispatcher.h"
#include "core/scan/field_check.h"
#include "core/scan/neighbours.h"
#include "core/scan/origin.h"
#include "core/scan/parted_traces.h"
#include "core/scan/related.h"
#include "core/scan/restyle.h"
#include "core/scan/tails.h"
#include "rules/file/keys.h"

struct scanner {
    struct plan *plan;
    const struct job *job;
    struct ruleset_needs needs;
    bool filters; /* --since or --until is set */
    bool
        can_group; /* records that no rule can match, or no filter pass, may be passed on in runs */

    struct records records;
    struct block_text text;
    struct block_times times;
    struct prefilter_scan *prefilter_scan;
    struct router *router;
    struct dispatcher *dispatcher;
    struct neighbours neighbours;
    struct tails *tails;
    struct matcher *matcher;
    struct time_reader *time_reader;
    GString *visible, *restyled;
    size_t judged; /* the record that the fields are asked about */
    struct origin_cache origin;
    struct field_check *field_check; /* may be NULL */

    bool is_plain_lines;      /* every record of the block is a single line */
    bool has_special_records; /* tails, or undecided before any rule is tried */
    bool checks_fields;       /* a field that the rules name has not been seen yet */
    bool groups_now;
    bool is_prepared; /* the passes that come before the first verdict are done */
    size_t next, end;
    uint64_t tallies[TALLY_COUNT];
};

static struct timestamp time_of_judged(void *owner)
{
    struct scanner *scanner = owner;
    return block_times_at(&scanner->times, scanner->judged);
}

static struct record_origin origin_of_judged(void *owner)
{
    struct scanner *scanner = owner;
    const struct record_head *head = block_head_at(scanner->records.block, scanner->judged);
    return origin_of_input(&scanner->origin,
                           head ? head->input : records_input(&scanner->records, scanner->judged));
}

struct scanner *scanner_new(struct plan *plan)
{
    const struct job *job = plan_job(plan);
    const struct ruleset *rules = job->rules;
    struct scanner *scanner = g_new(struct scanner, 1);
    *scanner = (struct scanner){ .plan = plan,
                                 .job = job,
                                 .needs = ruleset_needs(rules),
                                 .filters = job->since.known || job->until.known,
                                 .prefilter_scan = prefilter_scan_new(),
                                 .router = router_new(rules, plan_finds_shadowed(plan)),
                                 .matcher = matcher_new(),
                                 .time_reader = time_reader_new(&rules->time),
                                 .visible = g_string_new(NULL),
                                 .restyled = g_string_new(NULL) };
    struct record_context *context = fields_context(router_fields(scanner->router));
    context->now = job->now;
    context->time = time_of_judged;
    context->origin = origin_of_judged;
    context->owner = scanner;
    bool copies_unmatched =
        !rules->unmatched || (!template_uses(rules->unmatched) && keeps_bytes(rules));
    scanner->can_group = !scanner->filters && (rules->filter_count || copies_unmatched);
    records_init(&scanner->records, rules);
    block_text_init(&scanner->text, rules);
    block_times_init(&scanner->times, rules);
    neighbours_init(&scanner->neighbours);
    scanner->tails = tails_new(rules, scanner->router, scanner->text.masker);
    scanner->dispatcher = dispatcher_new(job, &scanner->times, router_fields(scanner->router));
    return scanner;
}

void scanner_free(struct scanner *scanner)
{
    if (!scanner)
        return;
    dispatcher_free(scanner->dispatcher);
    tails_free(scanner->tails);
    neighbours_destroy(&scanner->neighbours);
    block_times_destroy(&scanner->times);
    block_text_destroy(&scanner->text);
    records_destroy(&scanner->records);
    prefilter_scan_free(scanner->prefilter_scan);
    router_free(scanner->router);
    matcher_free(scanner->matcher);
    time_reader_free(scanner->time_reader);
    g_string_free(scanner->visible, TRUE);
    g_string_free(scanner->restyled, TRUE);
    field_check_free(scanner->field_check);
    origin_cache_destroy(&scanner->origin);
    g_free(scanner);
}

void scanner_check_fields(struct scanner *scanner)
{
    const struct ruleset *rules = scanner->job->rules;
    if (rules->names_fields || rules->wanted_fields->len)
        scanner->field_check = field_check_new(rules, plan_fields_seen(scanner->plan));
}

void scanner_load(struct scanner *scanner, const struct block *block)
{
    const struct records *records = &scanner->records;
    const struct block_text *text = &scanner->text;
    struct prefilters prefilters = plan_prefilters(scanner->plan, block->text);
    scanner->records.lines.leads = prefilter_scan_leads(scanner->prefilter_scan, prefilters.rules);
    records_load(&scanner->records, block);
    block_text_load(&scanner->text, records, prefilters.masks);
    block_times_load(&scanner->times, records, text->masked);
    prefilter_scan_run(scanner->prefilter_scan, prefilters.rules, text->colourless.text,
                       text->colourless.starts, records->count);

    scanner->is_plain_lines = records->count == records->line_count && !block->heads;
    router_expect_lines(scanner->router, scanner->is_plain_lines);
    scanner->has_special_records = records->undecided->len || text->withheld->len || block->heads;
    scanner->is_prepared = false;
    if (scanner->field_check)
        field_check_starts(scanner->field_check, records, text->colourless);
    scanner->checks_fields = scanner->field_check && field_check_wants_more(scanner->field_check);
    scanner->groups_now = scanner->can_group && !scanner->has_special_records &&
                          !scanner->checks_fields && prefilters.rules &&
                          !prefilters.rules->has_always &&
                          !(scanner->needs.relates && plan_related(scanner->plan));
    scanner->next = 0;
    scanner->end = records->count - block->trail;
    scanner->tallies[TALLY_RECORD_STARTS] += records->started;
    scanner->tallies[TALLY_NULS_SKIPPED] += records->nuls_skipped;
    scanner->tallies[TALLY_MASKED] += text->masked_count;
    scanner->tallies[TALLY_BYTES_READ] +=
        records->starts[scanner->end] - records->starts[block->lead];
}

void scanner_pass_clock(struct scanner *scanner)
{
    block_times_pass_clock(&scanner->times);
}

static inline bool is_filtered(struct scanner *scanner, size_t index)
{
    const struct job *job = scanner->job;
    return is_outside(block_times_at(&scanner->times, index), job->since, job->until);
}

static int by_index(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool is_undecided_already(const struct scanner *scanner, const struct routed *routed)
{
    return !routed->raw.len || g_array_binary_search(scanner->records.undecided,
                                                     &(uint32_t){ routed->first }, by_index, NULL);
}

/* Returns false if the record is an ordinary one after all. */
static bool judge_special(struct scanner *scanner, struct routed *routed)
{
    size_t index = routed->first;
    const struct record_head *head = block_head_at(scanner->records.block, index);
    if (head) {
        tails_judge(scanner->tails, head, records_at(&scanner->records, index),
                    block_times_at(&scanner->times, index), routed);
        return true;
    }
    routed->verdict = (struct verdict){ .outcome = OUTCOME_UNDECIDED };
    return is_undecided_already(scanner, routed) &&
           !(scanner->filters && routed->raw.len && is_filtered(scanner, index));
}

static inline struct bytes text_at(struct scanner *scanner, size_t index)
{
    struct bytes colourless = run_records(scanner->text.colourless, index, 1);
    return scanner->is_plain_lines ? without_line_end(colourless)
                                   : visible_lines(colourless, scanner->visible);
}

static inline void judge(struct scanner *scanner, size_t index, struct routed *routed)
{
    routed->first = scanner->judged = index;
    routed->count = 1;
    routed->raw = run_records(scanner->text.masked, index, 1);
    routed->text = text_at(scanner, index);
    routed->input = records_input(&scanner->records, index);
    routed->is_context = routed->is_tail = false;
    if (G_UNLIKELY(scanner->has_special_records) && judge_special(scanner, routed))
        return;
    if (G_UNLIKELY(scanner->filters) && is_filtered(scanner, index))
        routed->verdict = (struct verdict){ .outcome = OUTCOME_FILTERED };
    else
        router_route(scanner->router, routed->text,
                     prefilter_scan_candidates(scanner->prefilter_scan, index), &routed->verdict);
}

static void find_neighbours(struct scanner *scanner)
{
    size_t count = scanner->records.count;
    neighbours_clear(&scanner->neighbours);
    bool has_tails = scanner->records.block->heads;
    for (size_t i = 0;
         (i = has_tails ? i : prefilter_scan_next(scanner->prefilter_scan, i)) < count; i++) {
        struct routed routed;
        judge(scanner, i, &routed);
        for (size_t k = 0; k < routed.verdict.hit_count && !routed.is_tail; k++) {
            const struct hit *hit = &routed.verdict.hits[k];
            if (hit->rule->to && (hit->rule->before || hit->rule->after))
                neighbours_add_hit(&scanner->neighbours, i, &scanner->records,
                                   dispatcher_destination(scanner->dispatcher, &routed, hit));
        }
    }
    neighbours_sort(&scanner->neighbours);
}

/* Not at the load, since this may need times. */
static void prepare_block(struct scanner *scanner)
{
    if (scanner->needs.before || scanner->needs.after)
        find_neighbours(scanner);
    scanner->is_prepared = true;
}

/* Returns false if the rule's pattern gives up. */
static bool add_related_copies(struct scanner *scanner, const struct rule *rule,
                               struct routed *routed)
{
    enum match_result result = matcher_find(scanner->matcher, rule->related);
    for (; result == MATCH_YES; result = matcher_find_next(scanner->matcher, rule->related))
        for (const GSList *path = related_paths(plan_related(scanner->plan), rule,
                                                matcher_group(scanner->matcher, 1));
             path; path = path->next)
            dispatcher_add_copy(scanner->dispatcher, routed,
                                dispatcher_destination_at(scanner->dispatcher, rule, path->data),
                                DELIVERY_RELATED);
    return result == MATCH_NO;
}

static void add_related(struct scanner *scanner, struct routed *routed)
{
    const struct ruleset *rules = scanner->job->rules;
    matcher_aim(scanner->matcher, routed->text);
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++) {
        if (!rule->related || !rule->enabled || add_related_copies(scanner, rule, routed))
            continue;
        routed->verdict.outcome = OUTCOME_UNDECIDED;
        routed->verdict.gave_up = rule;
        dispatcher_add_copy(scanner->dispatcher, routed,
                            dispatcher_destination_at(scanner->dispatcher, NULL, UNDECIDED_FILE),
                            DELIVERY_TAKEN);
    }
}

/* Returns how many of the record's deliveries do not depend on a record from `settled` on. */
static size_t add_copies(struct scanner *scanner, struct routed *routed, size_t settled)
{
    if (routed->verdict.outcome == OUTCOME_FILTERED || !routed->raw.len)
        return routed->delivery_count;
    if (plan_related(scanner->plan))
        add_related(scanner, routed);
    size_t early = routed->delivery_count;
    const struct neighbour_copy *copy;
    while ((copy = neighbours_take(&scanner->neighbours, routed->first))) {
        dispatcher_add_copy(scanner->dispatcher, routed, copy->destination, DELIVERY_NEIGHBOUR);
        early = copy->cause < settled ? routed->delivery_count : early;
    }
    return early;
}

/* Gives the `before` copies of records that an earlier block delivered before the hit was read. */
static bool next_late_copies(struct scanner *scanner, struct routed *routed)
{
    const struct block *block = scanner->records.block;
    const struct neighbour_copy *copy;
    while ((copy = neighbours_peek(&scanner->neighbours, scanner->next)) &&
           copy->record < block->lead) {
        scanner->next = copy->record + 1;
        judge(scanner, copy->record, routed);
        uint64_t undated = dispatcher_take_undated(scanner->dispatcher);
        dispatcher_deliver(scanner->dispatcher, routed);
        dispatcher_take_undated(scanner->dispatcher); /* its own block has counted it */
        scanner->tallies[TALLY_UNDATED] += undated;
        size_t made = add_copies(scanner, routed, block->settled);
        if (made < routed->delivery_count) {
            routed->deliveries += made;
            routed->delivery_count -= made;
            if (routed->is_tail)
                tails_finish(scanner->tails, routed);
            return routed->is_context = true;
        }
    }
    scanner->next = block->lead;
    return false;
}

size_t scanner_take_run(struct scanner *scanner, struct bytes *raw)
{
    size_t first = scanner->next, end = first;
    if (G_UNLIKELY(!scanner->is_prepared))
        prepare_block(scanner);
    if (scanner->groups_now && first >= scanner->records.block->lead) {
        const struct neighbour_copy *copy = neighbours_peek(&scanner->neighbours, first);
        end = MIN(prefilter_scan_next(scanner->prefilter_scan, first), scanner->end);
        end = copy ? MIN(end, copy->record) : end;
    }
    *raw = run_records(scanner->text.masked, first, end - first);
    scanner->next = end;
    return end - first;
}

bool scanner_has_runs(const struct scanner *scanner)
{
    return scanner->groups_now;
}

enum outcome scanner_run_outcome(const struct scanner *scanner)
{
    return scanner->job->rules->filter_count ? OUTCOME_FILTERED : OUTCOME_UNMATCHED;
}

struct destination *scanner_run_destination(struct scanner *scanner)
{
    struct routed run = { .verdict.outcome = scanner_run_outcome(scanner) };
    if (scanner->can_group)
        dispatcher_deliver(scanner->dispatcher, &run);
    return run.delivery_count ? run.deliveries->destination : NULL;
}

bool scanner_next(struct scanner *scanner, bool allow_runs, struct routed *routed)
{
    if (G_UNLIKELY(!scanner->is_prepared))
        prepare_block(scanner);
    if (G_UNLIKELY(scanner->next < scanner->records.block->lead) &&
        next_late_copies(scanner, routed))
        return true;
    if (scanner->next >= scanner->end)
        return false;

    struct bytes raw;
    size_t first = scanner->next, count = allow_runs ? scanner_take_run(scanner, &raw) : 0;
    if (count) {
        *routed = (struct routed){ .first = first,
                                   .count = count,
                                   .raw = raw,
                                   .input = records_input(&scanner->records, first),
                                   .verdict.outcome = scanner_run_outcome(scanner) };
        dispatcher_deliver(scanner->dispatcher, routed);
        return true;
    }

    judge(scanner, scanner->next++, routed);
    dispatcher_deliver(scanner->dispatcher, routed);
    if (G_UNLIKELY(scanner->needs.relates || scanner->neighbours.copies->len))
        add_copies(scanner, routed, 0);
    if (G_UNLIKELY(routed->is_tail))
        tails_finish(scanner->tails, routed);
    if (G_UNLIKELY(scanner->checks_fields)) {
        field_check_record(scanner->field_check, scanner_fields(scanner, routed));
        scanner->checks_fields = field_check_wants_more(scanner->field_check);
    }
    if (G_UNLIKELY(scanner->filters) && !scanner->needs.prints_time)
        scanner->tallies[TALLY_UNDATED] += !block_times_at(&scanner->times, first).known;
    return true;
}

/* The router has not seen a record that was filtered by time, or undecided from the start. */
struct fields *scanner_fields(struct scanner *scanner, const struct routed *routed)
{
    struct fields *fields = router_fields(scanner->router);
    if (!routed->verdict.hits || routed->is_tail)
        fields_load(fields, routed->text);
    fields_set_groups(fields, NULL);
    return fields;
}

enum match_result scanner_try(struct scanner *scanner, const struct routed *routed,
                              const struct rule *rule, const struct pattern_test **obstacle)
{
    return router_try(scanner->router, rule, routed->text, obstacle);
}

size_t scanner_record_count(const struct scanner *scanner)
{
    return scanner->records.count;
}

size_t scanner_record_offset(const struct scanner *scanner, size_t index)
{
    return records_offset(&scanner->records, index);
}

struct timestamp scanner_time(struct scanner *scanner, size_t index)
{
    return block_times_at(&scanner->times, index);
}

bool scanner_parts_trace(struct scanner *scanner, const struct routed *routed)
{
    /* Nearly always the line begins as the next one does, and not as a frame can. */
    struct record_run lines = scanner->text.colourless;
    size_t next = routed->first + 1;
    if (routed->text.len && routed->text.data[0] > ' ' && lines.starts[next] < lines.text.len &&
        routed->text.data[0] == lines.text.data[lines.starts[next]])
        return false;
    return !scanner->records.framer &&
           parts_trace(routed, &scanner->records, lines, scanner->time_reader);
}

size_t scanner_path_count(const struct scanner *scanner)
{
    return dispatcher_path_count(scanner->dispatcher);
}

struct destination *scanner_destination(struct scanner *scanner, const struct routed *routed,
                                        const struct hit *hit)
{
    return dispatcher_destination(scanner->dispatcher, routed, hit);
}

/* A format that writes SQL hides values by their columns, so it needs them told apart. */
static bool needs_sql_masking(const struct scanner *scanner, const struct routed *routed,
                              const struct delivery *delivery)
{
    return format_of(delivery->destination->rule)->traits & CHOICE_WRITES_SQL &&
           !delivery->value.data && !block_head_at(scanner->records.block, routed->first);
}

void scanner_output_record(struct scanner *scanner, const struct routed *routed,
                           const struct delivery *delivery, struct output_record *record)
{
    const struct ruleset *rules = scanner->job->rules;
    struct bytes lines = without_line_end(routed->raw);
    *record = (struct output_record){
        .key = delivery->key,
        .value = delivery->value.data ? delivery->value : lines,
        .line_end = bytes_slice(routed->raw, lines.len, routed->raw.len),
        .text = delivery->value.data ? delivery->value : routed->text,
        .file = routed->input ? routed->input->names.file : NULL,
        .rule = delivery->destination->rule,
        .groups = delivery->groups,
        .fields = scanner_fields(scanner, routed),
    };
    fields_set_groups(record->fields, delivery->groups);
    if (G_UNLIKELY(scanner->text.masked_count) && needs_sql_masking(scanner, routed, delivery))
        record->text = masker_apply_for_sql(scanner->text.masker,
                                            records_at(&scanner->records, routed->first));
    if (!keeps_bytes(rules)) {
        record->value = restyled_lines(rules, record->value, scanner->restyled);
        record->line_end = restyled_line_end(rules, record->line_end);
    }
}

void scanner_take_tallies(struct scanner *scanner, struct report *report)
{
    scanner->tallies[TALLY_UNDATED] += dispatcher_take_undated(scanner->dispatcher);
    for (int tally = 0; tally < TALLY_COUNT; tally++)
        report_tally(report, tally, scanner->tallies[tally]);
    memset(scanner->tallies, 0, sizeof scanner->tallies);
    GPtrArray *warnings = router_warnings(scanner->router);
    for (guint i = 0; i < warnings->len; i++)
        report_note(report, NOTE_WARNING, "%s", (const char *)warnings->pdata[i]);
    g_ptr_array_set_size(warnings, 0);
    if (scanner->field_check && report)
        field_check_report(scanner->field_check, report);
}
