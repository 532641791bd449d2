/* The calls of stream.h that know a job. */
#include "core/input/decoders/stream.h"

#include "core/base/os.h"
#include "core/job/job.h"
#include "rules/file/keys.h"

static bool needs_utf8(const struct pattern *pattern)
{
    return pattern && pattern_needs_utf8(pattern);
}

static bool tests_need_utf8(const struct pattern_test *tests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tests[i].condition ? !g_str_is_ascii(test_source(&tests[i]))
                               : needs_utf8(tests[i].pattern))
            return true;
    return false;
}

/* SQL does because the second byte of a GBK or Shift JIS character may be a backslash. */
static bool rule_needs_utf8(const struct rule *rule)
{
    return needs_utf8(rule->related) || rule->format_traits & CHOICE_WRITES_SQL ||
           tests_need_utf8(rule->tests, rule->test_count);
}

static bool rules_need_utf8(const struct ruleset *rules)
{
    bool needs = needs_utf8(rules->record_start) || needs_utf8(rules->time.match) ||
                 (rules->time.format && !g_str_is_ascii(rules->time.format));
    g_autofree char *layouts = layout_list_key(&rules->layouts);
    needs |= !g_str_is_ascii(layouts) || tests_need_utf8(rules->filters, rules->filter_count);
    for (size_t i = 0; i < rules->mask_count && !needs; i++)
        needs = needs_utf8(rules->masks[i]);
    for (size_t i = 0; i < rules->rule_count && !needs; i++)
        needs = rules->rules[i].enabled && rule_needs_utf8(&rules->rules[i]);
    return needs;
}

struct stream_options stream_options_for(const struct job *job)
{
    bool needs = !job->rules->encoding && rules_need_utf8(job->rules);
    return (struct stream_options){
        .rules = job->rules,
        .needs_utf8 = needs,
        .is_staged = needs && !ruleset_needs(job->rules).writes_stdout,
        .max_record = job->limits.max_record,
        .cancel = job->progress ? &job->progress->cancel : NULL,
    };
}

bool stream_check_text(const struct job *job, const struct input *input, GError **error)
{
    int fd = input_open(input, error);
    if (fd < 0)
        return false;
    struct stream_options options = stream_options_for(job);
    struct stream *stream = stream_new(input, fd, &options);
    char first;
    bool is_readable = stream_read(stream, &first, 1, true, error) != STREAM_FAILED;
    stream_free(stream);
    os_close(fd);
    return is_readable;
}
