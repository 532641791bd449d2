#include "core/explain/record_sample.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_SAMPLED_RECORDS = 12288, MAX_SAMPLED_BYTES = 12 << 20, MAX_SAMPLED_LENGTH = 1 << 20 };

void record_sample_init(struct record_sample *sample)
{
    *sample = (struct record_sample){
        .records = g_array_new(FALSE, FALSE, sizeof(struct sampled_record)),
        .limit = UINT64_MAX,
    };
}

void record_sample_destroy(struct record_sample *sample)
{
    for (guint i = 0; i < sample->records->len; i++)
        g_free((char *)g_array_index(sample->records, struct sampled_record, i).raw.data);
    g_array_unref(sample->records);
}

static bool is_kept(const struct record_sample *sample, uint64_t number)
{
    return XXH3_64bits(&number, sizeof number) <= sample->limit;
}

static void thin_out(struct record_sample *sample)
{
    struct sampled_record *all = (struct sampled_record *)sample->records->data;
    guint kept = 0;
    sample->limit -= sample->limit / 4;
    for (guint i = 0; i < sample->records->len; i++) {
        if (is_kept(sample, all[i].number)) {
            all[kept++] = all[i];
        } else {
            sample->bytes -= all[i].raw.len;
            g_free((char *)all[i].raw.data);
        }
    }
    g_array_set_size(sample->records, kept);
}

void record_sample_offer(struct record_sample *sample, const struct sampled_record *record)
{
    if (!is_kept(sample, record->number) || record->raw.len > MAX_SAMPLED_LENGTH)
        return;
    struct sampled_record copy = *record;
    copy.raw.data = g_memdup2(record->raw.data, record->raw.len);
    g_array_append_val(sample->records, copy);
    sample->bytes += copy.raw.len;
    while (sample->records->len > MAX_SAMPLED_RECORDS || sample->bytes > MAX_SAMPLED_BYTES)
        thin_out(sample);
}
