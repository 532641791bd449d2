#include "core/format/formats/mybatis/prefix.h"

#include "rules/field/record.h"

enum {
    MAX_ID_LENGTH = 7, /* of a process or thread; a longer number is a time */
    MAX_TIME_LENGTH = 40,
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

enum word_kind { WORD_NAME, WORD_NUMBER, WORD_CLOCK };

struct word {
    enum word_kind kind;
    struct bytes text;
    bool may_be_id;
};

struct words {
    struct bytes prefix;
    size_t at;
    bool in_brackets;
};

static bool separates_words(char c)
{
    static const bool punctuation[UCHAR_MAX + 1] = {
        ['['] = true, [']'] = true, ['('] = true, [')'] = true, ['{'] = true, ['}'] = true,
        ['|'] = true, [','] = true, [':'] = true, ['='] = true, ['"'] = true,
    };
    return (unsigned char)c <= ' ' || punctuation[(unsigned char)c];
}

static bool is_word(struct bytes word, const char *wanted)
{
    return word.len == strlen(wanted) && g_ascii_strncasecmp(word.data, wanted, word.len) == 0;
}

static bool holds(struct bytes word, const char *part)
{
    return memmem(word.data, word.len, part, strlen(part));
}

/* Of the letters that stand for levels, only MyBatis's own is not more likely a name. */
static bool is_level(struct bytes word)
{
    return is_log_level(word) || is_word(word, "d");
}

static bool looks_like_thread(struct bytes word, bool in_brackets)
{
    if (!g_ascii_isalpha(word.data[0]))
        return false;
    bool has_shape =
        in_brackets || is_word(word, "main") || holds(word, "exec-") || holds(word, "hread-");
    return has_shape && !holds(word, ".") && !holds(word, "Mapper") && !is_level(word);
}

/* A time, a date or a count, if that is what stands at words->at. */
static bool take_figures(struct words *words, struct word *word)
{
    struct bytes prefix = words->prefix;
    size_t start = words->at, end = start;
    if (!g_ascii_isdigit(prefix.data[start]))
        return false;
    bool all_digits = true;
    for (; end < MIN(prefix.len, start + MAX_TIME_LENGTH); end++) {
        if (g_ascii_isdigit(prefix.data[end]))
            continue;
        if (!is_one_of(prefix.data[end], "-/:.,+TZ"))
            break;
        all_digits = false;
    }
    bool alone_in_brackets =
        start && prefix.data[start - 1] == '[' && end < prefix.len && prefix.data[end] == ']';
    if (bytes_start_with(bytes_slice(prefix, end, prefix.len), "ms"))
        end += 2;
    if (end < prefix.len && !separates_words(prefix.data[end]))
        return false;

    *word =
        (struct word){ WORD_NUMBER, bytes_slice(prefix, start, end),
                       all_digits && start && prefix.data[start - 1] != ':' &&
                           g_ascii_isdigit(prefix.data[end - 1]) && end - start <= MAX_ID_LENGTH };
    if (holds(word->text, ":"))
        word->kind = WORD_CLOCK;
    else if (alone_in_brackets && all_digits && end - start <= MAX_ID_LENGTH)
        word->kind = WORD_NAME;
    words->at = end;
    return true;
}

static bool next_word(struct words *words, struct word *word)
{
    struct bytes prefix = words->prefix;
    for (; words->at < prefix.len && separates_words(prefix.data[words->at]); words->at++)
        if (prefix.data[words->at] == '[' || prefix.data[words->at] == ']')
            words->in_brackets = prefix.data[words->at] == '[';
    if (words->at == prefix.len)
        return false;
    if (take_figures(words, word))
        return true;
    size_t start = words->at;
    while (words->at < prefix.len && !separates_words(prefix.data[words->at]))
        words->at++;
    *word = (struct word){ WORD_NAME, bytes_slice(prefix, start, words->at), false };
    return true;
}

static void append_word(GString *out, struct bytes word)
{
    bytes_append(out, word);
    g_string_append_c(out, ' ');
}

static void append_numbers(struct bytes prefix, bool only_ids, GString *out)
{
    struct words words = { .prefix = prefix };
    for (struct word word; next_word(&words, &word);)
        if (word.kind == WORD_NUMBER && (word.may_be_id || !only_ids))
            append_word(out, word.text);
    g_string_append_c(out, '\0');
}

bool prefix_append_parts(struct bytes prefix, struct bytes arrow, GString *out)
{
    struct words words = { .prefix = prefix };
    size_t numbers_end = 0, ids_end = 0;
    bool names_thread = false;
    for (struct word word; next_word(&words, &word);) {
        if (word.kind == WORD_NAME) {
            names_thread = names_thread || looks_like_thread(word.text, words.in_brackets);
            append_word(out, word.text);
        } else if (word.kind == WORD_NUMBER) {
            numbers_end = words.at;
            ids_end = word.may_be_id ? words.at : ids_end;
        }
    }
    bytes_append(out, arrow);
    g_string_append_c(out, '\0');
    append_numbers(bytes_slice(prefix, 0, numbers_end), false, out);
    append_numbers(bytes_slice(prefix, 0, ids_end), true, out);
    return names_thread;
}

/* For a header that no layout knows. Absent if the line has none. */
static struct bytes first_level(struct bytes line)
{
    struct words words = { .prefix = line };
    for (struct word word; next_word(&words, &word);)
        if (is_level(word.text))
            return word.text;
    return (struct bytes){ 0 };
}

/* MyBatis logs at DEBUG. Another level needs a logger that can be passing its lines on. */
static bool may_relay_mybatis(struct bytes line)
{
    static const char *const hints[] = { "stdout", "stderr", "systemout", "batis", "mapper",
                                         "dao",    "sql",    "jdbc",      "debug" };
    g_autoptr(GString) lower = g_string_ascii_down(g_string_new_len(line.data, (gssize)line.len));
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (holds(bytes_in(lower), hints[i]))
            return true;
    return false;
}

/* A word of a sentence, as opposed to a name with dots or digits. */
static bool is_prose(struct bytes word)
{
    for (size_t i = 0; i < word.len; i++)
        if (!g_ascii_isalpha(word.data[i]) && (unsigned char)word.data[i] < 0x80)
            return false;
    return !holds(word, "Mapper");
}

/* A header, read from its level on. What stands in brackets belongs to it, wherever that is. */
struct header {
    int depth; /* of brackets */
    bool in_quotes, has_logger, has_separator;
    bool has_ended;       /* at a separator after the logger */
    bool has_loose_word;  /* since the last separator, where a header has none */
    unsigned prose_words; /* in a row */
};

static void read_punctuation(struct header *header, struct bytes text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        header->depth += is_one_of(c, "[({") - (header->depth && is_one_of(c, "])}"));
        header->in_quotes ^= c == '"';
        bool separates = c == '-' || (c == ':' && i + 1 < text.len && text.data[i + 1] == ' ');
        if (header->depth || !(separates || c == '|'))
            continue;
        header->has_separator = true;
        header->has_ended |= separates && header->has_logger;
        header->has_loose_word = false;
        header->prose_words = 0;
    }
}

/* False if only a message can have this word here. */
static bool read_word(struct header *header, struct bytes word, bool follows_level)
{
    if (header->depth || is_level(word) || looks_like_thread(word, false))
        return true;
    bool prose = is_prose(word), is_class = g_ascii_isalpha(word.data[0]) && holds(word, ".");
    header->prose_words = prose ? header->prose_words + 1 : 0;
    header->has_loose_word |=
        header->has_ended || (prose && (header->has_logger || header->has_separator));
    header->has_logger |= is_class || (follows_level && g_ascii_isalpha(word.data[0]));
    return !(prose && header->has_ended) && !(header->prose_words > 1 && header->has_separator);
}

/* Reads line from `start` on. The words up to level, which may be absent, are the header's. */
static bool begins_message(struct bytes line, size_t start, struct header header,
                           struct bytes level)
{
    struct words words = { .prefix = line, .at = start };
    const char *done = line.data + start;
    for (struct word word; next_word(&words, &word);) {
        if (word.text.data[0] == '-' && word.text.data[word.text.len - 1] == '-')
            continue;
        read_punctuation(&header, (struct bytes){ done, word.text.data - done });
        done = word.text.data + word.text.len;
        if (level.data && word.text.data <= level.data)
            header = (struct header){ .depth = header.depth,
                                      .in_quotes = header.in_quotes,
                                      .has_logger = header.has_logger };
        else if (word.kind != WORD_CLOCK && !read_word(&header, word.text, level.data))
            return true;
    }
    read_punctuation(&header, (struct bytes){ done, line.data + line.len - done });
    return header.depth || header.in_quotes || header.has_loose_word || header.prose_words > 1;
}

/* What a layout leaves to the message may still be columns of the header, such as a request's id.
 */
static bool message_goes_before(struct bytes prefix, const struct layout_match *layout)
{
    bool has_logger = layout_part(layout, "logger").data;
    struct bytes known = bytes_slice(prefix, 0, layout->header_len);
    while (known.len && known.data[known.len - 1] == ' ')
        known.len--;
    bool is_separated = known.len && is_one_of(known.data[known.len - 1], "-:|");
    struct header header = { .has_logger = has_logger,
                             .has_separator = is_separated,
                             .has_ended = has_logger && is_separated };
    return begins_message(prefix, layout->header_len, header, bytes_slice(prefix, 0, 0));
}

bool prefix_quotes_arrow(struct bytes prefix, struct fields *fields)
{
    if (!prefix.len)
        return false;
    if (is_one_of(prefix.data[prefix.len - 1], "'`"))
        return true;
    const char *line_end = memrchr(prefix.data, '\n', prefix.len);
    size_t line_start = line_end ? line_end + 1 - prefix.data : 0;
    struct bytes line = bytes_slice(prefix, line_start, prefix.len);
    const struct layout_match *layout = record_layout(fields);
    if (layout->level && line_start <= layout->header_len && layout->header_len <= prefix.len)
        return (layout->level > LEVEL_DEBUG && !may_relay_mybatis(line)) ||
               message_goes_before(prefix, layout);

    struct bytes level = first_level(line);
    if (!level.data)
        return line_end || begins_message(line, 0, (struct header){ 0 }, level);
    return (log_level_parse(level) > LEVEL_DEBUG && !may_relay_mybatis(line)) ||
           begins_message(line, 0, (struct header){ 0 }, level);
}
