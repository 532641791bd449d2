#include "core/cluster/ranges.h"

#include "core/input/stream.h"
#include "core/os.h"
#include "rules/error.h"

enum { MOST_RANGES = 100000 };

static bool can_be_spread(const struct job *job, GError **error)
{
    static const char remedy[] = "cannot be spread over machines; run this split on one";
    if (job->merge)
        return fail(error, ERROR_USAGE, "--merge %s", remedy);
    for (size_t i = 0; i < job->rules->rule_count; i++) {
        const struct rule *rule = &job->rules->rules[i];
        if (rule->enabled && rule->related)
            return fail(error, ERROR_USAGE, "`related` (rule %s) %s", rule->name, remedy);
    }
    for (size_t i = 0; i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        if (input->fd >= 0 || !(input->is_regular || input->unreadable))
            return fail(error, ERROR_USAGE,
                        "%s: a pipe or a device cannot be spread over machines; save it to a file "
                        "that all of them see",
                        input->name);
    }
    return true;
}

/* With `year`, a record's year depends on all the records before it, across inputs too. */
static bool counts_years(const struct job *job)
{
    return job->rules->time.first_year && job_needs_time(job);
}

static bool rules_allow_cuts(const struct job *job)
{
    struct ruleset_needs needs = ruleset_needs(job->rules);
    return !job->rules->encoding && job->rules->unwrap == UNWRAP_NONE && !needs.before &&
           !needs.after && !counts_years(job);
}

static bool is_plain(const struct job *job, const struct input *input)
{
    int fd = input_open(input, NULL);
    if (fd < 0)
        return false;
    struct stream *stream =
        stream_new(input, fd, &(struct stream_options){ .max_record = job->max_record });
    char first;
    bool plain = stream_read(stream, &first, 1, true, NULL) == 1 && stream_is_plain(stream);
    stream_free(stream);
    os_close(fd);
    return plain;
}

static void add_pieces(GArray *ranges, size_t index, uint64_t size, uint64_t split_size)
{
    for (uint64_t from = 0; from < size && ranges->len <= MOST_RANGES; from += split_size) {
        struct range piece = { index, 1, from, MIN(from + split_size, size) };
        g_array_append_val(ranges, piece);
    }
}

GArray *ranges_divide(const struct job *job, uint64_t split_size, GError **error)
{
    if (!can_be_spread(job, error))
        return NULL;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    bool may_cut = rules_allow_cuts(job), ties_families = counts_years(job);
    bool is_open = false; /* the last range is of whole inputs, `filled` bytes of them */
    uint64_t filled = 0;

    for (size_t i = 0; i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        bool is_tied = ties_families && input->continues_family;
        if (input->size > split_size && may_cut && is_plain(job, input)) {
            add_pieces(ranges, i, input->size, split_size);
            is_open = false;
        } else if (is_open && (is_tied || filled + input->size <= split_size)) {
            g_array_index(ranges, struct range, ranges->len - 1).input_count++;
            filled += input->size;
        } else {
            g_array_append_vals(ranges, &(struct range){ .first_input = i, .input_count = 1 }, 1);
            is_open = true;
            filled = input->size;
        }
    }
    if (ranges->len <= MOST_RANGES)
        return g_steal_pointer(&ranges);
    fail(error, ERROR_USAGE, "the inputs make more than %d ranges; raise --split-size",
         MOST_RANGES);
    return NULL;
}
