#include "core/scan/related.h"

#include "core/scan/bytes_key.h"
#include "core/scan/pipeline.h"
#include "rules/base/error.h"

enum { BYTES_PER_ENTRY = 96 }; /* overhead of the table, the list and malloc */

struct entry {
    struct bytes value; /* first, as the table's key */
    GSList *paths;
    char text[];
};

struct related {
    const struct job *job;
    GPtrArray *by_rule; /* of sets of struct entry */
    GStringChunk *paths;
    size_t memory;
};

struct capture {
    const struct destination *destination;
    size_t end; /* in the worker's values */
};

struct worker {
    struct related *related;
    struct scanner *scanner;
    struct matcher *matcher;
    GArray *captures;
    GString *values;
};

static void *worker_new(void *related, struct scanner *scanner)
{
    struct worker *worker = g_new(struct worker, 1);
    *worker =
        (struct worker){ related, scanner, matcher_new(),
                         g_array_new(FALSE, FALSE, sizeof(struct capture)), g_string_new(NULL) };
    return worker;
}

static void worker_free(void *context)
{
    struct worker *worker = context;
    matcher_free(worker->matcher);
    g_array_unref(worker->captures);
    g_string_free(worker->values, TRUE);
    g_free(worker);
}

/* A pattern that gives up here does so again in the second pass, which reports it. */
static void capture_values(struct worker *worker, const struct routed *routed,
                           const struct hit *hit)
{
    const struct pattern *pattern = hit->rule->related;
    struct capture capture = { scanner_destination(worker->scanner, routed, hit), 0 };
    matcher_aim(worker->matcher, routed->text);
    for (enum match_result result = matcher_find(worker->matcher, pattern); result == MATCH_YES;
         result = matcher_find_next(worker->matcher, pattern)) {
        struct bytes value = matcher_group(worker->matcher, 1);
        bytes_append(worker->values, value);
        capture.end = worker->values->len;
        if (value.len)
            g_array_append_val(worker->captures, capture);
    }
}

static bool scan(void *context, const struct block *block G_GNUC_UNUSED,
                 GError **error G_GNUC_UNUSED)
{
    struct worker *worker = context;
    g_array_set_size(worker->captures, 0);
    buffer_clear(worker->values);
    struct routed routed;
    while (scanner_next(worker->scanner, true, &routed)) {
        for (size_t i = 0; i < routed.verdict.hit_count; i++)
            if (routed.verdict.hits[i].rule->related && routed.verdict.hits[i].rule->to)
                capture_values(worker, &routed, &routed.verdict.hits[i]);
    }
    return true;
}

static void add(struct related *related, const struct destination *destination, struct bytes value)
{
    GHashTable *values = related->by_rule->pdata[destination->rule->index];
    struct entry *entry = g_hash_table_lookup(values, &value);
    if (!entry) {
        entry = g_malloc0(sizeof *entry + value.len);
        entry->value = (struct bytes){ memcpy(entry->text, value.data, value.len), value.len };
        g_hash_table_add(values, entry);
        related->memory += BYTES_PER_ENTRY + value.len;
    }
    char *path = g_string_chunk_insert_const(related->paths, destination->path);
    if (!g_slist_find(entry->paths, path))
        entry->paths = g_slist_prepend(entry->paths, path);
}

static bool deliver(void *context, GError **error)
{
    struct worker *worker = context;
    struct related *related = worker->related;
    size_t from = 0;
    for (guint i = 0; i < worker->captures->len; i++) {
        struct capture capture = g_array_index(worker->captures, struct capture, i);
        add(related, capture.destination, bytes_slice(bytes_in(worker->values), from, capture.end));
        from = capture.end;
    }
    return related->memory <= related->job->limits.memory ||
           fail(error, ERROR_FAILED,
                "the values that `related` captures need more than %zu bytes; raise --memory, or "
                "let the rule take fewer records",
                related->job->limits.memory);
}

static void free_entry(void *entry)
{
    g_slist_free(((struct entry *)entry)->paths);
    g_free(entry);
}

struct related *related_gather(struct plan *plan, struct block_source *source, GError **error)
{
    struct related *related = g_new(struct related, 1);
    *related = (struct related){
        .job = plan_job(plan),
        .by_rule = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .paths = g_string_chunk_new(1024),
    };
    for (size_t i = 0; i < related->job->rules->rule_count; i++)
        g_ptr_array_add(related->by_rule,
                        g_hash_table_new_full(bytes_key_hash, bytes_key_equal, free_entry, NULL));

    static const struct pipeline_steps steps = {
        .worker_new = worker_new, .worker_free = worker_free, .scan = scan, .deliver = deliver
    };
    struct pipeline *pipeline = pipeline_new(plan, &steps, related, NULL);
    if (!pipeline_run(pipeline, source, error))
        g_clear_pointer(&related, related_free);
    pipeline_free(pipeline);
    return related;
}

void related_free(struct related *related)
{
    if (!related)
        return;
    g_ptr_array_unref(related->by_rule);
    g_string_chunk_free(related->paths);
    g_free(related);
}

const GSList *related_paths(const struct related *related, const struct rule *rule,
                            struct bytes value)
{
    const struct entry *entry = g_hash_table_lookup(related->by_rule->pdata[rule->index], &value);
    return entry ? entry->paths : NULL;
}
