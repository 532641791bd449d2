#include "core/aggregate/shuffle/merge.h"

struct merge {
    struct cursor **cursors;
    size_t *heap; /* the indexes of the cursors that have more, least first */
    size_t heap_size;
    /* The group and key of the partial that is being passed on. */
    const struct group *group;
    GString *key;
    GString *state, *more; /* aligned copies */
};

static bool comes_before(const struct merge *merge, size_t left, size_t right)
{
    const struct partial *a = &merge->cursors[left]->current, *b = &merge->cursors[right]->current;
    int order =
        a->group == b->group ? bytes_compare(a->key, b->key) : group_compare(a->group, b->group);
    if (order)
        return order < 0;
    return a->position != b->position ? a->position < b->position : left < right;
}

static void sift_down(struct merge *merge, size_t place)
{
    size_t *heap = merge->heap, sinking = heap[place];
    for (size_t child; (child = 2 * place + 1) < merge->heap_size; place = child) {
        if (child + 1 < merge->heap_size && comes_before(merge, heap[child + 1], heap[child]))
            child++;
        if (!comes_before(merge, heap[child], sinking))
            break;
        heap[place] = heap[child];
    }
    heap[place] = sinking;
}

static bool fill_heap(struct merge *merge, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (!merge->cursors[i]->advance(merge->cursors[i], error))
            return false;
        if (merge->cursors[i]->current.group)
            merge->heap[merge->heap_size++] = i;
    }
    for (size_t i = merge->heap_size / 2; i--;)
        sift_down(merge, i);
    return true;
}

static const struct partial *least(const struct merge *merge)
{
    return &merge->cursors[merge->heap[0]]->current;
}

static bool drop_least(struct merge *merge, GError **error)
{
    struct cursor *cursor = merge->cursors[merge->heap[0]];
    if (!cursor->advance(cursor, error))
        return false;
    if (!cursor->current.group)
        merge->heap[0] = merge->heap[--merge->heap_size];
    sift_down(merge, 0);
    return true;
}

static bool key_goes_on(const struct merge *merge)
{
    return merge->heap_size && least(merge)->group == merge->group &&
           bytes_equal(least(merge)->key, bytes_in(merge->key));
}

static bool pass_on_joined(struct merge *merge, const struct job *job, struct consumer consumer,
                           GError **error)
{
    bool continues = false;
    do {
        if (!job_goes_on(job, error) ||
            !consumer.take(consumer.context, least(merge), continues, error) ||
            !drop_least(merge, error))
            return false;
        continues = true;
    } while (key_goes_on(merge));
    return true;
}

static struct bytes copy_state(const struct merge *merge, GString *copy)
{
    buffer_clear(copy);
    bytes_append(copy, least(merge)->state);
    return bytes_in(copy);
}

static bool pass_on_combined(struct merge *merge, struct consumer consumer, GError **error)
{
    const struct group *group = merge->group;
    struct partial combined = { group, bytes_in(merge->key), copy_state(merge, merge->state), 0 };
    for (;;) {
        if (!drop_least(merge, error))
            return false;
        if (!key_goes_on(merge))
            return consumer.take(consumer.context, &combined, false, error);
        if (group->kind == REDUCER_FOLDS)
            aggregation_combine(group->aggregation, merge->state->str,
                                copy_state(merge, merge->more));
    }
}

bool merge_cursors(const struct job *job, struct cursor **cursors, size_t count,
                   struct consumer consumer, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) state = g_string_new(NULL);
    g_autoptr(GString) more = g_string_new(NULL);
    struct merge merge = {
        .cursors = cursors, .heap = g_new(size_t, count), .key = key, .state = state, .more = more
    };

    bool ok = fill_heap(&merge, count, error);
    while (ok && merge.heap_size) {
        merge.group = least(&merge)->group;
        buffer_clear(key);
        bytes_append(key, least(&merge)->key);
        if (group_joins(merge.group))
            ok = pass_on_joined(&merge, job, consumer, error);
        else
            ok = job_goes_on(job, error) && pass_on_combined(&merge, consumer, error);
    }
    for (size_t i = 0; i < count; i++)
        cursors[i]->free(cursors[i]);
    g_free(merge.heap);
    return ok;
}
