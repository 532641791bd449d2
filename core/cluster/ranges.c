#include "core/cluster/ranges.h"

#include "core/base/os.h"
#include "core/input/decoders/stream.h"
#include "core/input/feed.h"
#include "core/input/midnights.h"
#include "core/input/records/framer.h"
#include "core/job/policy.h"
#include "rules/base/error.h"

enum { MAX_RANGES = 100000, PROBE_SIZE = 4 << 10 };

static bool rules_allow_cuts(const struct job *job)
{
    struct ruleset_needs needs = ruleset_needs(job->rules);
    return !job->rules->encoding && !needs.before && !needs.after && !handover_ties_inputs(job);
}

static bool is_plain(const struct job *job, const struct input *input)
{
    int fd = input_open(input, NULL);
    if (fd < 0)
        return false;
    /* An input that is refused for its encoding stays whole, so that one range reports it. */
    struct stream_options options = stream_options_for(job);
    struct stream *stream = stream_new(input, fd, &options);
    char first;
    bool plain = stream_read(stream, &first, 1, true, NULL) == 1 && stream_is_plain(stream);
    stream_free(stream);
    os_close(fd);
    return plain;
}

/* The lines before a generation's first record start continue the last record of the one before it.
 * Only the first piece inherits that record, so it must hold them all: returns an offset past them.
 */
static uint64_t end_of_inherited_lines(struct job job, const struct input *input)
{
    job.limits.block_size = PROBE_SIZE;
    job.progress = NULL;
    struct framer *framer = input->continues_family ? framer_new(job.rules) : NULL;
    int fd = framer ? input_open(input, NULL) : -1;
    struct feed_options options = { .without_context = true };
    struct block_source *feed = fd < 0 ? NULL : feed_new(&job, input, fd, &options, NULL);
    struct block block;
    block_init(&block);
    uint64_t end = 0;
    while (feed && feed->next(feed, &block, NULL) == READ_BLOCK &&
           framer_first_line_continues(framer, block.text)) {
        end = feed_offset(feed);
        block_reset(&block);
    }
    block_destroy(&block);
    block_source_free(feed);
    framer_free(framer);
    return end;
}

static void add_pieces(GArray *ranges, const struct job *job, size_t index, uint64_t split_size)
{
    const struct input *input = job->inputs->pdata[index];
    uint64_t inherited = end_of_inherited_lines(*job, input), until = MAX(split_size, inherited);
    for (uint64_t from = 0; from < input->size && ranges->len <= MAX_RANGES;
         from = until, until += split_size) {
        struct range piece = { index, 1, from, MIN(until, input->size) };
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
        bool is_tied = input->continues_family && handover_ties_inputs(job);
        if (input->size > split_size && may_cut && is_plain(job, input) &&
            !midnights_are_counted(job, input)) {
            add_pieces(ranges, job, i, split_size);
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
    if (ranges->len <= MAX_RANGES)
        return g_steal_pointer(&ranges);
    fail(error, ERROR_USAGE, "the inputs make more than %d ranges; raise --split-size", MAX_RANGES);
    return NULL;
}
