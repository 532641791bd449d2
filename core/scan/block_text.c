#include "core/scan/block_text.h"

static struct rewritten rewritten_new(void)
{
    return (struct rewritten){ g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
}

static void rewritten_free(struct rewritten copy)
{
    g_string_free(copy.text, TRUE);
    g_array_unref(copy.starts);
}

static uint32_t *rewritten_begin(struct rewritten copy, size_t count)
{
    buffer_clear(copy.text);
    uint32_t *starts = (uint32_t *)g_array_set_size(copy.starts, count + 1)->data;
    starts[0] = 0;
    return starts;
}

void block_text_init(struct block_text *text, const struct ruleset *rules)
{
    *text = (struct block_text){ .withheld = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                 .masker = rules->mask_count ? masker_new(rules) : NULL,
                                 .prefilter_scan = prefilter_scan_new(),
                                 .masked_copy = rewritten_new(),
                                 .colourless_copy = rewritten_new() };
}

void block_text_destroy(struct block_text *text)
{
    g_array_unref(text->withheld);
    masker_free(text->masker);
    prefilter_scan_free(text->prefilter_scan);
    rewritten_free(text->masked_copy);
    rewritten_free(text->colourless_copy);
}

/* It is quicker, and what masks need, to take out only the colours. */
static void strip_colours(struct block_text *text, const struct records *records, bool only_colours)
{
    text->colourless = text->masked;
    if (!records->may_hide)
        return;
    struct rewritten copy = text->colourless_copy;
    uint32_t *starts = rewritten_begin(copy, records->count);
    for (size_t i = 0; i < records->count; i++) {
        if (only_colours)
            append_without_colours(copy.text, run_records(text->masked, i, 1));
        else
            append_shown(copy.text, run_records(text->masked, i, 1), NULL);
        starts[i + 1] = copy.text->len;
    }
    text->colourless = (struct record_run){ bytes_in(copy.text), starts };
}

static void copy_unchanged(struct rewritten copy, struct record_run from, size_t first,
                           size_t until)
{
    uint32_t *starts = (uint32_t *)copy.starts->data, shift = starts[first] - from.starts[first];
    for (size_t i = first + 1; i <= until; i++)
        starts[i] = from.starts[i] + shift;
    bytes_append(copy.text, run_records(from, first, until - first));
}

static void mask(struct block_text *text, size_t count, const struct prefilter *prefilter)
{
    struct record_run original = text->masked;
    struct rewritten copy = text->masked_copy;
    uint32_t *starts = rewritten_begin(copy, count);
    size_t copied = 0;
    prefilter_scan_run(text->prefilter_scan, prefilter, text->colourless.text,
                       text->colourless.starts, count);
    for (uint32_t i = 0; (i = prefilter_scan_next(text->prefilter_scan, i)) < count; i++) {
        struct bytes raw = run_records(original, i, 1);
        struct bytes masked =
            masker_apply(text->masker, raw, prefilter_scan_candidates(text->prefilter_scan, i));
        if (masked.data == raw.data)
            continue;
        copy_unchanged(copy, original, copied, i);
        bytes_append(copy.text, masked);
        starts[copied = i + 1] = copy.text->len;
        text->masked_count++;
        if (!masked.data)
            g_array_append_val(text->withheld, i);
    }
    if (copied) {
        copy_unchanged(copy, original, copied, count);
        text->masked = (struct record_run){ bytes_in(copy.text), starts };
    }
}

void block_text_load(struct block_text *text, const struct records *records,
                     const struct prefilter *mask_prefilter)
{
    text->withheld->len = text->masked_count = 0;
    text->masked =
        (struct record_run){ bytes_slice(records->text, 0, records->starts[records->count]),
                             records->starts };
    bool hides_text = records->may_hide && has_hidden_text(text->masked.text);
    strip_colours(text, records, !hides_text || text->masker);
    if (!text->masker)
        return;
    /* A mask sees such a record in two forms, and the prefilter would read only one. */
    mask(text, records->count, hides_text ? NULL : mask_prefilter);
    if (text->masked_count || hides_text)
        strip_colours(text, records, !hides_text);
}
