#include "core/format/formats/mybatis/sql_token.h"

bool sql_is_name_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c > 0x7f;
}

static struct token quoted(struct bytes sql, size_t opening, bool has_backslashes)
{
    char quote = sql.data[opening];
    for (size_t at = opening + 1; at < sql.len; at++) {
        if (sql.data[at] == quote && (at + 1 == sql.len || sql.data[at + 1] != quote))
            return (struct token){ quote == '\'' ? TOKEN_STRING : TOKEN_CODE, at + 1 };
        at += sql.data[at] == quote || (has_backslashes && sql.data[at] == '\\');
    }
    return (struct token){ TOKEN_UNCLOSED, sql.len };
}

static bool begins_line_comment(struct bytes sql, enum sql_dialect dialect)
{
    if (dialect != DIALECT_MYSQL)
        return bytes_start_with(sql, "--");
    return sql.data[0] == '#' ||
           (bytes_start_with(sql, "--") && (sql.len == 2 || g_ascii_isspace(sql.data[2])));
}

/* The length of PostgreSQL's `$$` or `$tag$`, which opens a literal and closes it, or 0. */
static size_t dollar_quote_length(struct bytes sql)
{
    if (sql.data[0] != '$')
        return 0;
    size_t len = 1;
    while (len < sql.len && (g_ascii_isalpha(sql.data[len]) || sql.data[len] == '_'))
        len++;
    return len < sql.len && sql.data[len] == '$' ? len + 1 : 0;
}

static struct token enclosed(struct bytes sql, size_t opening_len, struct bytes closing,
                             enum token_kind kind)
{
    const char *end =
        memmem(sql.data + opening_len, sql.len - opening_len, closing.data, closing.len);
    return end ? (struct token){ kind, end + closing.len - sql.data }
               : (struct token){ TOKEN_UNCLOSED, sql.len };
}

static struct token word_or_sign(struct bytes sql)
{
    size_t len = 1;
    while (sql_is_name_byte(sql.data[0]) && len < sql.len && sql_is_name_byte(sql.data[len]))
        len++;
    return (struct token){ g_ascii_isspace(sql.data[0]) ? TOKEN_SPACE : TOKEN_CODE, len };
}

struct token sql_first_token(struct bytes sql, enum sql_dialect dialect)
{
    char first = sql.data[0];
    if (first == ' ' || (g_ascii_isalnum(first) && (first | 0x20) != 'e')) /* nearly all tokens */
        return word_or_sign(sql);
    if (first == '\'' || first == '"' || first == '`')
        return quoted(sql, 0, dialect == DIALECT_MYSQL && first != '`');
    if (bytes_start_with(sql, "E'") || bytes_start_with(sql, "e'"))
        return quoted(sql, 1, true);
    if (first == '?')
        return bytes_start_with(sql, "??") ? (struct token){ TOKEN_QUESTION_MARK, 2 }
                                           : (struct token){ TOKEN_PLACEHOLDER, 1 };
    if (begins_line_comment(sql, dialect))
        return (struct token){ TOKEN_LINE_COMMENT, bytes_first_line(sql).len };
    if (bytes_start_with(sql, "/*"))
        return enclosed(sql, 2, bytes_of("*/"), TOKEN_BLOCK_COMMENT);
    size_t quote_len = dialect == DIALECT_MYSQL ? 0 : dollar_quote_length(sql);
    if (quote_len)
        return enclosed(sql, quote_len, bytes_slice(sql, 0, quote_len), TOKEN_STRING);
    return word_or_sign(sql);
}

bool sql_is_one_of(struct bytes word, const char *words)
{
    char spaced[sizeof " STRAIGHT_JOIN "] = " ";
    if (!word.len || word.len > sizeof spaced - sizeof "  ")
        return false;
    for (size_t i = 0; i < word.len; i++) {
        if (!word.data[i])
            return false;
        spaced[i + 1] = g_ascii_toupper(word.data[i]);
    }
    spaced[word.len + 1] = ' ';
    return strstr(words, spaced);
}
