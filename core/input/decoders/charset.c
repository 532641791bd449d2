#include "core/input/decoders/charset.h"

enum {
    MAX_WIDE_HEAD = 512,
    MIN_WIDE_HEAD = 16,
    MIN_WIDE_WORD = 4, /* ASCII characters in a row */
};

/* Double-byte text is valid UTF-8 here and there by chance, so a run with more faults than
 * characters counts as invalid throughout. */
static void end_run(struct utf8_tally *tally)
{
    if (tally->run.broken > tally->run.valid) {
        tally->invalid += MAX(tally->run.bytes / 2, 1);
    } else {
        tally->valid += tally->run.valid;
        tally->invalid += tally->run.broken;
    }
    memset(&tally->run, 0, sizeof tally->run);
}

static void count_fault(struct utf8_tally *tally)
{
    tally->broken++;
    tally->run.broken++;
    tally->low = tally->high = 0;
}

/* The ranges are those of RFC 3629. */
static void begin_sequence(struct utf8_tally *tally, uint8_t byte)
{
    tally->wanted = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : 1;
    tally->low = byte == 0xe0 ? 0xa0 : byte == 0xf0 ? 0x90 : 0x80;
    tally->high = byte == 0xed ? 0x9f : byte == 0xf4 ? 0x8f : 0xbf;
    if (byte < 0xc2 || byte > 0xf4)
        count_fault(tally);
}

static void add_byte(struct utf8_tally *tally, uint8_t byte)
{
    bool continues = tally->wanted && (byte & 0xc0) == 0x80;
    if (tally->wanted && tally->high && (byte < tally->low || byte > tally->high))
        count_fault(tally);
    tally->run.bytes += byte >= 0x80;
    if (byte < 0x80) {
        tally->wanted = 0;
        end_run(tally);
    } else if (!continues) {
        begin_sequence(tally, byte);
    } else if (--tally->wanted == 0) {
        tally->run.valid += tally->high != 0;
    } else if (tally->high) {
        tally->low = 0x80;
        tally->high = 0xbf;
    }
}

static size_t skip_ascii(struct bytes text, size_t at)
{
    for (uint64_t words[4]; text.len - at >= sizeof words; at += sizeof words) {
        memcpy(words, text.data + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080)
            break;
    }
    while (at < text.len && (uint8_t)text.data[at] < 0x80)
        at++;
    return at;
}

void utf8_tally_add(struct utf8_tally *tally, struct bytes text)
{
    struct utf8_tally local = *tally; /* which text cannot alias, so it stays in registers */
    for (size_t at = 0; at < text.len; at++) {
        if (!local.run.bytes && !local.wanted && (at = skip_ascii(text, at)) == text.len)
            break;
        add_byte(&local, text.data[at]);
    }
    *tally = local;
}

void utf8_tally_skip(struct utf8_tally *tally)
{
    end_run(tally);
    tally->wanted = 3;
    tally->low = tally->high = 0;
}

bool utf8_tally_is_other_encoding(const struct utf8_tally *tally)
{
    struct utf8_tally ended = *tally;
    end_run(&ended);
    return ended.broken > 1 && ended.invalid > ended.valid;
}

static const struct wide_layout {
    const char *name;
    size_t width;
    bool is_big_endian;
} wide_layouts[] = {
    { "UTF-32LE", 4, false },
    { "UTF-32BE", 4, true },
    { "UTF-16LE", 2, false },
    { "UTF-16BE", 2, true },
};

static bool is_ascii_text(uint32_t unit)
{
    return unit < 0x80 && (g_ascii_isprint(unit) || g_ascii_isspace(unit) || unit == '\033');
}

/* How many ASCII characters head has in this layout, or 0 if it does not look like such text. NULs
 * that stray into 8-bit text do not keep to one side of a unit, nor pad every line end. */
static size_t count_wide_ascii(struct bytes head, const struct wide_layout *layout, bool is_8_bit)
{
    size_t units = 0, ascii = 0, line_ends = 0, word = 0, longest_word = 0, stray = 0;
    for (size_t at = 0; at + layout->width <= head.len; at += layout->width) {
        uint32_t unit = 0;
        for (size_t i = 0; i < layout->width; i++)
            unit = unit << 8 |
                   (uint8_t)head.data[at + (layout->is_big_endian ? i : layout->width - 1 - i)];
        if (unit > 0x10ffff)
            return 0;
        units += unit != 0;
        ascii += is_ascii_text(unit);
        line_ends += unit == '\n';
        stray += unit && !(unit & 0xff);
        word = is_ascii_text(unit) ? word + 1 : 0;
        longest_word = MAX(longest_word, word);
    }
    bool is_mostly_ascii = longest_word > 1 && ascii * 4 > units * 3;
    bool has_wide_lines = (line_ends || !memchr(head.data, '\n', head.len)) && stray <= ascii &&
                          (longest_word >= MIN_WIDE_WORD ||
                           (line_ends && units > 1 && (layout->width > 2 || !is_8_bit)));
    return is_mostly_ascii || has_wide_lines ? ascii : 0;
}

/* Apart from its NULs, could this be UTF-8 or Latin-1? Alphabets in UTF-16 are full of control
 * bytes, and Chinese of high ones. */
static bool looks_8_bit(struct bytes head)
{
    struct utf8_tally tally = { 0 };
    utf8_tally_add(&tally, head);
    size_t controls = 0, high = 0;
    for (size_t i = 0; i < head.len; i++) {
        controls += head.data[i] > 0 && head.data[i] < '\a';
        high += (uint8_t)head.data[i] >= 0x80;
    }
    return controls * 4 < head.len &&
           (high * 6 < head.len || !utf8_tally_is_other_encoding(&tally));
}

const char *wide_encoding_of(struct bytes head, bool *undecided)
{
    head.len = MIN(head.len, MAX_WIDE_HEAD);
    bool has_nul = memchr(head.data, '\0', head.len) != NULL;
    *undecided |= head.len < (has_nul ? MIN_WIDE_HEAD : 2) && !memchr(head.data, '\n', head.len);
    if (!has_nul)
        return NULL;

    const char *best = NULL;
    bool is_8_bit = looks_8_bit(head);
    for (size_t i = 0, most = 0; i < G_N_ELEMENTS(wide_layouts); i++) {
        size_t ascii = count_wide_ascii(head, &wide_layouts[i], is_8_bit);
        if (ascii > most) {
            most = ascii;
            best = wide_layouts[i].name;
        }
    }
    return best;
}
