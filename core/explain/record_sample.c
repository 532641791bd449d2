#include "core/explain/record_sample.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MAX_SAMPLED_RECORDS = 12288,
    MAX_SAMPLED_BYTES = 12 << 20,
    MAX_SAMPLED_FIELDS = 250000,
    MAX_SAMPLED_LENGTH = 1 << 20,
};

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

/* Roughly, without parsing: each member of JSON and each key=value has one of these signs. */
static size_t count_fields(struct bytes raw)
{
    size_t count = 0;
    for (size_t i = 0; i < raw.len; i++)
        count += raw.data[i] == ',' || raw.data[i] == '=';
    return MIN(count, MAX_LISTED_FIELDS);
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
            sample->fields -= all[i].fields;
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
    copy.fields = count_fields(record->raw);
    g_array_append_val(sample->records, copy);
    sample->bytes += copy.raw.len;
    sample->fields += copy.fields;
    while (sample->fields > MAX_SAMPLED_FIELDS || sample->records->len > MAX_SAMPLED_RECORDS ||
           sample->bytes > MAX_SAMPLED_BYTES)
        thin_out(sample);
}
