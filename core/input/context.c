#include "core/input/context.h"

#include "core/input/records/cursor.h"
#include "rules/error.h"

struct context {
    struct block_source base;
    struct block_source *source;
    const struct job *job;
    struct report *report;
    struct cursor *cursor;
    struct ruleset_needs needs;
    struct block window; /* lead records that have been given, then those that have not */
    GError *damage;      /* to report when the records before it have been given */
};

static void copy_records(struct block *to, const struct block *from, size_t first)
{
    for (size_t i = first; i < from->marks->len; i++) {
        const struct mark *mark = &g_array_index(from->marks, struct mark, i);
        block_add_record(to, bytes_slice(from->text, i ? mark[-1].end : 0, mark->end), *mark);
    }
}

/* A record is copied for a hit at most `before` records later, unless a hit at most `after` records
 * earlier has done so. The next block must see both. */
static void give(struct context *context, size_t trail, struct block *block)
{
    struct block empty = *block;
    *block = context->window;
    context->window = empty;
    block->trail = trail;
    block->clock = cursor_block(context->cursor)->clock;
    block->marks_lack_times = !job_needs_time(context->job);

    size_t given = block->marks->len - trail;
    size_t lead = MIN(given, (size_t)context->needs.before + context->needs.after);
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
        struct bytes raw;
        struct mark mark;
        while (cursor_next(context->cursor, &raw, &mark))
            block_add_record(window, raw, mark);
        /* No less than the context, or copying that would come to outweigh the work. */
        size_t waiting = window->marks->len - window->lead;
        if (waiting > trail + (window->lead + trail) / 2) {
            give(context, trail, block);
            return READ_BLOCK;
        }
        if (window->text.len > LARGEST_MAX_RECORD)
            fail(&context->damage, ERROR_FAILED,
                 "%s: the records that before and after span pass 1 GiB; lower them",
                 mark.input->name);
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
    block_destroy(&context->window);
    block_source_free(context->source);
    g_clear_error(&context->damage);
    g_free(context);
}

struct block_source *context_new(const struct job *job, struct block_source *source,
                                 struct report *report)
{
    struct context *context = g_new(struct context, 1);
    *context =
        (struct context){ .base = { next, context_free }, .source = source, .report = report };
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

GVariant *context_save(const struct block_source *base)
{
    const struct block *window = &((const struct context *)base)->window;
    GVariantBuilder records;
    g_variant_builder_init(&records, G_VARIANT_TYPE("a(aybt" SAVED_TIME ")"));
    for (guint i = 0; i < window->marks->len; i++) {
        const struct mark *mark = &g_array_index(window->marks, struct mark, i);
        g_variant_builder_add(
            &records, "(@aybt*)",
            save_bytes(bytes_slice(window->text, i ? mark[-1].end : 0, mark->end)), mark->undecided,
            mark->offset, save_time(mark->time));
    }
    return g_variant_new(CONTEXT_SAVED, (guint64)window->lead, (guint64)window->settled, &records);
}

void context_restore(struct block_source *base, GVariant *saved, const struct input *input)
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
        block_add_record(window, restore_bytes(text), mark);
    }
    window->lead = MIN(lead, window->marks->len);
    window->settled = MIN(settled, window->marks->len);
}
