#include "rules/text/log_level.h"

enum { MAX_LEVEL_LENGTH = 15 };

struct level_word {
    char word[MAX_LEVEL_LENGTH + 1];
    enum log_level level;
};

/* The commonest come first. */
static const struct level_word plain_words[] = {
    { "info", LEVEL_INFO },        { "debug", LEVEL_DEBUG },  { "warn", LEVEL_WARN },
    { "error", LEVEL_ERROR },      { "warning", LEVEL_WARN }, { "trace", LEVEL_TRACE },
    { "fatal", LEVEL_FATAL },      { "notice", LEVEL_INFO },  { "crit", LEVEL_FATAL },
    { "critical", LEVEL_FATAL },   { "severe", LEVEL_ERROR }, { "fine", LEVEL_DEBUG },
    { "finer", LEVEL_TRACE },      { "finest", LEVEL_TRACE }, { "verbose", LEVEL_TRACE },
    { "alert", LEVEL_FATAL },      { "emerg", LEVEL_FATAL },  { "emergency", LEVEL_FATAL },
    { "panic", LEVEL_FATAL },      { "dpanic", LEVEL_FATAL }, { "err", LEVEL_ERROR },
    { "inf", LEVEL_INFO },         { "wrn", LEVEL_WARN },     { "dbg", LEVEL_DEBUG },
    { "trc", LEVEL_TRACE },        { "ftl", LEVEL_FATAL },    { "vrb", LEVEL_TRACE },
    { "erro", LEVEL_ERROR },       { "eror", LEVEL_ERROR },   { "debu", LEVEL_DEBUG },
    { "debg", LEVEL_DEBUG },       { "dbug", LEVEL_DEBUG },   { "fata", LEVEL_FATAL },
    { "trac", LEVEL_TRACE },       { "trce", LEVEL_TRACE },   { "pani", LEVEL_FATAL },
    { "information", LEVEL_INFO }, { "trivia", LEVEL_TRACE }, { "informational", LEVEL_INFO },
};

/* These have other meanings too, so only their place makes them levels. */
static const struct level_word placed_words[] = {
    { "i", LEVEL_INFO },
    { "d", LEVEL_DEBUG },
    { "w", LEVEL_WARN },
    { "e", LEVEL_ERROR },
    { "f", LEVEL_FATAL },
    { "v", LEVEL_TRACE },
    { "t", LEVEL_TRACE },
    { "n", LEVEL_INFO },
    { "c", LEVEL_FATAL },
    { "a", LEVEL_FATAL },
    { "log", LEVEL_INFO },
    { "note", LEVEL_INFO },
    { "system", LEVEL_INFO },
    { "config", LEVEL_INFO },
    { "success", LEVEL_INFO },
    { "message", LEVEL_INFO },
    { "fail", LEVEL_ERROR },
    { "silly", LEVEL_TRACE },
    { "assert", LEVEL_FATAL },
    { "in", LEVEL_INFO },
    { "wa", LEVEL_WARN },
    { "er", LEVEL_ERROR },
    { "db", LEVEL_DEBUG },
    { "cr", LEVEL_FATAL },
    /* java.util.logging speaks the user's language. */
    { "infos", LEVEL_INFO },
    { "warnung", LEVEL_WARN },
    { "avertissement", LEVEL_WARN },
    { "advertencia", LEVEL_WARN },
    { "schwerwiegend", LEVEL_ERROR },
    { "grave", LEVEL_ERROR },
    { "信息", LEVEL_INFO },
    { "情報", LEVEL_INFO },
    { "정보", LEVEL_INFO },
    { "警告", LEVEL_WARN },
    { "경고", LEVEL_WARN },
    { "严重", LEVEL_ERROR },
    { "重大", LEVEL_ERROR },
    { "심각", LEVEL_ERROR },
};

static enum log_level look_up(struct bytes word, const struct level_word *table, size_t count)
{
    if (word.len == 0 || word.len > MAX_LEVEL_LENGTH || !word.data[word.len - 1])
        return LEVEL_UNKNOWN;
    /* In registers: comparing bytes that were just stored one by one would stall. */
    uint64_t lower[2] = { 0 }, *half = lower;
    for (size_t from = 0; from < word.len; from += sizeof *lower, half++) {
        uint64_t bytes = 0;
        for (size_t i = MIN(from + sizeof *lower, word.len); i-- > from;)
            bytes =
                bytes << 8 | (uint8_t)(word.data[i] | ((uint8_t)(word.data[i] - 'A') < 26) << 5);
        *half = GUINT64_TO_LE(bytes);
    }
    for (size_t i = 0; i < count; i++)
        if (memcmp(table[i].word, lower, sizeof lower) == 0)
            return table[i].level;
    return LEVEL_UNKNOWN;
}

bool is_log_level(struct bytes word)
{
    return word.len >= 3 && look_up(word, plain_words, G_N_ELEMENTS(plain_words));
}

static enum log_level level_of_number(struct bytes number)
{
    static const enum log_level severities[] = {
        LEVEL_FATAL, LEVEL_FATAL, LEVEL_FATAL, LEVEL_ERROR,
        LEVEL_WARN,  LEVEL_INFO,  LEVEL_INFO,  LEVEL_DEBUG
    };
    unsigned first = (unsigned)(number.data[0] - '0');
    if (number.len == 1)
        return first < G_N_ELEMENTS(severities) ? severities[first] : LEVEL_UNKNOWN;
    return number.len == 2 && number.data[1] == '0' && first <= LEVEL_FATAL ? first : LEVEL_UNKNOWN;
}

enum log_level log_level_parse(struct bytes value)
{
    if (value.len == 0)
        return LEVEL_UNKNOWN;
    if (g_ascii_isdigit(value.data[0]))
        return level_of_number(value);
    /* PostgreSQL, Apache and MongoDB number their finest levels: DEBUG2, trace5, D1. */
    bool is_numbered = g_ascii_isdigit(value.data[value.len - 1]);
    value.len -= is_numbered;
    enum log_level level = look_up(value, plain_words, G_N_ELEMENTS(plain_words));
    if (!level)
        level = look_up(value, placed_words, G_N_ELEMENTS(placed_words));
    return is_numbered && level > LEVEL_DEBUG ? LEVEL_UNKNOWN : level;
}

const char *log_level_name(enum log_level level)
{
    static const char *const names[] = { NULL, "trace", "debug", "info", "warn", "error", "fatal" };
    return names[level];
}

struct bytes log_level_spelling(struct bytes value)
{
    static const char *const severities[] = { "emerg",   "alert",  "crit", "err",
                                              "warning", "notice", "info", "debug" };
    if (!value.len || !g_ascii_isdigit(value.data[0]) || !level_of_number(value))
        return value;
    return bytes_of(value.len == 1 ? severities[value.data[0] - '0']
                                   : log_level_name(level_of_number(value)));
}

/* The words are grouped by their first letter, so that most text fails at that. */
void log_level_append_pattern(GString *source)
{
    g_string_append(source, "(?i:(*F)");
    for (int first = 'a'; first <= 'z'; first++) {
        size_t count = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(plain_words); i++) {
            if (plain_words[i].word[0] != first)
                continue;
            if (count++)
                g_string_append_c(source, '|');
            else
                g_string_append_printf(source, "|%c(?:", first);
            g_string_append(source, plain_words[i].word + 1);
        }
        g_string_append(source, count ? ")" : "");
    }
    g_string_append(source, ")(?!\\w)");
}
