#include "core/output/formats/mybatis/sql.h"

enum token_kind {
    TOKEN_CODE,
    TOKEN_SPACE,
    TOKEN_PLACEHOLDER,
    TOKEN_QUESTION_MARK, /* `??`, which is how JDBC writes PostgreSQL's operator */
    TOKEN_LINE_COMMENT,
    TOKEN_BLOCK_COMMENT,
    TOKEN_UNCLOSED,
};

struct token {
    enum token_kind kind;
    size_t len;
};

static bool is_name_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c > 0x7f;
}

/* A doubled quote needs no care: it ends one token and begins the next. */
static struct token quoted(struct bytes sql, size_t opening, bool has_backslashes)
{
    for (size_t at = opening + 1; at < sql.len; at++) {
        if (sql.data[at] == sql.data[opening])
            return (struct token){ TOKEN_CODE, at + 1 };
        at += has_backslashes && sql.data[at] == '\\';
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

static struct token first_token(struct bytes sql, enum sql_dialect dialect)
{
    char first = sql.data[0];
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
        return enclosed(sql, quote_len, bytes_slice(sql, 0, quote_len), TOKEN_CODE);
    size_t len = 1;
    while (is_name_byte(first) && len < sql.len && is_name_byte(sql.data[len]))
        len++;
    return (struct token){ g_ascii_isspace(first) ? TOKEN_SPACE : TOKEN_CODE, len };
}

/* MyBatis logs a statement on one line, so a `--` comment in its middle takes in all that followed.
 * Run like that, a DELETE would lose its WHERE. The count of values speaks for the text up to the
 * comment's last `?`; after it, only key words can give this away. */
static bool may_hide_code(struct bytes comment)
{
    static const char *const key_words[] = { " WHERE ", " where ",  " AND ",   " OR ",
                                             " FROM ",  " SET ",    " JOIN ",  " LIMIT ",
                                             " UNION ", " HAVING ", " VALUES", " BY " };
    const char *mark = memrchr(comment.data, '?', comment.len);
    if (mark)
        comment = bytes_slice(comment, mark - comment.data, comment.len);
    for (size_t i = 0; i < G_N_ELEMENTS(key_words); i++)
        if (memmem(comment.data, comment.len, key_words[i], strlen(key_words[i])))
            return true;
    return false;
}

static bool is_closed(struct bytes sql, enum sql_dialect dialect)
{
    struct token token = { TOKEN_SPACE, 0 };
    for (; sql.len; sql = bytes_slice(sql, token.len, sql.len))
        token = first_token(sql, dialect);
    return token.kind != TOKEN_UNCLOSED;
}

enum sql_dialect sql_dialect_of(struct bytes sql, enum sql_dialect assumed)
{
    bool is_mysql = memchr(sql.data, '\\', sql.len) && !is_closed(sql, assumed) &&
                    is_closed(sql, DIALECT_MYSQL);
    return is_mysql ? DIALECT_MYSQL : assumed;
}

const char *sql_inspect(struct bytes sql, enum sql_dialect dialect, size_t *placeholders)
{
    const char *flaw = memchr(sql.data, '\0', sql.len) ? "the SQL holds a NUL byte" : NULL;
    bool is_one_line = bytes_first_line(sql).len == sql.len, has_code = false;
    *placeholders = 0;
    while (sql.len) {
        struct token token = first_token(sql, dialect);
        *placeholders += token.kind == TOKEN_PLACEHOLDER;
        has_code |= token.kind == TOKEN_CODE;
        if (token.kind == TOKEN_UNCLOSED)
            flaw = "a quote or comment in the SQL is not closed; the line is cut, or `dialect` is "
                   "wrong";
        if (token.kind == TOKEN_LINE_COMMENT && is_one_line && may_hide_code(sql))
            flaw = "MyBatis joined the lines of the SQL, so the end of its comment is unknown";
        sql = bytes_slice(sql, token.len, sql.len);
    }
    return flaw || has_code ? flaw : "there is no SQL";
}

const char *sql_value_flaw(struct sql_value value, enum sql_dialect dialect)
{
    if (value.kind == SQL_UNLOGGED)
        return "a value is binary data, a stream, an object or not a number";
    if (dialect != DIALECT_MYSQL && memchr(value.text.data, '\0', value.text.len))
        return "a value holds a NUL byte, which standard SQL cannot write";
    return NULL;
}

/* The mysql client drops a raw NUL and the CR of a CRLF, and on Windows stops at Ctrl-Z. */
static const char *mysql_escape(char c)
{
    return c == '\\' ? "\\\\" : c == '\0' ? "\\0" : c == '\r' ? "\\r" : c == '\032' ? "\\Z" : NULL;
}

static void append_string(GString *out, struct bytes text, enum sql_dialect dialect)
{
    g_string_append_c(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        const char *escape = c == '\'' ? "''" : dialect == DIALECT_MYSQL ? mysql_escape(c) : NULL;
        if (escape)
            g_string_append(out, escape);
        else
            g_string_append_c(out, c);
    }
    g_string_append_c(out, '\'');
}

/* Would a value next to c run together with it, as in `LIMIT?`? */
static bool clings(char c)
{
    return is_name_byte(c) || c == '\'';
}

static void append_value(GString *out, struct sql_value value, enum sql_dialect dialect)
{
    char before = out->len ? out->str[out->len - 1] : '\n';
    bool would_begin_comment = before == '-' && value.kind == SQL_NUMBER && *value.text.data == '-';
    if (clings(before) || would_begin_comment)
        g_string_append_c(out, ' ');
    if (value.kind == SQL_NULL)
        g_string_append(out, "NULL");
    else if (value.kind == SQL_BOOLEAN)
        g_string_append(out, *value.text.data == 't' ? "TRUE" : "FALSE");
    else if (value.kind == SQL_NUMBER)
        bytes_append(out, value.text);
    else
        append_string(out, value.text, dialect);
}

static struct bytes trimmed(struct bytes text)
{
    while (text.len && g_ascii_isspace(text.data[0]))
        text = bytes_slice(text, 1, text.len);
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    return text;
}

/* `{call p(?)}` is JDBC's spelling; a database wants it without the braces. */
static struct bytes without_call_braces(struct bytes sql)
{
    if (sql.len < 2 || sql.data[0] != '{' || sql.data[sql.len - 1] != '}')
        return sql;
    struct bytes inner = trimmed(bytes_slice(sql, 1, sql.len - 1));
    return inner.len > 4 && g_ascii_strncasecmp(inner.data, "call ", 5) == 0 ? inner : sql;
}

void sql_append_statement(GString *out, struct bytes sql, enum sql_dialect dialect,
                          const struct sql_value *values)
{
    bool is_ended = false;
    struct token token = { TOKEN_SPACE, 0 };
    for (sql = without_call_braces(trimmed(sql)); sql.len;
         sql = bytes_slice(sql, token.len, sql.len)) {
        token = first_token(sql, dialect);
        if (token.kind == TOKEN_PLACEHOLDER) {
            append_value(out, *values++, dialect);
            if (sql.len > 1 && clings(sql.data[1]))
                g_string_append_c(out, ' ');
        } else {
            bytes_append(out, bytes_slice(sql, token.kind == TOKEN_QUESTION_MARK, token.len));
        }
        if (token.kind == TOKEN_CODE || token.kind == TOKEN_PLACEHOLDER)
            is_ended = sql.data[0] == ';';
    }
    if (!is_ended)
        g_string_append(out, token.kind == TOKEN_LINE_COMMENT ? "\n;" : ";");
    g_string_append_c(out, '\n');
}

void sql_append_comment(GString *out, struct bytes text)
{
    g_string_append(out, "-- ");
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (c == '\n' || c == '\r') /* PostgreSQL ends a comment at either */
            g_string_append(out, "\n-- ");
        else if (c == '\0')
            g_string_append(out, "\\0");
        else
            g_string_append_c(out, c);
    }
    g_string_append_c(out, '\n');
}
