#include "core/input/context.h"

#include "core/input/midnights.h"
#include "core/input/records/cursor.h"
#include "core/input/records/head.h"
#include "rules/base/error.h"

#define HEADS_KEY "context-head"

struct context {
    struct block_source base;
    struct block_source *source;
    const struct job *job;
    struct report *report;
    struct cursor *cursor;
    struct ruleset_needs needs;
    struct block window;         /* lead records that have been given, then those that have not */
    size_t longest;              /* of the records so far */
    struct midnights *midnights; /* of the last block read */
    GError *damage;              /* to report when the records before it have been given */
};

static void copy_records(struct block *to, const struct block *from, size_t first)
{
    for (size_t i = first; i < from->marks->len; i++) {
        const struct mark *mark = &g_array_index(from->marks, struct mark, i);
        block_add_record(to, bytes_slice(from->text, i ? mark[-1].end : 0, mark->end), *mark);
    }
}

/* A record is copied for a hit at most `before` records later, unless a hit at most `after` records
 * earlier has done so. The next block must see both; and one more, if the last may get a tail. */
static size_t lead_length(const struct context *context, const struct block *block, size_t given)
{
    size_t wanted = (size_t)context->needs.before + context->needs.after +
                    ruleset_groups_lines(context->job->rules);
    if (!block->heads)
        return MIN(given, wanted);
    size_t lead = 0;
    while (wanted && lead < given)
        wanted -= !block_head_at(block, given - ++lead);
    return lead;
}

/* The window and the block made from it both hold the records, and a worker its copies of them.
 * A few long records are a matter for --max-record. */
static bool check_size(const struct context *context, size_t usual, const struct input *input,
                       GError **error)
{
    const struct job *job = context->job;
    const struct block *window = &context->window;
    if (window->text.len > MAX_RECORD_LIMIT)
        return fail(error, ERROR_FAILED,
                    "%s: the records that before and after span pass 1 GiB; lower them",
                    input->name);
    return block_footprint(window) <= job->limits.memory / 2 + usual + 4 * context->longest ||
           fail(error, ERROR_FAILED,
                "%s: the records that before = %u and after = %u span do not fit in --memory; "
                "lower them, or raise --memory",
                input->name, context->needs.before, context->needs.after);
}

static void give(struct context *context, size_t trail, struct block *block)
{
    struct block empty = *block;
    *block = context->window;
    context->window = empty;
    block->trail = trail;
    block->clock = cursor_block(context->cursor)->clock;
    block->midnights = midnights_ref(context->midnights);
    block->marks_lack_times = !job_needs_time(context->job);

    size_t given = block->marks->len - trail;
    size_t lead = lead_length(context, block, given);
    copy_records(&context->window, block, given - lead);
    context->window.lead = lead;
    context->window.settled = lead + trail;
}

static enum read_status next(struct block_source *base, struct block *block, GError **error)
{
    struct context *context = (struct context *)base;
    struct block *window = &context->window;
    size_t trail = context->needs.before;
    enum read_status status = READ_FAILED;
    while (!context->damage && (status = cursor_advance(context->cursor, context->source,
                                                        &context->damage)) == READ_BLOCK) {
        midnights_unref(context->midnights);
        context->midnights = midnights_ref(cursor_block(context->cursor)->midnights);
        struct bytes raw;
        struct mark mark = { 0 };
        size_t had = window->marks->len;
        while (cursor_next(context->cursor, &raw, &mark)) {
            block_add_record(window, raw, mark);
            context->longest = MAX(context->longest, raw.len);
        }
        /* The block just read is the pipeline's usual cost. */
        size_t usual =
            cursor_block(context->cursor)->text.len + (window->marks->len - had) * sizeof mark;
        if (!check_size(context, usual, mark.input, &context->damage)) {
            status = READ_FAILED;
            break;
        }
        /* No less than the context, or copying that would come to outweigh the work. */
        size_t waiting = window->marks->len - window->lead;
        bool is_large = block_footprint(window) > context->job->limits.memory / 4;
        if (waiting > trail + (window->lead + trail) / (is_large ? 8 : 2)) {
            give(context, trail, block);
            return READ_BLOCK;
        }
    }
    if (window->marks->len > window->lead &&
        (!context->damage || context->damage->code == ERROR_DAMAGED)) {
        give(context, 0, block);
        return READ_BLOCK;
    }
    if (context->damage)
        g_propagate_error(error, g_steal_pointer(&context->damage));
    return status;
}

static void context_free(struct block_source *base)
{
    struct context *context = (struct context *)base;
    cursor_free(context->cursor);
    midnights_unref(context->midnights);
    block_destroy(&context->window);
    block_source_free(context->source);
    g_clear_error(&context->damage);
    g_free(context);
}

struct block_source *context_new(const struct job *job, struct block_source *source,
                                 struct report *report)
{
    struct context *context = g_new(struct context, 1);
    *context = (struct context){ .base = { .next = next, .free = context_free },
                                 .source = source,
                                 .report = report };
    block_init(&context->window);
    context_change_job(&context->base, job);
    return &context->base;
}

struct block_source *context_add_if_needed(const struct job *job, struct block_source *source,
                                           struct report *report)
{
    return context_is_needed(job) ? context_new(job, source, report) : source;
}

bool context_is_needed(const struct job *job)
{
    struct ruleset_needs needs = ruleset_needs(job->rules);
    return needs.before || needs.after;
}

void context_change_job(struct block_source *base, const struct job *job)
{
    struct context *context = (struct context *)base;
    context->job = job;
    context->needs = ruleset_needs(job->rules);
    cursor_free(context->cursor);
    context->cursor = cursor_new(job, job_needs_time(job), context->report);
}

GVariant *context_save(const struct block_source *base, struct masker *masker, GVariantDict *extras)
{
    const struct block *window = &((const struct context *)base)->window;
    GVariantBuilder records;
    g_variant_builder_init(&records, G_VARIANT_TYPE("a(aybt" SAVED_TIME ")"));
    for (guint i = 0; i < window->marks->len; i++) {
        const struct mark *mark = &g_array_index(window->marks, struct mark, i);
        g_variant_builder_add(
            &records, "(@aybt*)",
            save_record(masker, bytes_slice(window->text, i ? mark[-1].end : 0, mark->end)),
            mark->undecided, mark->offset, save_time(mark->time));
        record_head_save_at(extras, HEADS_KEY, i, mark->continues, masker);
    }
    return g_variant_new(CONTEXT_SAVED, (guint64)window->lead, (guint64)window->settled, &records);
}

void context_restore(struct block_source *base, GVariant *saved, GVariantDict *extras,
                     const struct input *input)
{
    struct block *window = &((struct context *)base)->window;
    guint64 lead, settled;
    g_autoptr(GVariantIter) records = NULL;
    g_variant_get(saved, CONTEXT_SAVED, &lead, &settled, &records);
    struct mark mark = { .input = input };
    GVariant *text, *time;
    gboolean undecided;
    while (g_variant_iter_loop(records, "(@aybt*)", &text, &undecided, &mark.offset, &time)) {
        mark.undecided = undecided;
        mark.time = restore_time(time);
        mark.continues = record_head_restore_at(extras, HEADS_KEY, window->marks->len, input);
        block_add_record(window, restore_bytes(text), mark);
        record_head_unref(mark.continues);
    }
    window->lead = MIN(lead, window->marks->len);
    window->settled = MIN(settled, window->marks->len);
}
