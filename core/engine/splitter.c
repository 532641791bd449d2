#include "core/engine/splitter.h"

#include "core/aggregate/reducer.h"
#include "core/scan/restyle.h"

/* Lane buffers are reused from block to block, until they add up to this many blocks. */
enum { MAX_BLOCKS_OF_BUFFERS = 16, SMALL_BUFFER = 1 << 10 };

/* Followed by the key's bytes and the value's. */
struct pair_header {
    const struct reduce_group *group;
    uint32_t key_len, value_len;
};
enum { NO_KEY = -1 };

/* Records that go to their file as they are. Among thousands of files each destination is a cache
 * miss, so they wait while the next few are judged. */
struct copy {
    struct destination *destination;
    struct bytes raw;
    size_t records;
};
enum { MAX_WAITING_COPIES = 32 };

struct splitter {
    struct split_targets *shared;
    struct scanner *scanner;
    struct reduce_table *table;
    struct write_queue *queue;

    bool keeps_bytes, looks_for_traces;

    /* Of the current block. */
    struct lane *lanes;
    GPtrArray *buffers;   /* GString *, for the lanes */
    uint32_t *lane_paths; /* the path id of each lane */
    uint32_t *path_lanes; /* the reverse, valid where the two agree */
    size_t lane_count, path_room;
    bool copies_may_wait;
    struct copy waiting[MAX_WAITING_COPIES];
    size_t waiting_count;
    GString *pairs; /* held back from the reducers until the block is known to be intact */
    uint64_t position;
    uint64_t outcomes[OUTCOME_COUNT];
    struct rule_report *counts; /* by rule; without names */
    uint64_t withheld;
    bool has_parted_trace;
};

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

static void *splitter_new(void *context, struct scanner *scanner)
{
    struct split_targets *shared = context;
    const struct ruleset *rules = shared->job->rules;
    struct splitter *splitter = g_new(struct splitter, 1);
    *splitter = (struct splitter){
        .shared = shared,
        .scanner = scanner,
        .table = shared->reduction ? reduction_table(shared->reduction) : NULL,
        .queue = write_queue_new(),
        .keeps_bytes = keeps_bytes(rules),
        .looks_for_traces = !ruleset_groups_lines(rules),
        .buffers = g_ptr_array_new_with_free_func(free_buffer),
        .pairs = g_string_new(NULL),
        .counts = g_new(struct rule_report, rules->rule_count + 1),
    };
    return splitter;
}

static void splitter_free(void *context)
{
    struct splitter *splitter = context;
    g_free(splitter->lanes);
    g_ptr_array_unref(splitter->buffers);
    g_free(splitter->lane_paths);
    g_free(splitter->path_lanes);
    write_queue_free(splitter->queue);
    g_string_free(splitter->pairs, TRUE);
    g_free(splitter->counts);
    g_free(splitter);
}

static void make_room_for_path(struct splitter *splitter, size_t path_id)
{
    size_t old = splitter->path_room, room = 2 * path_id + 8;
    if (path_id < old)
        return;
    splitter->lanes = g_renew(struct lane, splitter->lanes, room);
    splitter->lane_paths = g_renew(uint32_t, splitter->lane_paths, room);
    splitter->path_lanes = g_renew(uint32_t, splitter->path_lanes, room);
    memset(splitter->path_lanes + old, 0, (room - old) * sizeof(uint32_t));
    splitter->path_room = room;
}

static bool reduces(const struct rule *rule)
{
    return rule && rule_reduces(rule);
}

/* A destination's `user` is its reduce group, if the rule reduces, and else its outlet. */
static bool open_destination(struct splitter *splitter, struct destination *destination,
                             GError **error)
{
    const struct split_targets *shared = splitter->shared;
    const struct rule *rule = destination->rule;
    destination->user =
        sink_outlet(shared->sink, destination->path, rule, destination->compressible, error);
    if (destination->user && reduces(rule))
        destination->user = (void *)reduction_group(shared->reduction, rule, destination->path);
    make_room_for_path(splitter, destination->path_id);
    return destination->user != NULL;
}

static inline size_t lane_for(struct splitter *splitter, size_t path_id, struct outlet *outlet)
{
    size_t lane = splitter->path_lanes[path_id];
    if (lane < splitter->lane_count && splitter->lane_paths[lane] == path_id)
        return lane;
    lane = splitter->lane_count++;
    splitter->path_lanes[path_id] = lane;
    splitter->lane_paths[lane] = path_id;
    splitter->lanes[lane] = (struct lane){ .outlet = outlet };
    if (lane == splitter->buffers->len)
        g_ptr_array_add(splitter->buffers, g_string_new(NULL));
    buffer_clear(splitter->buffers->pdata[lane]);
    return lane;
}

static bool add_waiting(struct splitter *splitter, GError **error)
{
    const struct copy *end = splitter->waiting + splitter->waiting_count;
    splitter->waiting_count = 0;
    for (const struct copy *copy = splitter->waiting; copy < end; copy++) {
        struct destination *destination = copy->destination;
        if (G_UNLIKELY(!destination->user) && !open_destination(splitter, destination, error))
            return false;
        size_t lane = lane_for(splitter, destination->path_id, destination->user);
        splitter->lanes[lane].records += copy->records;
        bytes_append(splitter->buffers->pdata[lane], copy->raw);
    }
    return true;
}

static inline bool add_copy(struct splitter *splitter, struct copy copy, GError **error)
{
    __builtin_prefetch(&copy.destination->path_id);
    __builtin_prefetch(&copy.destination->user);
    splitter->waiting[splitter->waiting_count] = copy;
    splitter->waiting_count += copy.records > 0;
    return splitter->waiting_count < MAX_WAITING_COPIES || add_waiting(splitter, error);
}

static void add_pair(GString *pairs, const struct reduce_group *group, struct bytes key,
                     struct bytes value)
{
    struct pair_header header = { group, key.data ? key.len : (uint32_t)NO_KEY, value.len };
    char *place = buffer_extend(pairs, sizeof header + key.len + value.len);
    memcpy(place, &header, sizeof header);
    bytes_copy(bytes_copy(place + sizeof header, key), value);
}

static inline bool add_delivery(struct splitter *splitter, const struct routed *routed,
                                const struct delivery *delivery, GError **error)
{
    struct destination *destination = delivery->destination;
    if (delivery->is_verbatim && splitter->copies_may_wait)
        return add_copy(splitter, (struct copy){ destination, routed->raw, 1 }, error);
    if (splitter->waiting_count && !add_waiting(splitter, error))
        return false;
    if (G_UNLIKELY(!destination->user) && !open_destination(splitter, destination, error))
        return false;
    const struct rule *rule = destination->rule;
    struct output_record record;
    if (reduces(rule)) {
        struct bytes value = rule->columns ? delivery->value : bytes_of("");
        if (!rule->columns &&
            (!(reducers[rule->reducer]->traits & CHOICE_IGNORES_VALUE) || !delivery->key.data)) {
            scanner_output_record(splitter->scanner, routed, delivery, &record);
            value = record.value;
        }
        add_pair(splitter->pairs, destination->user, delivery->key, value);
        return true;
    }

    size_t lane = lane_for(splitter, destination->path_id, destination->user);
    splitter->lanes[lane].records++;
    if (splitter->keeps_bytes && (!rule || (!rule->format && !rule->max_size &&
                                            !delivery->key.data && !delivery->value.data))) {
        bytes_append(splitter->buffers->pdata[lane], routed->raw);
    } else {
        scanner_output_record(splitter->scanner, routed, delivery, &record);
        outlet_encode(destination->user, &record, splitter->buffers->pdata[lane]);
    }
    if (rule && delivery->cause != DELIVERY_TAKEN)
        splitter->counts[rule->index].copies++;
    return true;
}

static void note_undecided(struct splitter *splitter, const struct routed *routed)
{
    const struct rule *rule = routed->verdict.gave_up;
    const char *culprit = routed->verdict.culprit ? routed->verdict.culprit : "record-start";
    if (!routed->raw.len)
        splitter->withheld++;
    else if (job_goes_on(splitter->shared->job, NULL))
        report_note(splitter->shared->report, NOTE_PROBLEM,
                    "%s%s gave up on some records, which are in " UNDECIDED_FILE
                    "; simplify its pattern, above all any repetition within a repetition",
                    rule ? "rule " : "", rule ? rule->name : culprit);
}

static inline void count(struct splitter *splitter, const struct routed *routed)
{
    const struct verdict *verdict = &routed->verdict;
    splitter->outcomes[verdict->outcome]++;
    for (size_t i = 0; i < verdict->hit_count; i++)
        splitter->counts[verdict->hits[i].rule->index].records++;
    if (verdict->hit_count && splitter->looks_for_traces &&
        scanner_parts_trace(splitter->scanner, routed)) {
        splitter->has_parted_trace = true;
        splitter->looks_for_traces = false; /* one is enough for the hint */
    }
    if (G_UNLIKELY(verdict->outcome == OUTCOME_UNDECIDED))
        note_undecided(splitter, routed);
}

static void shrink_buffers(struct splitter *splitter)
{
    size_t total = 0;
    for (guint i = 0; i < splitter->buffers->len; i++)
        total += ((const GString *)splitter->buffers->pdata[i])->allocated_len;
    if (total > MAX_BLOCKS_OF_BUFFERS * MAX(splitter->shared->job->limits.block_size, SMALL_BUFFER))
        g_ptr_array_set_size(splitter->buffers, 0);
}

static bool scan(void *context, const struct block *block, GError **error)
{
    struct splitter *splitter = context;
    const struct job *job = splitter->shared->job;
    shrink_buffers(splitter);
    splitter->lane_count = splitter->waiting_count = splitter->withheld = 0;
    splitter->has_parted_trace = false;
    /* A record joined from its head and tail lies in a buffer that the next one reuses. */
    splitter->copies_may_wait = splitter->keeps_bytes && !block->heads;
    buffer_clear(splitter->pairs);
    memset(splitter->outcomes, 0, sizeof splitter->outcomes);
    memset(splitter->counts, 0, job->rules->rule_count * sizeof *splitter->counts);

    struct destination *rest = scanner_run_destination(splitter->scanner);
    if (rest && !rest->user && !open_destination(splitter, rest, error))
        return false;
    if (rest) /* its file is made even if it stays empty */
        lane_for(splitter, rest->path_id, rest->user);
    enum outcome run_outcome = scanner_run_outcome(splitter->scanner);
    bool has_runs = scanner_has_runs(splitter->scanner);

    for (;;) {
        /* Takes a run, perhaps empty, and then one record. A branch on which of the two comes
         * next would often be mispredicted. */
        struct bytes raw;
        size_t run = has_runs ? scanner_take_run(splitter->scanner, &raw) : 0;
        splitter->outcomes[run_outcome] += run;
        if (has_runs && rest && !add_copy(splitter, (struct copy){ rest, raw, run }, error))
            return false;
        struct routed routed;
        if (!scanner_next(splitter->scanner, false, &routed))
            break;
        if (!routed.is_context)
            count(splitter, &routed);
        for (size_t i = 0; i < routed.delivery_count; i++)
            if (!add_delivery(splitter, &routed, &routed.deliveries[i], error))
                return false;
    }
    if (!add_waiting(splitter, error))
        return false;
    for (size_t i = 0; i < splitter->lane_count; i++)
        splitter->lanes[i].data = bytes_in(splitter->buffers->pdata[i]);
    return true;
}

static bool deliver(void *context, GError **error)
{
    struct splitter *splitter = context;
    struct split_targets *shared = splitter->shared;
    struct report *report = shared->report;
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        report->outcomes[outcome] += splitter->outcomes[outcome];
    for (size_t i = 0; i < shared->job->rules->rule_count; i++) {
        struct rule_report *total =
            &g_array_index(report->rules, struct rule_report, shared->report_rules[i]);
        total->records += splitter->counts[i].records;
        total->copies += splitter->counts[i].copies;
    }
    if (splitter->has_parted_trace)
        report_note(report, NOTE_HINT,
                    "the rules left part of a stack trace behind; -m, multiline = yes, or M in the "
                    "workbench keeps each trace whole");
    report_tally(report, TALLY_WITHHELD, splitter->withheld);
    if (shared->job->progress)
        shared->job->progress->records_read = report_records_read(report);
    splitter->position = shared->blocks_delivered++;
    return sink_accept(shared->sink, splitter->lanes, splitter->lane_count, splitter->queue, error);
}

static bool reduce_pairs(struct splitter *splitter, GError **error)
{
    const char *at = splitter->pairs->str, *end = at + splitter->pairs->len;
    while (at < end) {
        struct pair_header header;
        memcpy(&header, at, sizeof header);
        at += sizeof header;
        struct bytes key = { 0 };
        if (header.key_len != (uint32_t)NO_KEY)
            key = (struct bytes){ at, header.key_len };
        struct bytes value = { at + key.len, header.value_len };
        at += key.len + value.len;
        if (!reduce_table_add(splitter->table, header.group, key, value, splitter->position, error))
            return false;
    }
    return true;
}

static bool follow_up(void *context, GError **error)
{
    struct splitter *splitter = context;
    return sink_drain(splitter->shared->sink, splitter->queue, error) &&
           reduce_pairs(splitter, error);
}

const struct pipeline_steps splitter_steps = {
    .worker_new = splitter_new,
    .worker_free = splitter_free,
    .scan = scan,
    .deliver = deliver,
    .follow_up = follow_up,
};
