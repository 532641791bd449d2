#include "core/input/records/head.h"

#include "core/base/shared.h"
#include "core/input/records/framer.h"

#define HEAD_SAVED "(ayau" SAVED_TIME SAVED_TIME SAVED_TIME ")"

/* A head is copied and saved at each pause, so it stops growing with its tails here. */
enum { MAX_TAIL_BYTES_KEPT = 256 << 10 };

static void clear_head(void *data)
{
    struct record_head *head = data;
    g_string_free(head->text, TRUE);
    input_free(head->input);
}

struct record_head *record_head_new(struct record_head *earlier, struct bytes raw,
                                    const struct input *input, struct timestamp time,
                                    const struct job *job)
{
    if (earlier &&
        (!earlier->text->len || earlier->text->len - earlier->ends[0] > MAX_TAIL_BYTES_KEPT))
        return record_head_ref(earlier);
    struct record_head *head = shared_new(sizeof *head, clear_head);
    *head = earlier
                ? *earlier
                : (struct record_head){ .time = time, .since = job->since, .until = job->until };
    head->input = input_copy(earlier ? earlier->input : input);
    head->text = g_string_new(NULL);
    if (earlier)
        bytes_append(head->text, bytes_in(earlier->text));
    append_without_holes(head->text, raw);
    head->piece_count = MIN(head->piece_count + 1, MAX_HEAD_PIECES);
    head->ends[head->piece_count - 1] = head->text->len;
    return head;
}

struct record_head *record_head_ref(struct record_head *head)
{
    return shared_ref(head);
}

void record_head_unref(struct record_head *head)
{
    shared_unref(head);
}

void record_head_save_at(GVariantDict *extras, const char *name, size_t number,
                         const struct record_head *head, struct masker *masker)
{
    if (!head)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    struct bytes whole = masked_or_same(masker, bytes_in(head->text));
    if (whole.data)
        bytes_append(text, whole);
    GVariantBuilder ends;
    g_variant_builder_init(&ends, G_VARIANT_TYPE("au"));
    for (size_t i = 0; i + 1 < head->piece_count; i++) {
        struct bytes start =
            masked_or_same(masker, bytes_slice(bytes_in(head->text), 0, head->ends[i]));
        /* A secret that spans two pieces makes them one. */
        if (start.data && start.len < text->len && memcmp(start.data, text->str, start.len) == 0)
            g_variant_builder_add(&ends, "u", (guint32)start.len);
    }
    g_autofree char *key = g_strdup_printf("%s-%zu", name, number);
    g_variant_dict_insert(extras, key, "(@ayau***)", save_bytes(bytes_in(text)), &ends,
                          save_time(head->time), save_time(head->since), save_time(head->until));
}

struct record_head *record_head_restore_at(GVariantDict *extras, const char *name, size_t number,
                                           const struct input *input)
{
    g_autofree char *key = g_strdup_printf("%s-%zu", name, number);
    g_autoptr(GVariant) saved =
        g_variant_dict_lookup_value(extras, key, G_VARIANT_TYPE(HEAD_SAVED));
    if (!saved)
        return NULL;
    g_autoptr(GVariant) text = NULL, time = NULL, since = NULL, until = NULL;
    g_autoptr(GVariantIter) ends = NULL;
    g_variant_get(saved, "(@ayau***)", &text, &ends, &time, &since, &until);
    struct record_head *head = shared_new(sizeof *head, clear_head);
    *head = (struct record_head){ .text = g_string_new(NULL),
                                  .input = input_copy(input),
                                  .time = restore_time(time),
                                  .since = restore_time(since),
                                  .until = restore_time(until) };
    if (restore_bytes(text).len)
        bytes_append(head->text, restore_bytes(text));
    for (guint32 end;
         head->piece_count < MAX_HEAD_PIECES - 1 && g_variant_iter_next(ends, "u", &end);)
        head->ends[head->piece_count++] = MIN(end, head->text->len);
    head->ends[head->piece_count++] = head->text->len;
    return head;
}
