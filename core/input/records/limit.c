#include "core/input/records/limit.h"

#include "core/input/records/records.h"
#include "rules/base/error.h"
#include "rules/field/json_fields.h"
#include "rules/text/visible.h"

bool has_only_crs(struct bytes text)
{
    return text.len && !memchr(text.data, '\n', text.len) && memchr(text.data, '\r', text.len - 1);
}

bool refuse_long_record(const struct job *job, const struct input *input, struct bytes record,
                        uint64_t offset, GError **error)
{
    const char *cause = "";
    if (offset <= strlen(UTF8_BOM) && job->rules->names_fields && json_begins_array(record))
        cause = "it is one JSON array, so convert it with jq -c '.[]', or ";
    else if (has_only_crs(without_line_end(record)))
        cause = "if the CRs in it are line ends, convert them with tr '\\r' '\\n', or ";
    else if (bytes_first_line(record).len + 1 < record.len)
        cause = "check that record-start or multiline fits this log, or ";
    return fail(error, ERROR_FAILED,
                "%s: the record at byte %" G_GUINT64_FORMAT " is longer than %zu bytes; %sraise "
                "--max-record",
                input->name, offset, job->limits.max_record, cause);
}

bool check_record_lengths(const struct job *job, const struct block *block, bool groups_lines,
                          GError **error)
{
    if (block->text.len <= job->limits.max_record + 1)
        return true;
    struct records records;
    records_init(&records, groups_lines ? job->rules : &(struct ruleset){ 0 });
    records_load(&records, block);
    bool fits = true;
    for (size_t i = 0; fits && i < records.count; i++)
        fits = records_at(&records, i).len <= job->limits.max_record + 1 ||
               refuse_long_record(job, block->input, records_at(&records, i),
                                  block->offset + records_offset(&records, i), error);
    records_destroy(&records);
    return fits;
}
