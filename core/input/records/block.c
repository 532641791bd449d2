#include "core/input/records/block.h"

#include "core/input/midnights.h"
#include "core/input/records/head.h"
#include "core/input/records/mapping.h"
#include "rules/base/error.h"

/* Storage that one huge record has inflated is not kept. */
enum { MAX_KEPT_STORAGE_SIZE = 8 << 20 };

void block_init(struct block *block)
{
    *block = (struct block){ .marks = g_array_new(FALSE, FALSE, sizeof(struct mark)),
                             .storage = g_string_new(NULL) };
}

static void drop_heads(struct block *block)
{
    g_slist_free_full(block->heads, (GDestroyNotify)record_head_unref);
}

void block_reset(struct block *block)
{
    drop_heads(block);
    if (block->mapping) {
        mapping_done_with(block->mapping, block->text);
        mapping_unref(block->mapping);
    }
    midnights_unref(block->midnights);
    if (block->storage->allocated_len > MAX_KEPT_STORAGE_SIZE) {
        g_string_free(block->storage, TRUE);
        block->storage = g_string_new(NULL);
    }
    buffer_clear(block->storage);
    *block =
        (struct block){ .marks = g_array_set_size(block->marks, 0), .storage = block->storage };
}

void block_destroy(struct block *block)
{
    drop_heads(block);
    mapping_unref(block->mapping);
    midnights_unref(block->midnights);
    g_array_unref(block->marks);
    g_string_free(block->storage, TRUE);
}

void block_add_record(struct block *block, struct bytes raw, struct mark mark)
{
    if (!block->marks->len) {
        block->input = mark.input;
        block->offset = mark.offset;
    }
    bytes_append(block->storage, raw);
    block->text = bytes_in(block->storage);
    mark.end = block->text.len;
    g_array_append_val(block->marks, mark);
    if (G_UNLIKELY(mark.continues))
        block->heads = g_slist_prepend(block->heads, record_head_ref(mark.continues));
}

void block_continue(struct block *block, struct record_head *head)
{
    block->continues = head;
    block->heads = g_slist_prepend(block->heads, record_head_ref(head));
}

bool block_check(const struct block *block, GError **error)
{
    return !block->mapping || mapping_check(block->mapping) || fail_truncated(error, block->input);
}

bool block_detach(struct block *block, GError **error)
{
    if (!block->mapping)
        return true;
    bytes_append(block->storage, block->text);
    bool intact = block_check(block, error);
    mapping_done_with(block->mapping, block->text);
    g_clear_pointer(&block->mapping, mapping_unref);
    block->text = bytes_in(block->storage);
    return intact;
}

bool fail_truncated(GError **error, const struct input *input)
{
    return fail(error, ERROR_DAMAGED,
                "%s: truncated or rewritten while it was being read; --follow or "
                "--state reads a log through its rotation",
                input->name);
}

void block_source_free(struct block_source *source)
{
    if (source)
        source->free(source);
}
