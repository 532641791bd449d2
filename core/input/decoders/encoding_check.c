#include "core/input/decoders/encoding_check.h"

#include "rules/base/error.h"

enum {
    PIECE_SIZE = 128 << 10,
    SAMPLES = 256,
    SAMPLE_SIZE = 16 << 10,
    MIN_SAMPLED_FILE = 4 * SAMPLES * SAMPLE_SIZE,
};

/* True if the samples are so one-sided, and so dense with characters, that no stretch between two
 * of them could outweigh what they stand for. */
static bool samples_decide(const struct source *source, char *buffer, struct utf8_tally *tally)
{
    uint64_t size = source->input->size;
    for (size_t i = 0; i < SAMPLES && size >= MIN_SAMPLED_FILE; i++) {
        ssize_t got =
            input_pread(source->input, source->fd, buffer, SAMPLE_SIZE, size / SAMPLES * i);
        utf8_tally_add(tally, (struct bytes){ buffer, MAX(got, 0) });
        utf8_tally_skip(tally);
    }
    uint64_t more = MAX(tally->valid, tally->invalid), fewer = MIN(tally->valid, tally->invalid);
    return more > 2 * fewer + SAMPLE_SIZE;
}

/* Damage ends the count, and is left for the stream that is read in earnest to report. */
static bool count_file(struct encoding_check *check, struct source *source)
{
    struct stream_options options = source->options;
    options.needs_utf8 = false;
    struct stream *stream = stream_new(source->input, source->fd, &options);
    g_autofree char *buffer = g_malloc(PIECE_SIZE);
    check->tally = (struct utf8_tally){ 0 };
    check->counted = 0;
    for (ssize_t got; (got = stream_read(stream, buffer, PIECE_SIZE, true, NULL)) > 0;) {
        if (options.cancel && *options.cancel) {
            fail(&source->failure, ERROR_CANCELLED, "cancelled");
            break;
        }
        utf8_tally_add(&check->tally, (struct bytes){ buffer, got });
        bool is_first = !check->counted;
        check->counted += got;
        struct utf8_tally sampled = { 0 };
        if (is_first && stream_is_plain(stream) && samples_decide(source, buffer, &sampled)) {
            check->tally = sampled;
            check->counted = source->input->size;
            break;
        }
    }
    stream_free(stream);
    return !g_error_matches(source->failure, LOGSPLIT_ERROR, ERROR_CANCELLED);
}

static bool refuse(const struct encoding_check *check, struct source *source)
{
    g_clear_error(&source->failure);
    source_fail(source,
                "its text is not UTF-8, and what the rules do depends on that" ENCODING_REMEDY
                "NAME, such as GBK or LATIN1, to read it");
    /* Records of the input are in the run's files by now. Only a failed run takes them back. */
    if (check->has_passed_text && source->options.is_staged)
        source->failure->code = ERROR_FAILED;
    return false;
}

bool encoding_check_piece(struct encoding_check *check, struct source *source, struct bytes piece)
{
    const struct stream_options *options = &source->options;
    bool is_regular = source->input->is_regular;
    bool counts_file = is_regular && !check->has_begun && !options->starts_within;
    check->has_begun = true;
    if (counts_file && !count_file(check, source))
        return false;

    uint64_t end = check->offset + piece.len;
    if (end > check->counted) {
        if (check->offset > check->counted)
            utf8_tally_skip(&check->tally);
        size_t fresh = end - MAX(check->offset, check->counted);
        utf8_tally_add(&check->tally, bytes_slice(piece, piece.len - fresh, piece.len));
        check->counted = end;
    }
    check->offset = end;

    /* While a run can be taken back, the rest of a pipe may yet outweigh what has come. */
    bool can_wait = options->is_staged && !is_regular && check->has_passed_text && piece.len;
    if (!can_wait && utf8_tally_is_other_encoding(&check->tally)) {
        if (is_regular && !counts_file && !count_file(check, source))
            return false;
        if (utf8_tally_is_other_encoding(&check->tally))
            return refuse(check, source);
    }
    check->has_passed_text = true;
    return true;
}
