#include "core/cluster/ranges.h"

#include "core/input/midnights.h"
#include "core/input/stream.h"
#include "core/os.h"
#include "core/policy.h"
#include "rules/error.h"

enum { MOST_RANGES = 100000 };

static bool rules_allow_cuts(const struct job *job)
{
    struct ruleset_needs needs = ruleset_needs(job->rules);
    return !job->rules->encoding && job->rules->unwrap == UNWRAP_NONE && !needs.before &&
           !needs.after && !job_counts_years(job);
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
    if (!job_check(job, RUN_CLUSTER, error))
        return NULL;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    bool may_cut = rules_allow_cuts(job);
    bool is_open = false; /* the last range is of whole inputs, `filled` bytes of them */
    uint64_t filled = 0;

    for (size_t i = 0; i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        bool is_tied = job_inherits_year(job, input);
        if (input->size > split_size && may_cut && is_plain(job, input) &&
            !midnights_are_counted(job, input)) {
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
